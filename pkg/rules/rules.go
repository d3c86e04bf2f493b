// Package rules reads driftrules.yaml: which fields of which Kubernetes objects Argo CD is to ignore.
//
// [Parse] checks a file whole and reports every fault with its position. What it returns is plain data, with
// presets expanded and typos corrected, for package normalizers to compile.
package rules

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A File is one rules file, or several joined.
type File struct {
	// Set is for the Application that the file belongs to.
	Set
	// Defaults hold for every Application, through argocd-cm.
	Defaults []Rule
	// Applications are for other Applications; see [File.Select].
	Applications []Block
	Repository   Repository
	// Notes are what parsing corrected or found doubtful. None is an error.
	Notes Diagnostics
}

// A Set is all that applies to one Application.
type Set struct {
	OnSync OnSync
	// Marks accepts the rules written on the objects themselves.
	Marks bool
	// Allow lists the checks that marks, and entries written by people, may break. Each of Rules has its own list.
	Allow []string
	Rules []Rule
	// Position is that of onSync, else of marks, else of the set.
	Position Position
}

// OnSync says what a sync does to ignored fields. The zero value leaves that to the Application.
type OnSync string

const (
	// Keep leaves ignored fields alone, through the sync option RespectIgnoreDifferences=true.
	Keep OnSync = "keep"
	// Overwrite only hides them: a sync writes Git's values.
	Overwrite OnSync = "overwrite"
)

// A Rule names fields to ignore on the objects that it targets.
type Rule struct {
	Name   string
	Reason string
	Target Target
	Except []Target

	// Paths are JSON pointers or field paths. The empty one is Flux's root pointer, and covers what All does.
	Paths []string
	// Annotations and Labels name keys on the object and on its pod template.
	Annotations []Key
	Labels      []Key
	// Managers are the field managers whose changes are accepted.
	Managers []string
	// JQ holds raw jq path expressions.
	JQ []string
	// All covers everything but the object's identity and Argo CD's own keys.
	All bool

	// Omit has rendering leave the fields out of the manifests.
	Omit bool
	// OmitWhen, unless nil, does so only while Git holds this JSON value.
	OmitWhen json.RawMessage
	// DefaultsTo, unless nil, limits the rule to this JSON value: an absent field counts as the same as one that holds it.
	DefaultsTo json.RawMessage

	// Allow lists the checks that the rule may break, those of its block and its file included.
	Allow []string
	// Preset names the preset that the rule belongs to, and Condition a test of the preset's that a
	// Target cannot express.
	Preset    string
	Condition string
	// Position is where the rule stands, or where its preset is named.
	Position Position
}

// String names the rule in reports: by its name, else its preset's, else as file:line.
func (r Rule) String() string {
	switch {
	case r.Name != "":
		return r.Name
	case r.Preset != "":
		return r.Preset
	}
	return fmt.Sprintf("%s:%d", r.Position.File, r.Position.Line)
}

// Allows reports whether the rule knowingly breaks a check.
func (r Rule) Allows(check string) bool { return slices.Contains(r.Allow, check) }

// A Target selects the objects that match all of its fields. The zero value selects every object.
type Target struct {
	// Group, Version, Kind, Name and Namespace are patterns: a literal, a glob, or an anchored regular
	// expression. A built-in Kind implies its Group, and "core" names the core group.
	Group, Version, Kind, Name, Namespace string
	// LabelSelector and AnnotationSelector use Kubernetes' syntax.
	LabelSelector, AnnotationSelector string
	// Has lists paths that must exist and not be null.
	Has []string
}

// A Key names annotations or labels, by a glob or else by an unanchored regular expression.
type Key struct {
	Glob  string
	Regex string
}
