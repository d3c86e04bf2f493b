package declared

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/util/validation"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

const (
	optionsKey = "resource.compareoptions"
	// ignoreUpdates takes the same lists as ignoreDifferences, but only suppresses refreshes.
	ignoreUpdates = "ignoreResourceUpdates"

	failsToLoad = "so Argo CD loads none of argocd-cm's customizations"
)

var (
	customizationTypes = []string{IgnoreDifferences, ignoreUpdates, "health", "useOpenLibs", "actions", "knownTypeFields"}
	legacyFields       = []string{IgnoreDifferences, ignoreUpdates, "health.lua", "health.lua.useOpenLibs", "actions", "knownTypeFields"}
	aboutIgnoring      = regexp.MustCompile(`(?i)(^|\.)ignoreDifferences?($|\.)`)
)

// configMap reads argocd-cm's data, and the spec of the operator's ArgoCD resource. Either may be nil.
func (r reader) configMap(data, operator *yaml.Node) {
	r.checkRepeats(data, func(key string) bool { return key == stored.LegacyKey || aboutIgnoring.MatchString(key) })
	var overrides []override
	for _, field := range yamlfile.Fields(data) {
		switch key := field.Key.Value; {
		case yamlfile.IsNull(field.Value), aboutIgnoring.MatchString(key) && r.isComputed(field.Key), isPlaceholder(field.Key):
		case key == stored.LegacyKey:
			overrides = append(overrides, r.legacy(field)...)
		case key == optionsKey:
			r.compareOptions(field)
		case strings.HasPrefix(key, stored.LegacyKey+"."):
			overrides = append(overrides, r.splitKey(field)...)
		case aboutIgnoring.MatchString(key):
			r.addf(field.Key, check.InvalidKey, "Argo CD does not read the key %q", key).Advise("name it %sGROUP_KIND", stored.KeyPrefix)
		case pattern.IsTypo(key, stored.LegacyKey), pattern.IsTypo(key, optionsKey):
			nearest, _ := pattern.Nearest(key, []string{stored.LegacyKey, optionsKey})
			r.addf(field.Key, check.InvalidKey, "Argo CD does not read the key %q", key).Advise("did you mean %s?", nearest)
		}
	}
	if operator != nil {
		r.seen[operator] = true
		overrides = append(overrides, r.operator(operator)...)
	}
	checkOverrides(overrides)
}

// embedded returns the YAML that a value holds as text, or nil, and the reader for it.
func (r reader) embedded(field yamlfile.Field) (reader, *yaml.Node) {
	name, value := field.Key.Value, field.Value
	if yamlfile.IsNull(value) || value.Kind != yaml.ScalarNode && r.isComputed(value) {
		return r, nil
	}
	if value.Kind != yaml.ScalarNode {
		r.addf(field.Key, check.WrongType, "%s holds %s, but must hold YAML as text", name, typeName(value)).
			readAs("text").Advise("put | after the colon")
		return r.asInactive(), value
	}
	r, outer := r.inside(value), r
	roots, err := yamlfile.Documents(name, []byte(value.Value), r.limits)
	if syntax, ok := errors.AsType[*yamlfile.Error](err); ok && !hasPlaceholder(value.Value) && !r.template {
		r.addf(&yaml.Node{Line: max(syntax.Line, 1), Column: 1}, check.InvalidYAML, "%s: %v, %s", name, syntax.Err, failsToLoad)
	} else if err != nil {
		r.owner.Computed = append(r.owner.Computed, outer.position(value))
	}
	if len(roots) == 0 || r.isComputed(roots[0]) {
		return r, nil
	}
	return r, roots[0]
}

// embeddedMappings is embedded for a value that must hold a mapping. It takes the items of a list for mappings too.
func (r reader) embeddedMappings(field yamlfile.Field) (reader, []*yaml.Node) {
	r, root := r.embedded(field)
	switch {
	case root == nil:
		return r, nil
	case root.Kind == yaml.MappingNode:
		return r, []*yaml.Node{root}
	case !r.template || root.Kind != yaml.SequenceNode || !r.isOpen(root):
		m := r.addf(root, check.WrongType, "the text of %s is %s, %s", field.Key.Value, typeName(root), failsToLoad)
		if m.Advise("write a mapping, with no dash before its fields"); root.Kind == yaml.SequenceNode {
			m.readAs("one mapping")
		}
	}
	return r.asInactive(), yamlfile.Items(root)
}

func (r reader) splitKey(field yamlfile.Field) []override {
	key := field.Key.Value
	feature, suffix, hasSuffix := strings.Cut(strings.TrimPrefix(key, stored.LegacyKey+"."), ".")
	ignores := feature == IgnoreDifferences || feature == ignoreUpdates
	invalid := func(format string, args ...any) *Mistake { return r.addf(field.Key, check.InvalidKey, format, args...) }
	o := override{overrideID: overrideID{feature, stored.NameOfSuffix(suffix)}, key: field.Key}
	switch {
	case !hasSuffix && aboutIgnoring.MatchString(key):
		invalid("the key names no kind, so Argo CD skips it").Advise("end it with .GROUP_KIND, or with .all")
	case !hasSuffix:
	case !slices.Contains(customizationTypes, feature):
		invalid("%q is no type of customization, %s", feature, failsToLoad).
			Advise("name the key %s.TYPE.GROUP_KIND, where the types are %s", stored.LegacyKey, strings.Join(customizationTypes, ", "))
	case strings.Count(suffix, "_") > 1 || suffix == "":
		invalid("the key does not end in GROUP_KIND or KIND, %s", failsToLoad).
			Advise("leave one underscore at most, and no version or name")
	case ignores && (isLegalDataKey(key) || isLegalDataKey(strings.Replace(key, "/", "_", 1)) && !strings.Contains(suffix, "_")):
		return []override{r.override(o, field)}
	case !isLegalDataKey(key):
		m := invalid("Kubernetes allows only letters, digits, dots, dashes and underscores in a key, and rejects the ConfigMap")
		if m.Advise("write GROUP_KIND or all, or put a glob under %s", stored.LegacyKey); ignores {
			m.readAs(string(o.name))
			r.asInactive().override(o, field).checkKey(false)
		}
	}
	return nil
}

func isLegalDataKey(key string) bool { return len(validation.IsConfigMapKey(key)) == 0 }

func (r reader) legacy(field yamlfile.Field) []override {
	r, roots := r.embeddedMappings(field)
	var overrides []override
	for _, root := range roots {
		r.checkRepeats(root, func(string) bool { return true })
		for _, kind := range yamlfile.Fields(root) {
			overrides = append(overrides, r.legacyKind(kind)...)
		}
	}
	return overrides
}

func (r reader) legacyKind(kind yamlfile.Field) []override {
	if yamlfile.IsNull(kind.Value) || r.isComputed(kind.Value) {
		return nil
	}
	if kind.Value.Kind != yaml.MappingNode {
		r.addf(kind.Key, check.WrongType, "%q holds %s, %s", kind.Key.Value, typeName(kind.Value), failsToLoad).
			Advise("write a mapping, such as ignoreDifferences: |")
	}
	var overrides []override
	fields := r.fields(kind.Value, legacyFields, true)
	for _, feature := range []string{IgnoreDifferences, ignoreUpdates} {
		if value := fields[feature]; value.Key != nil {
			o := override{overrideID: overrideID{feature, stored.OverrideName(kind.Key.Value)}, key: kind.Key, legacy: true}
			o.sharesKey = len(yamlfile.Fields(kind.Value)) > 1
			overrides = append(overrides, r.override(o, value))
		}
	}
	return overrides
}

// compareOptions has the fields of Argo CD's settings.ArgoCDDiffOptions.
type compareOptions struct {
	IgnoreAggregatedRoles              bool
	IgnoreResourceStatusField          string
	IgnoreDifferencesOnResourceUpdates bool
}

func (r reader) compareOptions(field yamlfile.Field) {
	r, roots := r.newEntry(optionsKey, field.Key).embeddedMappings(field)
	for _, root := range roots {
		r.fields(root, []string{"ignoreAggregatedRoles", "ignoreResourceStatusField", "ignoreDifferencesOnResourceUpdates"}, true)
		if !isTemplated(field.Value.Value) && kubeyaml.Unmarshal([]byte(field.Value.Value), &compareOptions{}) != nil {
			r.addf(root, check.WrongType, "an option has the wrong type, %s", failsToLoad).Advise("write true and false without quotes")
		}
		// People put entries among the options.
		if list := fieldOf(root, IgnoreDifferences); !yamlfile.IsNull(list.Value) {
			r := r.asInactive()
			r.entry = nil
			r.addf(list.Key, check.Misplaced, "Argo CD reads no ignoreDifferences in %s", optionsKey).readAs("entries of argocd-cm")
			if list.Value.Kind == yaml.ScalarNode {
				r, list.Value = r.embedded(list)
			}
			r.entries(list.Value)
		}
	}
}

func fieldOf(mapping *yaml.Node, key string) (found yamlfile.Field) {
	for _, field := range yamlfile.Fields(mapping) {
		if field.Key.Value == key {
			found = field
		}
	}
	return found
}
