package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// importArgoCD returns a source for each Application, ApplicationSet and argocd-cm in a file.
func importArgoCD(file *gitops.File, limits settings.Limits) []Source {
	var sources []Source
	for _, site := range file.Locations(gitops.At{}) {
		r := argoReader{source: &Source{Position: site.Position()}, file: file, limits: limits, view: file.View(), at: file.Position}
		if site.Kind == gitops.Application {
			r.application(site)
		} else {
			r.configMap(site)
		}
		sources = append(sources, *r.source)
	}
	return sources
}

// A argoReader adds to one source. Its view is the file's own YAML, or that inside a string.
type argoReader struct {
	source *Source
	file   *gitops.File
	limits settings.Limits
	view   gitops.View
	at     Locator
}

const entriesKey = "ignoreDifferences"

func (r argoReader) application(site gitops.Location) {
	app := site.App()
	r.source.Name, r.source.Project = app.Name, app.Project
	if app.Template != nil {
		r.source.Name = app.Template.SetName
	}
	r.source.Title = Text(site.Owner, "kind") + " " + r.source.Name
	r.source.OnSync = rules.Overwrite
	if slices.Contains(app.SyncOptions, ignoredifferences.Respect) {
		r.source.OnSync = rules.Keep
	}
	r.entries(yamlfile.Lookup(site.Node, entriesKey))
	for _, parent := range []*yaml.Node{site.Owner, yamlfile.Lookup(site.Node, "syncPolicy"), yamlfile.Lookup(site.Node, "source")} {
		if list := yamlfile.Lookup(parent, entriesKey); !yamlfile.IsNull(list) {
			r.source.Notes.Add(r.at(list), Revived, "Argo CD reads ignoreDifferences only in the Application's spec, so this list had no effect; its entries come along")
			r.entries(list)
		}
	}
	if patch := yamlfile.Lookup(site.Owner, "spec", "templatePatch"); patch != nil && strings.Contains(patch.Value, entriesKey) {
		r.source.Notes.Add(r.at(patch), Dropped, "the templatePatch sets ignoreDifferences too; import the Applications that it generates to get those entries")
	}
}

func (r argoReader) entries(list *yaml.Node) {
	for _, entry := range r.at.Items(list, entriesKey, &r.source.Notes) {
		if r.isGenerated(entry) {
			continue
		}
		rule := Rule{Position: r.at(entry)}
		fields := r.fields(&rule, entry, slices.Concat(targetKeys, listKeys))
		if r.target(&rule, fields) {
			r.addLists(&rule, fields)
		}
		r.source.Rules = append(r.source.Rules, rule)
	}
}

// isGenerated reports whether compile --write wrote a node, and says so once for the source.
func (r argoReader) isGenerated(node *yaml.Node) bool {
	const message = "what stands between the driftrules comments is left out, since a rules file already holds it"
	generated := r.file.Generated(r.at(node).Line)
	if generated && !slices.ContainsFunc(r.source.Notes, func(note rules.Diagnostic) bool { return note.Message == message }) {
		r.source.Notes.Add(r.at(node), Dropped, message)
	}
	return generated
}

// inside returns the YAML that a string holds, or nil, and a reader for it.
func (r argoReader) inside(value *yaml.Node) (argoReader, *yaml.Node) {

	if yamlfile.IsNull(value) {
		return r, nil
	}
	outer := r.at(value)
	if value.Kind != yaml.ScalarNode {
		r.source.Notes.Add(outer, Revived, "this had no effect, since Argo CD needs a string here, written with |; it comes along")
		return r, value
	}
	roots, err := yamlfile.Documents(outer.File, []byte(value.Value), r.limits)
	if err != nil {
		r.source.Notes.Add(outer, Dropped, "this value is not YAML that can be read; driftrules lint says why")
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
			line, column := view.Position(node)
			return rules.Position{File: outer.File, Line: line, Column: column}
		}
	}
	return r, roots[0]
}
