// Package declared reads the ignore entries in a file as their author meant them, with their positions and with every
// mistake in how they are written. What a template may change is never taken for a mistake.
package declared

import (
	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// IgnoreDifferences is the field that holds an Application's entries, and the like part of argocd-cm's keys.
const IgnoreDifferences = "ignoreDifferences"

// An Owner is an Application, an ApplicationSet or argocd-cm, or what a patch or a chart's values say of one.
type Owner struct {
	File     *gitops.File
	Position rules.Position
	// App is nil for argocd-cm.
	App *argoapp.App
	// List is where its ignoreDifferences stands, and Respect where it has RespectIgnoreDifferences=true, if it does.
	List, Respect rules.Position
	// SetsOptions says that it decides on Respect, by that option or by a list of others.
	// Open says that a template or a patch may add options that are not known.
	SetsOptions, Open bool
	// InValues says that a chart makes the object. NameIsGuessed says that the chart may well give it another name.
	InValues, NameIsGuessed bool

	// Patch is set for a patch, and Bases are then the owners that it changes. Patches is the reverse of Bases.
	Patch          *Patch
	Bases, Patches []*Owner

	Entries []*Entry
	// Mistakes are those outside any entry.
	Mistakes []*Mistake
	// Computed are the entries and the lists that a template fills in.
	Computed []rules.Position
}

// Name returns the name of its Application or its ApplicationSet, or "".
func (o *Owner) Name() string {
	switch {
	case o.App == nil:
		return ""
	case o.App.Template != nil:
		return o.App.Template.SetName
	}
	return o.App.Name
}

// String names it for people.
func (o *Owner) String() string {
	switch {
	case o.App == nil:
		return "argocd-cm"
	case o.Name() == "" && o.Patch != nil:
		return "a patch"
	case o.Name() == "":
		return "an Application"
	}
	return Readable(o.App.String())
}

// OptionOwners returns the owner, and the others whose sync options may be in effect for its entries.
func (o *Owner) OptionOwners() []*Owner {
	all := []*Owner{o}
	if !o.SetsOptions {
		all = append(all, o.Bases...)
	}
	for _, patch := range o.Patches {
		// A Kustomize patch with a list of its own replaces the base's entries.
		if patch.List.Line == 0 || patch.Patch.InSet {
			all = append(all, patch)
		}
	}
	return all
}

func (o *Owner) nameAfterPatch() {
	switch {
	case o.Patch == nil:
	case o.Patch.Kind == "ApplicationSet" || o.App.Template != nil:
		o.App.Template = &argoapp.Template{SetName: o.Patch.Name}
	default:
		o.App.Name = o.Patch.Name
	}
}

// An Entry is one item of an Application's list, or one value of argocd-cm.
type Entry struct {
	// Feature is IgnoreDifferences, or another field that takes the same lists, such as ignoreResourceUpdates.
	Feature  string
	Position rules.Position
	// Written is its scope as it stands. Scope is what it is meant to select, with a templated group or kind diagnose.Unknown.
	Written, Scope match.Scope
	// Fields has the position of each field of the scope.
	Fields   map[string]rules.Position
	Items    []Item
	Mistakes []*Mistake
	// Unclear says that a part of it is not understood, which may have been meant to narrow it.
	Unclear bool
	// Partial says that a JSON patch adds these fields to an entry that stands elsewhere.
	Partial bool
}

// An Item is one pointer, jq expression or manager.
type Item struct {
	List     stored.List
	Text     string
	Position rules.Position
	// Inactive says that Argo CD never comes to read it, for a reason that a Mistake gives.
	Inactive bool

	node *yaml.Node
	in   reader
}

// Replace returns the edit that gives the item other text, or nil if that cannot be done safely.
func (i Item) Replace(text string) *gitops.Edit { return i.in.replace(i.node, text) }

// A Mistake is a problem with how something is written, or with what an entry selects.
type Mistake struct {
	*diagnose.Problem
	Position rules.Position
	// ReadAs says what the text was taken for. It is empty if the text was passed over.
	ReadAs string
	// Edit corrects it, where its meaning is clear and the text can be changed safely.
	Edit *gitops.Edit
	// Inactive is as for an Item.
	Inactive bool
}

func (m *Mistake) readAs(text string) *Mistake {
	m.ReadAs = text
	return m
}

// A reader reads YAML into an owner: the file's own, or that inside a string.
type reader struct {
	owner  *Owner
	file   *gitops.File
	limits settings.Limits
	view   gitops.View
	// template says that the YAML is read with its actions masked.
	template bool
	// seen are the mappings that have been read.
	seen map[*yaml.Node]bool
	// fixed is the position of everything in a string whose text is not the file's, such as a quoted one.
	fixed *rules.Position
	// entry is the one being read, if any.
	entry    *Entry
	inactive bool
}

func (r reader) inside(scalar *yaml.Node) reader {
	view, ok := r.view.Inside(scalar)
	if !ok || r.fixed != nil {
		r.fixed = new(r.position(scalar))
	}
	r.view = view
	return r
}

func (r reader) asInactive() reader {
	r.inactive = true
	return r
}

func (r reader) newEntry(feature string, node *yaml.Node) reader {
	r.entry = &Entry{Feature: feature, Position: r.position(node), Fields: map[string]rules.Position{}, Partial: IsPartial(node)}
	r.owner.Entries = append(r.owner.Entries, r.entry)
	return r
}

func (r reader) position(node *yaml.Node) rules.Position {
	if r.fixed != nil {
		return *r.fixed
	}
	line, column := r.view.Position(node)
	return rules.Position{File: r.file.Path, Line: line, Column: column}
}

func (r reader) add(node *yaml.Node, problem *diagnose.Problem) *Mistake {
	m := &Mistake{Problem: problem, Position: r.position(node), Inactive: r.inactive}
	if r.entry != nil {
		r.entry.Mistakes = append(r.entry.Mistakes, m)
	} else {
		r.owner.Mistakes = append(r.owner.Mistakes, m)
	}
	return m
}

func (r reader) addf(node *yaml.Node, id, format string, args ...any) *Mistake {
	return r.add(node, diagnose.Problemf(id, format, args...))
}

func (r reader) markUnclear() {
	if r.entry != nil {
		r.entry.Unclear = true
	}
}
