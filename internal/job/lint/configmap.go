package lint

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/util/validation"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

const (
	optionsKey = "resource.compareoptions"
	// updatesField takes the same lists as ignoreDifferences, but only suppresses refreshes.
	updatesField = "ignoreResourceUpdates"

	failsToLoad = "so Argo CD loads none of argocd-cm's customizations"
)

var (
	customizationTypes = []string{entriesField, updatesField, "health", "useOpenLibs", "actions", "knownTypeFields"}
	legacyFields       = []string{entriesField, updatesField, "health.lua", "health.lua.useOpenLibs", "actions", "knownTypeFields"}
	aboutIgnoring      = regexp.MustCompile(`(?i)(^|\.)ignoreDifferences?($|\.)`)
)

func (s source) configMap(site gitops.Location) {
	s.checkRepeats(site.Node, func(key string) bool { return key == stored.LegacyKey || aboutIgnoring.MatchString(key) })
	var overrides []override
	for _, field := range yamlfile.Fields(site.Node) {
		switch key := field.Key.Value; {
		case isPlaceholder(field.Key), yamlfile.IsNull(field.Value):
		case key == stored.LegacyKey:
			overrides = append(overrides, s.legacy(field)...)
		case key == optionsKey:
			s.compareOptions(field)
		case strings.HasPrefix(key, stored.LegacyKey+"."):
			overrides = append(overrides, s.splitKey(field)...)
		case aboutIgnoring.MatchString(key):
			s.reportf(field.Key, check.InvalidKey, "Argo CD does not read the key %q; name it %s.%s.GROUP_KIND", key, stored.LegacyKey, entriesField)
		case pattern.IsTypo(key, stored.LegacyKey), pattern.IsTypo(key, optionsKey):
			nearest, _ := pattern.Nearest(key, []string{stored.LegacyKey, optionsKey})
			s.reportf(field.Key, check.InvalidKey, "Argo CD does not read the key %q; did you mean %s?", key, nearest)
		}
	}
	s.judgeOverrides(overrides)
}

// embedded parses the YAML in a value, and returns nil if there is none to read.
func (s source) embedded(field yamlfile.Field) (source, *yaml.Node) {
	name, value := field.Key.Value, field.Value
	if yamlfile.IsNull(value) || isPlaceholder(value) && value.Kind != yaml.ScalarNode {
		return s, nil
	}
	if value.Kind != yaml.ScalarNode {
		s.reportf(field.Key, check.WrongType, "%s holds %s, but must hold YAML as text; put | after the colon", name, typeName(value))
		return s, nil
	}
	inner := s.inside(value)
	roots, err := yamlfile.Documents(name, []byte(value.Value), s.limits)
	if syntax, ok := errors.AsType[*yamlfile.Error](err); ok && !isTemplatedJQ(value.Value) && !s.file.Template {
		inner.reportf(&yaml.Node{Line: max(syntax.Line, 1), Column: 1}, check.InvalidYAML, "%s: %v, %s", name, syntax.Err, failsToLoad)
	}
	if len(roots) == 0 || isPlaceholder(roots[0]) {
		return s, nil
	}
	if roots[0].Kind != yaml.MappingNode {
		if !s.file.Template || roots[0].Kind != yaml.SequenceNode || !inner.isOpen(roots[0]) {
			inner.reportf(roots[0], check.WrongType, "the text of %s is %s, %s; write a mapping, with no dash before its fields", name, typeName(roots[0]), failsToLoad)
		}
		return s, nil
	}
	return inner, roots[0]
}

func (s source) splitKey(field yamlfile.Field) []override {
	key := field.Key.Value
	customization, suffix, hasSuffix := strings.Cut(strings.TrimPrefix(key, stored.LegacyKey+"."), ".")
	ignores := customization == entriesField || customization == updatesField
	switch {
	case !hasSuffix && aboutIgnoring.MatchString(key):
		s.reportf(field.Key, check.InvalidKey, "the key names no kind, so Argo CD passes over it; end it with .GROUP_KIND, or with .all")
	case !hasSuffix:
	case !slices.Contains(customizationTypes, customization):
		s.reportf(field.Key, check.InvalidKey, "%q is no type of customization, %s; name the key %s.TYPE.GROUP_KIND, where the types are %s",
			customization, failsToLoad, stored.LegacyKey, strings.Join(customizationTypes, ", "))
	case strings.Count(suffix, "_") > 1 || suffix == "":
		s.reportf(field.Key, check.InvalidKey, "the key does not end in GROUP_KIND or KIND, %s; leave one underscore at most, and no version or name", failsToLoad)
	case ignores && (isLegalDataKey(key) || isLegalDataKey(strings.Replace(key, "/", "_", 1)) && !strings.Contains(suffix, "_")):
		return []override{s.splitOverride(field, customization, suffix)}
	case !isLegalDataKey(key):
		s.reportf(field.Key, check.InvalidKey, "Kubernetes allows only letters, digits, dots, dashes and underscores in a key, and rejects the ConfigMap; "+
			"write GROUP_KIND or all, or put a glob under %s", stored.LegacyKey)
	}
	return nil
}

func isLegalDataKey(key string) bool { return len(validation.IsConfigMapKey(key)) == 0 }

func (s source) legacy(field yamlfile.Field) []override {
	inner, root := s.embedded(field)
	inner.checkRepeats(root, func(string) bool { return true })
	var overrides []override
	for _, kind := range yamlfile.Fields(root) {
		if yamlfile.IsNull(kind.Value) || isPlaceholder(kind.Value) {
			continue
		}
		if kind.Value.Kind != yaml.MappingNode {
			inner.reportf(kind.Key, check.WrongType, "%q holds %s, %s; write a mapping, such as ignoreDifferences: |", kind.Key.Value, typeName(kind.Value), failsToLoad)
			continue
		}
		holder := &entry{source: inner}
		fields := holder.fields(kind.Value, legacyFields, true)
		holder.unclear = true // a renamed field might turn out to be replaced, or to hold anything
		holder.finish(noWarnings)
		for _, customization := range []string{entriesField, updatesField} {
			if value := fields[customization]; value.Key != nil {
				o := inner.legacyOverride(kind.Key, value, customization)
				o.sharesKey = len(yamlfile.Fields(kind.Value)) > 1
				overrides = append(overrides, o)
			}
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

func (s source) compareOptions(field yamlfile.Field) {
	inner, root := s.embedded(field)
	if root == nil {
		return
	}
	holder := &entry{source: inner}
	holder.fields(root, []string{"ignoreAggregatedRoles", "ignoreResourceStatusField", "ignoreDifferencesOnResourceUpdates"}, true)
	holder.finish(noWarnings)
	if !isTemplated(field.Value.Value) && kubeyaml.Unmarshal([]byte(field.Value.Value), &compareOptions{}) != nil {
		inner.reportf(root, check.WrongType, "an option has the wrong type, %s; write true and false without quotes", failsToLoad)
	}
}
