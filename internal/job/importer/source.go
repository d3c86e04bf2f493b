package importer

import (
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Source is one object or block that can hold rules, such as an Application. It may hold none.
type Source struct {
	// Title names it for people: "HelmRelease shop".
	Title    string
	Position rules.Position
	Reach    Reach
	// Name and Project are those of the Application that it is, or will become.
	Name, Project string
	// OnSync is the nearest to what the tool does with ignored fields.
	OnSync rules.OnSync
	Rules  []Rule
	Notes  Notes
}

// A Reach says whose objects a source's rules are for.
type Reach int

// The reaches.
const (
	OneApplication   Reach = iota // an Application or a Flux object
	EveryApplication              // argocd-cm
	NoApplication                 // Terraform, which has no such unit
)

// A Rule is a target and what to ignore on it.
type Rule struct {
	Position rules.Position
	Target   rules.Target
	// Parts each name one path, key, manager or jq expression, and have its position. They have no target.
	Parts []rules.Rule
	Notes Notes

	removedItems []fieldpath.Path
}

// AddPath adds a path as a rules file spells it.
func (r *Rule) AddPath(at rules.Position, path string) {
	r.Parts = append(r.Parts, rules.Rule{Position: at, Paths: []string{path}})
}

// AddJQ adds a jq expression.
func (r *Rule) AddJQ(at rules.Position, expression string) {
	r.Parts = append(r.Parts, rules.Rule{Position: at, JQ: []string{expression}})
}

// A Change says how the import differs from the original. It is the id of a note.
type Change string

// The changes.
const (
	Broader  Change = "broader"  // it hides more
	Narrower Change = "narrower" // it hides less
	Revived  Change = "revived"  // it had no effect, and now has the one that was meant
	Dead     Change = "dead"     // it had no effect, and still has none
	Dropped  Change = "dropped"  // it is left out
	Allowed  Change = "allowed"  // it breaks a check, which is now under allow
)

// Notes are what the user must know of an import.
type Notes rules.Diagnostics

// Add appends a note.
func (n *Notes) Add(at rules.Position, change Change, format string, args ...any) {
	*n = append(*n, rules.Diagnostic{Position: at, Severity: rules.Note, Check: string(change), Message: fmt.Sprintf(format, args...)})
}

// Has reports whether a place has a note of a change.
func (n *Notes) Has(at rules.Position, change Change) bool {
	return slices.ContainsFunc(*n, func(note rules.Diagnostic) bool { return note.Position == at && note.Check == string(change) })
}
