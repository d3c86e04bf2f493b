package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/check"
	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/fields"
	"github.com/driftrules/driftrules/internal/hazard"
	"github.com/driftrules/driftrules/internal/kinds"
	"github.com/driftrules/driftrules/internal/selection"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An application is entries that Argo CD applies together, and the sync options that they meet.
// argocd-cm's entries make one too.
type application struct {
	entries []*entry
	// respect is where RespectIgnoreDifferences=true stands, if it is in effect.
	respect    *rules.Position
	serverSide bool

	secretPaths []map[secretPath]bool
	removed     map[listPlace]int
}

// A secretPath is a path that is ignored on the Secrets of one name, or on all.
type secretPath struct{ name, path string }

// someData is the path that stands for any in data. No real one is written so.
const someData = "data."

// A listPlace is a list in the objects of a scope.
type listPlace struct {
	scope selection.Scope
	list  string
}

// judgeEntries reports on all entries, now that the Applications and argocd-cm are known.
func (l *linter) judgeEntries() {
	shared := &application{entries: l.overrides}
	sharedPaths := secretPathsOf(l.overrides)
	shared.secretPaths = append(shared.secretPaths, sharedPaths)
	for _, app := range l.applications {
		app.secretPaths = append(app.secretPaths, secretPathsOf(app.entries), sharedPaths)
		app.judge()
		if shared.respect == nil {
			shared.respect = app.respect
		}
	}
	shared.judge()
}

func (a *application) judge() {
	a.removed = map[listPlace]int{}
	for _, e := range a.entries {
		e.finish(a.warnings)
		for _, manager := range e.managers {
			if found := judgeManager(manager.Value); found != nil {
				e.reportf(manager, found.check, "manager %q: %s", manager.Value, found.message)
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
		// The manifests said which items Git has, and whether a custom resource holds a list or a mapping.
		case compiled && h.Check == check.RemovedItem:
		case compiled && h.Check == check.FrozenList && path[len(h.Field)].Kind == fieldpath.Every && kinds.SchemaOf(e.kind()) == nil:
		default:
			found = append(found, fault{h.Check, fmt.Sprintf("%s; %s, or remove the option at %s:%d", h.Loss(), waysOut[h.Check], a.respect.File, a.respect.Line)})
		}
	}
	return found
}

var waysOut = map[string]string{
	check.FrozenList:  "write the value in Git instead",
	check.RemovedItem: "have driftrules compile keep the path in step with Git's items",
	check.BreaksSync:  "name narrower fields, since Argo CD does not compare managedFields anyway",
}

func secretPathsOf(entries []*entry) map[secretPath]bool {
	paths := map[secretPath]bool{}
	for _, e := range entries {
		if !e.scope.Kinds().Has(fieldpath.Secret) {
			continue
		}
		for _, ig := range e.ignores {
			for _, path := range ig.reach.Paths {
				paths[secretPath{e.scope.Name, path.String()}] = true
				if path.HasPrefix("data") {
					paths[secretPath{e.scope.Name, someData}] = true
				}
			}
		}
	}
	return paths
}

// judgeSecret follows Argo CD, which folds stringData into data for its diff, but not for its sync.
func (a *application) judgeSecret(e *entry, path fieldpath.Path) *fault {
	twins := fields.WithSecretTwin(path, e.kind())
	if len(twins) < 2 {
		return nil
	}
	isIgnored := func(path fieldpath.Path) bool {
		return slices.ContainsFunc(a.secretPaths, func(ignored map[secretPath]bool) bool {
			whole, own := path[:1].String(), path.String()
			return ignored[secretPath{e.scope.Name, own}] || ignored[secretPath{"", own}] || ignored[secretPath{e.scope.Name, whole}] || ignored[secretPath{"", whole}]
		})
	}
	switch data, stringData := twins[0], twins[1]; {
	case len(data) > 1 && !isIgnored(data), len(data) == 1 && !a.ignoresSomeData(e.scope.Name):
		return &fault{secretTwin, fmt.Sprintf("Argo CD folds stringData into data before it compares, so this hides no difference; ignore %s too", data)}
	case a.respect != nil && !isIgnored(stringData):
		return &fault{secretTwin, fmt.Sprintf("if Git writes the Secret with stringData, a sync overwrites the value despite the option at %s:%d; ignore %s too", a.respect.File, a.respect.Line, stringData)}
	}
	return nil
}

func (a *application) ignoresSomeData(name string) bool {
	return slices.ContainsFunc(a.secretPaths, func(ignored map[secretPath]bool) bool {
		return ignored[secretPath{name, someData}] || ignored[secretPath{"", someData}]
	})
}

func (a *application) noteRemovedItems(e *entry, paths []fieldpath.Path) {
	for _, path := range paths {
		last := len(path) - 1
		if last < 0 || !path[last].IsIndex() || path[last].Index < 0 || path[:last].IsFlatMap(e.kind()) {
			continue
		}
		place := listPlace{e.scope, path[:last].String()}
		if lowest, ok := a.removed[place]; !ok || path[last].Index < lowest {
			a.removed[place] = path[last].Index
		}
	}
}

// judgeShift looks for an earlier removal in the entry's own scope, or in the whole of its kind.
func (a *application) judgeShift(scope selection.Scope, path fieldpath.Path) *fault {
	for i, step := range path {
		if !step.IsIndex() {
			continue
		}
		for _, earlier := range []selection.Scope{scope, {Group: scope.Group, Kind: scope.Kind}} {
			if removed, ok := a.removed[listPlace{earlier, path[:i].String()}]; ok && removed <= step.Index {
				return &fault{check.ShiftedIndex, fmt.Sprintf(
					"an earlier path has removed item %d of %s, so index %d now names a later item; put the highest index first, and each only once", removed, path[:i], step.Index)}
			}
		}
	}
	return nil
}
