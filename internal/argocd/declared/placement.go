package declared

import (
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// structural are the fields of an Application or an ApplicationSet whose own fields Argo CD defines.
// Others, such as a chart's values, may hold anything.
var structural = []string{
	"metadata", "spec", "template", "destination", "source", "sources", "helm", "kustomize", "directory",
	"syncPolicy", "syncOptions", "automated", "retry", "backoff",
}

// misplaced finds entries and the Respect option where Argo CD does not read them, in an object and the spec inside it.
// In a chart's values, which are only a spec, the chart may well take the option from another place.
func (r reader) misplaced(object, own *yaml.Node) {
	spec := "spec"
	if r.owner.App.Template != nil {
		spec = "spec.template.spec"
	}
	policy := yamlfile.Lookup(own, "syncPolicy")
	options := yamlfile.Items(yamlfile.Lookup(policy, "syncOptions"))
	var search func(node *yaml.Node)
	search = func(node *yaml.Node) {
		for _, item := range yamlfile.Items(node) {
			search(item)
		}
		for _, field := range yamlfile.Fields(node) {
			switch key := field.Key.Value; {
			case key == IgnoreDifferences && node == own, yamlfile.IsNull(field.Value):
			case pattern.IsTypo(key, IgnoreDifferences) && node == own:
				r.addf(field.Key, check.UnknownField, "Argo CD knows no field %q", key).
					readAs(IgnoreDifferences).Advise("write %s", IgnoreDifferences)
				r.asInactive().entries(field.Value)
			case pattern.IsTypo(key, IgnoreDifferences):
				r.seen[node] = true
				r.addf(field.Key, check.Misplaced, "Argo CD does not read %s here", key).
					readAs("a part of "+spec).Advise("move it to %s.%s", spec, IgnoreDifferences)
				r.asInactive().entries(field.Value)
			case key == "syncOptions" && node != policy && slices.ContainsFunc(yamlfile.Items(field.Value), isRespect),
				strings.EqualFold(key, respectName) && !slices.Contains(options, node):
				if r.owner.InValues {
					r.owner.Open = true
					continue
				}
				r.addf(field.Key, check.Misplaced, "Argo CD does not read the option here").
					Advise("list %s under %s.syncPolicy.syncOptions", ignoredifferences.Respect, spec)
			case slices.Contains(structural, key):
				search(field.Value)
			}
		}
	}
	search(object)
}

// checkRepeats reports whether a mapping repeats a key that matters, and notes each value that is lost by it.
// A template may choose between them.
func (r reader) checkRepeats(mapping *yaml.Node, matters func(key string) bool) bool {
	repeats, earlier := false, map[string]yamlfile.Field{}
	for _, field := range yamlfile.Fields(mapping) {
		key := field.Key.Value
		if lost, ok := earlier[key]; ok && matters(key) && !reflect.DeepEqual(yamlfile.Value(lost.Value), yamlfile.Value(field.Value)) {
			if repeats = true; !r.template {
				line := r.position(field.Key).Line
				r.addf(lost.Key, check.RepeatedKey, "%q is repeated on line %d, which replaces this value", key, line).
					Advise("merge the two, or start the second entry with a dash")
			}
		}
		earlier[key] = field
	}
	return repeats
}

const respectName = "RespectIgnoreDifferences"

func isRespect(option *yaml.Node) bool { return option.Value == ignoredifferences.Respect }

// syncOptions finds Respect. A misspelt one gets no edit, since that would change what a sync writes.
func (r reader) syncOptions(list *yaml.Node) {
	r.owner.SetsOptions = list != nil && !IsPartial(list)
	for _, item := range yamlfile.Items(list) {
		text := item.Value
		if fields := yamlfile.Fields(item); len(fields) > 0 {
			text = fields[0].Key.Value
		}
		words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("=:, ", r) })
		switch {
		case isRespect(item):
			r.owner.Respect, r.owner.SetsOptions = r.position(item), true
		case isTemplated(text), isPlaceholder(item):
			r.owner.Open = true
		case strings.HasSuffix(strings.ToLower(text), "=false"):
		case slices.ContainsFunc(words, func(word string) bool { return pattern.IsTypo(word, respectName) }):
			r.addf(item, check.MisspeltRespect, "Argo CD compares sync options exactly, and skips this one").
				Advise("write %s as an item of its own", ignoredifferences.Respect)
		}
	}
}
