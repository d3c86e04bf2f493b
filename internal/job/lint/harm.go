package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An application is entries that Argo CD applies together, and the sync options that they meet.
type application struct {
	entries []*entry
	// respect is where RespectIgnoreDifferences=true stands, if it is in effect.
	respect    *rules.Position
	serverSide bool

	secretPaths []map[secretPath]bool
	removed     map[listPlace]int
}

// judgeEntries reports on all entries, now that the Applications and argocd-cm are known.
func (l *linter) judgeEntries() {
	sharedPaths := secretPathsOf(l.overrides)
	var respect *rules.Position
	for _, app := range l.applications {
		app.secretPaths = append(app.secretPaths, secretPathsOf(app.entries), sharedPaths)
		app.judge()
		respect = cmp.Or(respect, app.respect)
	}
	// Each stands alone: they run in no order, and may belong to different installations.
	for _, override := range l.overrides {
		alone := application{entries: []*entry{override}, respect: respect, secretPaths: []map[secretPath]bool{sharedPaths}}
		alone.judge()
	}
}

func (a *application) judge() {
	a.removed = map[listPlace]int{}
	a.forgiveSharedPaths()
	for _, e := range a.entries {
		e.finish(a.warnings)
		for _, manager := range e.managers {
			if found := judgeManager(manager.Value); found != nil {
				e.reportf(manager, found.check, "manager %q: %s", manager.Value, found.message)
			}
		}
	}
}

// forgiveSharedPaths lets a kind lack a field that another entry's kind has. A rule for several kinds compiles so.
func (a *application) forgiveSharedPaths() {
	fits := map[string]bool{}
	for _, e := range a.entries {
		for _, ig := range e.ignores {
			fits[ig.node.Value] = fits[ig.node.Value] || !ig.isUnknown()
		}
	}
	for _, e := range a.entries {
		for i, ig := range e.ignores {
			if ig.isUnknown() && fits[ig.node.Value] {
				e.ignores[i].reading = reading{}
			}
		}
	}
}

func noWarnings(*entry, ignore) []fault { return nil }

// firstLoss returns a warning that is about changes being lost, not merely hidden.
func firstLoss(warnings []fault) *fault {
	for _, warning := range warnings {
		if slices.Contains([]string{check.FrozenList, check.BreaksSync, check.HiddenDeletions}, warning.check) {
			return &warning
		}
	}
	return nil
}

// compiledForm finds turns of jq that compile writes and people do not. Pasted from its output, such an expression
// was made with the manifests at hand.
var compiledForm = regexp.MustCompile(`\barrays\[|\? \| \.\[\]\?`)

// warnings returns at most one of each check.
func (a *application) warnings(e *entry, ig ignore) []fault {
	var found []fault
	add := func(f *fault) {
		if f != nil && !slices.ContainsFunc(found, func(other fault) bool { return other.check == f.check }) {
			found = append(found, *f)
		}
	}
	certain := !ig.reach.Conditional
	for _, path := range ig.reach.Paths {
		for _, harm := range a.hazards(e, ig, path) {
			add(&harm)
		}
		if ig.isJQ && !compiledForm.MatchString(ig.node.Value) {
			add(judgeWholeContainer(path))
		}
		if certain {
			add(judgeBreadth(path, e.scope.Kinds(), e.scope.Name == ""))
			add(a.judgeSecret(e, path))
			add(a.judgeShift(e.scope, path))
		}
		// Server-side apply keeps no last-applied.
		if certain && !a.serverSide {
			add(judgeLastApplied(path))
		}
	}
	if certain {
		a.noteRemovedItems(e, ig.reach.Paths)
	}
	return found
}

func (a *application) hazards(e *entry, ig ignore, path fieldpath.Path) []fault {
	// Only the desired object lacks a uid, so a sync restores nothing.
	desiredOnly := strings.Contains(ig.node.Value, ".metadata.uid == null")
	// A set of kinds knows stars, but no other glob.
	unknownKinds := isTemplated(e.scope.Group+e.scope.Kind) || strings.ContainsAny(e.scope.Group+e.scope.Kind, "?[{")
	if a.respect == nil || len(path) == 0 || desiredOnly || unknownKinds {
		return nil
	}
	compiled := ig.isJQ && compiledForm.MatchString(ig.node.Value)
	var found []fault
	for _, h := range hazard.InSet(path, e.scope.Kinds(), nil) {
		switch {
		// Computed keys may well leave managedFields out.
		case h.Check == check.BreaksSync && slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys }):
		// The manifests said which items Git has, and whether a custom resource has the list at all.
		case compiled && h.Check == check.RemovedItem:
		case compiled && h.Check == check.FrozenList && kube.SchemaOf(e.kind()) == nil && (e.scope.Name != "" || path[len(h.Field)].Kind == fieldpath.Every):
		default:
			found = append(found, fault{h.Check, fmt.Sprintf("it %s; %s, or remove the option at %s:%d", h.Loss(), waysOut[h.Check], a.respect.File, a.respect.Line)})
		}
	}
	return found
}

var waysOut = map[string]string{
	check.FrozenList:  "write the value in Git instead",
	check.RemovedItem: "have driftrules compile keep the path in step with Git's items",
	check.BreaksSync:  "name narrower fields, since Argo CD does not compare managedFields anyway",
}
