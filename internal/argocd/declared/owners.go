package declared

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// An ownerFinder reads each owner in a file once, however it is recognised.
type ownerFinder struct {
	owners []*Owner
	unread []Unread
	seen   map[*yaml.Node]bool
}

// owners returns those that at names, the objects of Argo CD, and any other mapping that has entries.
func (c *Content) owners(at gitops.At) ([]*Owner, []Unread) {
	f := &ownerFinder{seen: map[*yaml.Node]bool{}}
	for _, location := range c.File.Locations(at) {
		if location.Named {
			f.location(Mapping{in: c.in}, location)
		}
	}
	for _, m := range c.Mappings {
		// Objects also stand in templates, in policies and in a chart's values.
		if yamlfile.TextAt(m.Node, "apiVersion") != "" || yamlfile.Lookup(m.Node, "configs", "cm") != nil {
			for _, location := range (&gitops.File{Documents: []*yaml.Node{m.Node}}).Locations(gitops.At{}) {
				// Those further down are read when their own mapping comes.
				if !f.seen[location.Owner] && (location.Owner == m.Node || slices.Equal(location.Path, []string{"configs", "cm"})) {
					f.location(m, location)
				}
			}
		}
		if !f.seen[m.Node] {
			f.fragment(m)
		}
	}
	return f.owners, f.unread
}

func (f *ownerFinder) start(m Mapping, node *yaml.Node) reader {
	r := m.in
	r.seen, r.owner = f.seen, &Owner{File: r.file, Position: r.position(node), Patch: m.Patch}
	f.owners = append(f.owners, r.owner)
	return r
}

func (f *ownerFinder) location(m Mapping, location gitops.Location) {
	if f.seen[location.Node] {
		return
	}
	r := f.start(m, location.Owner)
	if f.seen[location.Owner] = true; location.Node != nil {
		f.seen[location.Node] = true
	}
	if location.Kind == gitops.ConfigMap {
		var operator *yaml.Node
		if yamlfile.TextAt(location.Owner, "kind") == "ArgoCD" {
			operator = yamlfile.Lookup(location.Owner, "spec")
		}
		r.configMap(location.Node, operator)
		return
	}
	r.owner.App = location.App()
	r.owner.nameAfterPatch()
	r.application(location.Node)
	// A mapping that At names may be laid out in any way.
	if location.Owner != location.Node {
		r.misplaced(location.Owner, location.Node)
	}
	if spec := yamlfile.Lookup(location.Owner, "spec"); r.owner.App.Template != nil {
		r.setEntries(spec)
	} else if location.Owner == location.Node {
		r.setEntries(location.Node)
	}
}

// fragment reads a mapping that is known by its keys alone: a part of a patch, or of a chart's values.
func (f *ownerFinder) fragment(m Mapping) {
	has := func(keys ...string) bool { return !yamlfile.IsNull(yamlfile.Lookup(m.Node, keys...)) }
	list := fieldOf(m.Node, IgnoreDifferences)
	// These are the argocd-apps chart's, which hands every field to Argo CD as it is.
	isListed := slices.Contains([]string{"applications", "additionalApplications"}, m.Collection)
	switch {
	case slices.ContainsFunc(yamlfile.Fields(m.Node), func(f yamlfile.Field) bool { return isCustomization(f.Key.Value) }):
		f.start(m, m.Node).configMap(m.Node, nil)
	case has("resourceIgnoreDifferences"), has("resourceCustomizations"):
		f.start(m, m.Node).configMap(nil, m.Node)
	case hasEntries(list.Value), isListed && (has(IgnoreDifferences) || has("destination")),
		m.Patch != nil && m.Key == "spec" && (has(IgnoreDifferences) || has("syncPolicy", "syncOptions")):
		r := f.start(m, m.Node)
		content, _ := yamlfile.Value(m.Node).(map[string]any)
		r.owner.App = argoapp.ReadSpec(content)
		r.owner.App.Name, r.owner.InValues = m.Name, m.Patch == nil
		r.owner.NameIsGuessed = r.owner.InValues && !isListed && m.Key != "spec"
		r.owner.Open = r.owner.InValues && (!has("destination") || !has("project"))
		if r.owner.nameAfterPatch(); r.owner.InValues && m.Collection == "applicationsets" {
			r.owner.App.Template = &argoapp.Template{SetName: m.Name}
		}
		if r.application(m.Node); isListed && has("destination") && has("project") {
			r.misplaced(m.Node, m.Node)
		}
	case mayHoldEntries(list.Value):
		const cause = "this ignoreDifferences is not laid out as Argo CD's"
		f.unread = append(f.unread, Unread{m.Position(list.Key), cause, "the rendered output"})
	}
	if len(yamlfile.Items(yamlfile.Lookup(m.Node, IgnoreApplicationDifferences))) > 0 {
		r := f.start(m, m.Node)
		r.owner.App, r.owner.InValues = &argoapp.App{Template: &argoapp.Template{SetName: m.Name}}, m.Patch == nil
		r.setEntries(m.Node)
	}
}

// hasEntries reports whether a list is laid out as Argo CD's ignoreDifferences.
func hasEntries(list *yaml.Node) bool {
	return slices.ContainsFunc(yamlfile.Items(list), func(item *yaml.Node) bool {
		hasList := slices.ContainsFunc(listFields, func(name string) bool { return yamlfile.Lookup(item, name) != nil })
		return hasList && (yamlfile.Lookup(item, "kind") != nil || IsPartial(item))
	})
}

// mayHoldEntries rules out an empty value, a switch, and a schema for the field.
func mayHoldEntries(value *yaml.Node) bool {
	switch {
	case yamlfile.IsNull(value):
		return false
	case value.Kind == yaml.ScalarNode:
		return isPlaceholder(value) || strings.Contains(value.Value, ":")
	}
	return len(value.Content) > 0 && cmp.Or(yamlfile.Lookup(value, "type"), yamlfile.Lookup(value, "$ref")) == nil
}
