package ignoredifferences

import (
	"fmt"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/check"
	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/hazard"
	"github.com/driftrules/driftrules/internal/manifest"
	"github.com/driftrules/driftrules/internal/selection"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// neighbours are the entries that others wrote, which Argo CD applies together with ours.
type neighbours struct {
	set         rules.Set
	app         Application
	byScope     map[selection.Scope][]v1alpha1.ResourceIgnoreDifferences
	items       []removedItem
	diagnostics rules.Diagnostics
}

// A removedItem is a list item that another's entry takes out before ours run.
type removedItem struct {
	scope selection.Scope
	text  string
	path  fieldpath.Path
}

func newNeighbours(set rules.Set, app Application) *neighbours {
	n := &neighbours{set: set, app: app, byScope: map[selection.Scope][]v1alpha1.ResourceIgnoreDifferences{}}
	for _, entry := range app.Entries {
		scope := scopeOf(entry)
		n.byScope[scope] = append(n.byScope[scope], entry)
		for _, pointer := range entry.JSONPointers {
			path, _ := fieldpath.FromPointer(pointer) // a malformed one removes nothing
			n.noteItems(scope, pointer, path)
		}
		for _, expression := range entry.JQPathExpressions {
			reach, _ := fieldpath.FromJQ(expression)
			n.noteItems(scope, expression, reach.Paths...)
		}
	}
	return n
}

func (n *neighbours) noteItems(scope selection.Scope, text string, paths ...fieldpath.Path) {
	for _, path := range paths {
		if len(path) > 0 && (path.Last().IsIndex() || path.Last().Kind == fieldpath.Items) {
			n.items = append(n.items, removedItem{scope, text, path})
		}
	}
}

func scopeOf(entry v1alpha1.ResourceIgnoreDifferences) selection.Scope {
	return selection.Scope{Group: entry.Group, Kind: entry.Kind, Name: entry.Name, Namespace: entry.Namespace}
}

// complete returns what is left to add of one of our entries, and whether anything is.
func (n *neighbours) complete(compiled normalizers.Entry) (v1alpha1.ResourceIgnoreDifferences, bool) {
	entry := Entry(compiled)
	scope := scopeOf(entry)
	if slices.ContainsFunc(n.byScope[scope], func(other v1alpha1.ResourceIgnoreDifferences) bool { return equality.Semantic.DeepEqual(entry, other) }) {
		return entry, false
	}
	if len(n.items) == 0 {
		return entry, true
	}
	// An item that is already removed must not be removed again: the next one has taken its place.
	removed := func(ignore normalizers.Ignore) bool {
		return slices.ContainsFunc(n.items, func(item removedItem) bool { return item.text == ignore.Text && item.scope.Covers(scope) })
	}
	compiled.Pointers = slices.DeleteFunc(slices.Clone(compiled.Pointers), removed)
	compiled.JQ = slices.DeleteFunc(slices.Clone(compiled.JQ), removed)
	for _, pointer := range compiled.Pointers {
		path, _ := fieldpath.FromPointer(pointer.Text)
		n.checkShift(scope, pointer.Rules[0], path)
	}
	for _, expression := range compiled.JQ {
		reach, _ := fieldpath.FromJQ(expression.Text)
		n.checkShift(scope, expression.Rules[0], reach.Paths...)
	}
	return Entry(compiled), len(compiled.Pointers)+len(compiled.JQ)+len(compiled.Managers) > 0
}

func (n *neighbours) checkShift(scope selection.Scope, rule *rules.Rule, paths ...fieldpath.Path) {
	i := slices.IndexFunc(n.items, func(item removedItem) bool {
		return item.scope.Overlaps(scope) && slices.ContainsFunc(paths, item.path.Shifts)
	})
	if i < 0 || rule.Allows(check.ShiftedIndex) {
		return
	}
	found := rules.Diagnostic{
		Position: rule.Position, Severity: rules.Error, Check: check.ShiftedIndex,
		Message: fmt.Sprintf("the entry %q removes a list item before this rule runs, so its index would name another item; "+
			"choose the item by content, as in [name=app], put both under rules, or add allow: [%s]", n.items[i].text, check.ShiftedIndex),
	}
	if !slices.Contains(n.diagnostics, found) {
		n.diagnostics = append(n.diagnostics, found)
	}
}

// checkHazards reports what Respect makes of others' entries: as warnings, unless we are the ones to add it.
func (n *neighbours) checkHazards(ourRespect bool) {
	entries := slices.Concat(n.app.Entries, n.app.Overrides)
	if len(entries) == 0 {
		return
	}
	objects := manifest.InNamespace(n.app.Objects, n.app.Namespace)
	for _, entry := range entries {
		scope := scopeOf(entry)
		known := populationsIn(scope, objects)
		if n.app.Objects != nil && len(known) == 0 {
			continue
		}
		for _, pointer := range entry.JSONPointers {
			n.reportHazards(entry, pointer, hazard.OfPointer(pointer, scope.Kinds(), known), ourRespect)
		}
		for _, expression := range entry.JQPathExpressions {
			n.reportHazards(entry, expression, hazard.OfJQ(expression, scope.Kinds(), known), ourRespect)
		}
	}
}

func populationsIn(scope selection.Scope, objects []*unstructured.Unstructured) []hazard.Population {
	var known []hazard.Population
	for _, object := range objects {
		if key := manifest.KeyOf(object); scope.Has(key) {
			known = hazard.Count(known, key.GroupKind, object.Object)
		}
	}
	return known
}

func (n *neighbours) reportHazards(entry v1alpha1.ResourceIgnoreDifferences, text string, hazards []hazard.Hazard, ourRespect bool) {
	for _, found := range hazards {
		if slices.Contains(n.set.Allow, found.Check) {
			continue
		}
		severity, waysOut := rules.Warning, "remove the sync option"
		if ourRespect {
			waysOut = "use onSync: overwrite (no Respect)"
		}
		if ourRespect && found.IsFatal() {
			severity = rules.Error
		}
		n.diagnostics = append(n.diagnostics, rules.Diagnostic{
			Position: n.set.Position, Severity: severity, Check: found.Check,
			Message: fmt.Sprintf("the existing entry %q for %s: %s; change or remove that entry, %s, or add allow: [%s]", text, entry.Kind, found.Loss(), waysOut, found.Check),
		})
	}
}
