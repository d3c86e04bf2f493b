package importer

import (
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

func (r argoReader) configMap(site gitops.Location) {
	r.source.Title, r.source.Reach = "argocd-cm", EveryApplication
	split := map[string]bool{}
	for _, field := range yamlfile.Fields(site.Node) {
		if suffix, ok := strings.CutPrefix(field.Key.Value, stored.KeyPrefix); ok && !r.isGenerated(field.Key) {
			split[r.splitKey(suffix, field)] = true
		}
	}
	r.legacy(yamlfile.Lookup(site.Node, stored.LegacyKey), split)
	r.compareOptions(yamlfile.Lookup(site.Node, "resource.compareoptions"))
	if Text(site.Owner, "kind") == "ArgoCD" {
		r.operator(yamlfile.Lookup(site.Owner, "spec"), split)
	}
}

// splitKey reads a key such as ignoreDifferences.apps_Deployment, and returns the name that the legacy key has for it.
func (r argoReader) splitKey(suffix string, field yamlfile.Field) string {
	var notes Notes
	if strings.ContainsAny(suffix, "/*") {
		notes.Add(r.at(field.Key), Revived, "Kubernetes refuses a ConfigMap with this key, so it had no effect; it comes along")
	}
	name := strings.Replace(suffix, "_", "/", 1)
	if suffix == "all" {
		name = "*/*"
	}
	r.overrideText(name, r.at(field.Key), field.Value, notes)
	return name
}

func (r argoReader) legacy(value *yaml.Node, split map[string]bool) {
	r, overrides := r.inside(value)
	for _, field := range yamlfile.Fields(overrides) {
		name, at, text := field.Key.Value, r.at(field.Key), yamlfile.Lookup(field.Value, entriesKey)
		if text == nil {
			continue
		}
		var notes Notes
		if split[name] {
			notes.Add(at, Revived, "this had no effect, since a key of its own for %s replaced it; both come along", name)
		}
		if strings.Contains(name, "_") {
			name = strings.Replace(name, "_", "/", 1)
			notes.Add(at, Revived, "this had no effect, since %s parts group and kind with a slash; read as %s", stored.LegacyKey, name)
		}
		r.overrideText(name, at, text, notes)
	}
}

// compareOptions reads entries that were put among the options by mistake.
func (r argoReader) compareOptions(value *yaml.Node) {
	if value == nil || !strings.Contains(value.Value, entriesKey+":") {
		return
	}
	r, options := r.inside(value)
	list := yamlfile.Lookup(options, entriesKey)
	if yamlfile.IsNull(list) {
		return
	}
	r.source.Notes.Add(r.at(list), Revived, "Argo CD reads no ignoreDifferences in resource.compareoptions, so this list had no effect; its entries come along")
	if list.Kind == yaml.ScalarNode {
		r, list = r.inside(list)
	}
	r.entries(list)
}

// operator reads the fields from which the Argo CD operator makes the keys.
func (r argoReader) operator(spec *yaml.Node, split map[string]bool) {
	ignored := yamlfile.Lookup(spec, "resourceIgnoreDifferences")
	if all := yamlfile.Lookup(ignored, "all"); !yamlfile.IsNull(all) {
		r.override("*/*", r.at(all), all, nil)
	}
	for _, item := range yamlfile.Items(yamlfile.Lookup(ignored, "resourceIdentifiers")) {
		name := strings.TrimPrefix(Text(item, "group")+"/"+Text(item, "kind"), "/")
		r.override(name, r.at(item), yamlfile.Lookup(item, "customization"), nil)
	}
	r.legacy(yamlfile.Lookup(spec, "resourceCustomizations"), split)
}

func (r argoReader) overrideText(name string, at rules.Position, text *yaml.Node, notes Notes) {
	r, value := r.inside(text)
	if value == nil {
		return
	}
	if value.Kind != yaml.SequenceNode {
		r.override(name, at, value, notes)
		return
	}
	notes.Add(at, Revived, "Argo CD cannot load a list here, where it needs a mapping; its items come along")
	for _, item := range yamlfile.Items(value) {
		r.override(name, r.at(item), item, notes)
		notes = nil
	}
}

// override adds the rule for a name that is group/Kind, or Kind in the core group.
func (r argoReader) override(name string, at rules.Position, lists *yaml.Node, notes Notes) {
	rule := Rule{Position: at, Notes: notes}
	kind := schema.GroupKind{Kind: name}
	slash := strings.LastIndex(name, "/")
	if slash >= 0 {
		kind = schema.GroupKind{Group: name[:slash], Kind: name[slash+1:]}
	}
	setKind(&rule, kind)
	entry := r.fields(&rule, lists, listKeys)
	if managers := entry[managersKey]; slash < 0 && len(yamlfile.Items(managers)) > 0 {
		rule.Notes.Add(r.at(managers), Revived, "the managers had no effect, since Argo CD finds a core kind's only under _%s; they come along", name)
	}
	r.addLists(&rule, entry)
	r.source.Rules = append(r.source.Rules, rule)
}
