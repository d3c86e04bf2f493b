// Package argoimport imports what people have written in Argo CD's own dialect: the ignoreDifferences of
// Applications and ApplicationSets, and the customizations of argocd-cm.
package argoimport

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/dialect"
	"github.com/driftrules/driftrules/internal/gitops"
	"github.com/driftrules/driftrules/internal/yamlfile"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Import returns a source for each Application, ApplicationSet and argocd-cm in a file.
func Import(file *gitops.File, limits yamlfile.Limits) []dialect.Source {
	var sources []dialect.Source
	for _, site := range file.Sites(gitops.At{}) {
		r := reader{source: &dialect.Source{Position: site.Position()}, file: file, limits: limits, view: file.View(), at: file.Position}
		if site.Kind == gitops.Application {
			r.application(site)
		} else {
			r.configMap(site)
		}
		sources = append(sources, *r.source)
	}
	return sources
}

// A reader adds to one source. Its view is the file's own YAML, or that inside a string.
type reader struct {
	source *dialect.Source
	file   *gitops.File
	limits yamlfile.Limits
	view   gitops.View
	at     dialect.Locator
}

const entriesKey = "ignoreDifferences"

func (r reader) application(site gitops.Site) {
	app := site.App()
	r.source.Name, r.source.Project = app.Identities[0].Name, app.Identities[0].Project
	r.source.Title = dialect.Text(site.Owner, "kind") + " " + r.source.Name
	r.source.OnSync = rules.Overwrite
	if slices.Contains(app.SyncOptions, ignoredifferences.Respect) {
		r.source.OnSync = rules.Keep
	}
	r.entries(yamlfile.Lookup(site.Node, entriesKey))
	for _, parent := range []*yaml.Node{site.Owner, yamlfile.Lookup(site.Node, "syncPolicy"), yamlfile.Lookup(site.Node, "source")} {
		if list := yamlfile.Lookup(parent, entriesKey); !yamlfile.IsNull(list) {
			r.source.Notes.Add(r.at(list), dialect.Revived, "Argo CD reads ignoreDifferences only in the Application's spec, so this list had no effect; its entries come along")
			r.entries(list)
		}
	}
	if patch := yamlfile.Lookup(site.Owner, "spec", "templatePatch"); patch != nil && strings.Contains(patch.Value, entriesKey) {
		r.source.Notes.Add(r.at(patch), dialect.Dropped, "the templatePatch sets ignoreDifferences too; import the Applications that it generates to get those entries")
	}
}

func (r reader) entries(list *yaml.Node) {
	for _, entry := range r.at.Items(list, entriesKey, &r.source.Notes) {
		if r.isGenerated(entry) {
			continue
		}
		rule := dialect.Rule{Position: r.at(entry)}
		fields := r.fields(&rule, entry, slices.Concat(targetKeys, listKeys))
		if r.target(&rule, fields) {
			r.addLists(&rule, fields)
		}
		r.source.Rules = append(r.source.Rules, rule)
	}
}

// isGenerated reports whether compile --write wrote a node, and says so once for the source.
func (r reader) isGenerated(node *yaml.Node) bool {
	const message = "what stands between the driftrules comments is left out, since a rules file already holds it"
	generated := r.file.Generated(r.at(node).Line)
	if generated && !slices.ContainsFunc(r.source.Notes, func(note rules.Diagnostic) bool { return note.Message == message }) {
		r.source.Notes.Add(r.at(node), dialect.Dropped, message)
	}
	return generated
}

// inside returns the YAML that a string holds, or nil, and a reader for it.
func (r reader) inside(value *yaml.Node) (reader, *yaml.Node) {

	if yamlfile.IsNull(value) {
		return r, nil
	}
	outer := r.at(value)
	if value.Kind != yaml.ScalarNode {
		r.source.Notes.Add(outer, dialect.Revived, "this had no effect, since Argo CD needs a string here, written with |; it comes along")
		return r, value
	}
	roots, err := yamlfile.Documents(outer.File, []byte(value.Value), r.limits)
	if err != nil {
		r.source.Notes.Add(outer, dialect.Dropped, "this value is not YAML that can be read; driftrules lint says why")
	}
	if len(roots) == 0 {
		return r, nil
	}
	r.at = func(*yaml.Node) rules.Position { return outer }
	if r.view == (gitops.View{}) {
		return r, roots[0]
	}
	view, exact := r.view.Inside(value)
	if r.view = (gitops.View{}); exact {
		r.view, r.at = view, func(node *yaml.Node) rules.Position {
			line, column := view.Place(node)
			return rules.Position{File: outer.File, Line: line, Column: column}
		}
	}
	return r, roots[0]
}
