package lint

import (
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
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

// placement finds entries and the Respect option where Argo CD does not read them. Only a real object is searched:
// a chart's values may be laid out in any way.
func (s source) placement(site gitops.Location) {
	if site.Owner == site.Node {
		return
	}
	home := "spec"
	if len(site.Path) > 1 && site.Path[len(site.Path)-2] == "template" {
		home = "spec.template.spec"
	}
	policy := yamlfile.Lookup(site.Node, "syncPolicy")
	var search func(node *yaml.Node)
	search = func(node *yaml.Node) {
		for _, item := range yamlfile.Items(node) {
			search(item)
		}
		for _, field := range yamlfile.Fields(node) {
			switch key := field.Key.Value; {
			case key == entriesField && node == site.Node, yamlfile.IsNull(field.Value):
			case pattern.IsTypo(key, entriesField) && node == site.Node:
				s.reportf(field.Key, check.UnknownField, "Argo CD knows no field %q; write %s", key, entriesField)
			case pattern.IsTypo(key, entriesField):
				s.reportf(field.Key, check.Misplaced, "Argo CD does not read %s here; move it to %s.%s", key, home, entriesField)
			case key == "syncOptions" && node != policy && slices.ContainsFunc(yamlfile.Items(field.Value), isRespect),
				strings.EqualFold(key, respectName) && !isOptionList(policy, node):
				s.reportf(field.Key, check.Misplaced, "Argo CD does not read the option here; list %s under %s.syncPolicy.syncOptions", ignoredifferences.Respect, home)
			case slices.Contains(structural, key):
				search(field.Value)
			}
		}
	}
	search(site.Owner)
}

// checkRepeats reports whether a mapping repeats a key that matters, and blames each value that is lost by it.
// A template may choose between them.
func (s source) checkRepeats(mapping *yaml.Node, matters func(key string) bool) bool {
	repeats, earlier := false, map[string]yamlfile.Field{}
	for _, field := range yamlfile.Fields(mapping) {
		key := field.Key.Value
		if lost, ok := earlier[key]; ok && matters(key) && !reflect.DeepEqual(yamlfile.Value(lost.Value), yamlfile.Value(field.Value)) {
			if repeats = true; !s.file.Template {
				s.reportf(lost.Key, check.RepeatedKey, "%q is repeated on line %d, which replaces this value; merge the two, or start the second entry with a dash", key, s.position(field.Key).Line)
			}
		}
		earlier[key] = field
	}
	return repeats
}

func isOptionList(policy, item *yaml.Node) bool {
	return slices.Contains(yamlfile.Items(yamlfile.Lookup(policy, "syncOptions")), item)
}

const respectName = "RespectIgnoreDifferences"

func isRespect(option *yaml.Node) bool { return option.Value == ignoredifferences.Respect }

// syncOptions starts an Application with what its options say. A misspelt Respect is never mended, since that
// would change what a sync writes.
func (s source) syncOptions(list *yaml.Node) *application {
	app := &application{}
	for _, item := range yamlfile.Items(list) {
		text := item.Value
		if fields := yamlfile.Fields(item); len(fields) > 0 {
			text = fields[0].Key.Value
		}
		switch {
		case isRespect(item):
			app.respect = new(s.position(item))
		case text == "ServerSideApply=true":
			app.serverSide = true
		case text == respectName+"=false", isTemplated(text):
		case slices.ContainsFunc(strings.FieldsFunc(text, isOptionSeparator), func(word string) bool { return pattern.IsTypo(word, respectName) }) &&
			!strings.HasSuffix(strings.ToLower(text), "=false"):
			s.reportf(item, check.MisspeltRespect, "Argo CD compares sync options exactly, and passes over this one; write %s as an item of its own", ignoredifferences.Respect)
		}
	}
	return app
}

func isOptionSeparator(r rune) bool { return strings.ContainsRune("=:, ", r) }
