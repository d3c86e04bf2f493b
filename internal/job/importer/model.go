package importer

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A source is one object or block that can hold rules, such as an Application. It may hold none.
type source struct {
	// title names it for people: "HelmRelease shop".
	title    string
	position rules.Position
	scope    sourceScope
	// isPart says that it is a patch, or some other part of an object that stands elsewhere.
	// staysInEffect says that it is a patch for an Application, which Argo CD goes on applying.
	isPart, staysInEffect bool
	// name and identity are those of the Application that it is, or will become. selector is as much of the latter as is needed.
	name               string
	identity, selector identity
	// onSync is the nearest to what the tool does with ignored fields.
	onSync rules.OnSync
	// mayKeep says that onSync is empty because only some of its Applications keep them.
	mayKeep bool
	rules   []importedRule
	notes   noteList
}

func (s *source) keeps() bool { return s.onSync == rules.Keep || s.mayKeep }

const partialPatch = "this patch changes a rule that stands elsewhere; to get the result, import the output of kustomize build"

// dropPatch leaves out the rules of a patch whose objects cannot be named.
func (s *source) dropPatch(at rules.Position, way string) {
	s.rules = nil
	s.notes.add(at, check.Dropped, "this patch gives rules to objects that it does not name one by one; to get them, import %s", way)
}

// A sourceScope says whose objects a source's rules are for.
type sourceScope int

const (
	oneApplication   sourceScope = iota // an Application or a Flux object
	everyApplication                    // argocd-cm
	noApplication                       // Terraform, which has no such unit
)

// An importedRule is a target and what to ignore on it.
type importedRule struct {
	position rules.Position
	target   rules.Target
	// parts each name one path, key, manager or jq expression, and have its position. They have no target.
	parts   []rules.Rule
	notes   noteList
	removed stored.RemovedItems
	// expressions has the jq that each part with defaultsTo was made from.
	expressions map[rules.Position]string

	noted   map[noteKey]bool
	indexed int
}

// kind returns the one kind that the rule targets, or the empty kind.
func (r *importedRule) kind() schema.GroupKind {
	sets, _ := kube.KindSets(r.target.Group, r.target.Kind)
	if len(sets) != 1 {
		return schema.GroupKind{}
	}
	kind, _ := sets[0].Only()
	return kind
}

// reasonsLeftOut returns the notes for a rule of which nothing is imported. How it would have been read no longer matters.
func (r *importedRule) reasonsLeftOut() noteList {
	notes := slices.DeleteFunc(slices.Clone(r.notes), func(note rules.Diagnostic) bool { return note.Check != check.Dropped })
	if len(notes) == 0 {
		notes.add(r.position, check.Dropped, "no field of this rule is left to import")
	}
	return notes
}

// addPath adds a path as a rules file spells it.
func (r *importedRule) addPath(at rules.Position, path string) {
	r.parts = append(r.parts, rules.Rule{Position: at, Paths: []string{path}})
}

func (r *importedRule) addJQ(at rules.Position, expression string) {
	r.parts = append(r.parts, rules.Rule{Position: at, JQ: []string{expression}})
}

// A noteList is what the user must know of an import.
type noteList rules.Diagnostics

func (n *noteList) add(at rules.Position, id, format string, args ...any) {
	message := declared.Readable(fmt.Sprintf(format, args...))
	*n = append(*n, rules.Diagnostic{Position: at, Severity: rules.Note, Check: id, Message: message})
}

// revive notes that something had no effect, and what it is now read as.
func (n *noteList) revive(at rules.Position, cause, reading string) {
	n.add(at, check.Revived, "this had no effect: %s; read as %s", cause, reading)
}

// A noteKey is a note without its words.
type noteKey struct {
	at rules.Position
	id string
}

// has reports whether the rule has a note at a position. Notes are only ever added, so each is indexed once.
func (r *importedRule) has(at rules.Position, id string) bool {
	if r.noted == nil {
		r.noted = map[noteKey]bool{}
	}
	for ; r.indexed < len(r.notes); r.indexed++ {
		r.noted[noteKey{r.notes[r.indexed].Position, r.notes[r.indexed].Check}] = true
	}
	return r.noted[noteKey{at, id}]
}
