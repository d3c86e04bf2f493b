package compare

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// credit names, on each hidden change of a pair, the first ignore that touches it. Bare is the comparison without any.
func (j *judge) credit(p Pair, bare outcome, hidden []Change, ignores []*ignore) {
	byPath := indexChanges(hidden)
	for _, by := range ignores {
		if !by.isWorthCrediting() {
			continue
		}
		states := Pair{Key: p.Key, Desired: bare.predicted, Live: bare.live}
		if by.isManager() {
			states = p // Argo CD takes a manager's fields out before it predicts anything
		}
		var touched []*Change
		if keys := by.plainKeys(); keys != nil {
			touched = byPath.touchedBy(fieldpath.Of(keys...), states)
		} else {
			touched = j.touchedBy(by, states, hidden)
		}
		for _, change := range touched {
			change.IgnoredBy = cmp.Or(change.IgnoredBy, j.creditRules(by, states, change.Steps))
			if by.entry != nil {
				change.HiddenBy = append(change.HiddenBy, *by.entry)
			}
		}
	}
}

// isWorthCrediting is false for what Argo CD ignores unasked.
func (i *ignore) isWorthCrediting() bool {
	return i.source == "" || i.source == InApplication || !IsBuiltinStatus(i.Ignore)
}

// IsBuiltinStatus reports whether an ignore of argocd-cm is the one that Argo CD adds itself, for the status.
func IsBuiltinStatus(i stored.Ignore) bool {
	return i.Text == "/status" && (i.Scope == match.Everything || i.Scope.Kind == "CustomResourceDefinition")
}

// A changeIndex has changes by their own path, and by each path above them.
type changeIndex struct{ at, below map[string][]*Change }

func indexChanges(changes []Change) changeIndex {
	x := changeIndex{map[string][]*Change{}, map[string][]*Change{}}
	for i := range changes {
		change := &changes[i]
		x.at[change.Steps.String()] = append(x.at[change.Steps.String()], change)
		for n := 1; n < len(change.Steps) && change.Steps[n-1].Kind == fieldpath.Key; n++ {
			above := change.Steps[:n].String()
			x.below[above] = append(x.below[above], change)
		}
	}
	return x
}

// touchedBy returns the changes in and around the field at some keys.
func (x changeIndex) touchedBy(keys fieldpath.Path, states Pair) []*Change {
	if (Finder{}).valueAt(keys, states.Desired.Object) == nil && (Finder{}).valueAt(keys, states.Live.Object) == nil {
		return nil
	}
	touched := slices.Clone(x.below[keys.String()])
	for n := range keys {
		touched = append(touched, x.at[keys[:n+1].String()]...)
	}
	return touched
}

// touchedBy has Argo CD apply one ignore alone, and returns the changes that it touches.
func (j *judge) touchedBy(by *ignore, states Pair, changes []Change) (touched []*Change) {
	predicted, live, err := j.engine.normalize(states, []*ignore{by})
	if err != nil {
		return nil
	}
	inDesired, inLive := touches(states.Desired, predicted), touches(states.Live, live)
	for i, change := range changes {
		if inDesired(change.Steps) || inLive(change.Steps) {
			touched = append(touched, &changes[i])
		}
	}
	return touched
}

// touches returns a test for whether a value has changed or gone, and has not just moved up its list.
func touches(before, after *unstructured.Unstructured) func(fieldpath.Path) bool {
	fields := Finder{}
	// lost counts, for a path to any item, how many copies of each value have gone.
	lost := map[string]map[string]int{}
	textOf := func(value any) string {
		text, _ := json.Marshal(value) // it has come from JSON
		return string(text)
	}
	return func(path fieldpath.Path) bool {
		value := fields.valueAt(path, before.Object)
		if value == nil || reflect.DeepEqual(value, fields.valueAt(path, after.Object)) {
			return false
		}
		if !slices.ContainsFunc(path, fieldpath.Step.IsIndex) {
			return true
		}
		anyItem := withoutIndexes(path)
		id := anyItem.String()
		if lost[id] == nil {
			lost[id] = map[string]int{}
			for _, other := range anyItem.Find(before.Object) {
				lost[id][textOf(other)]++
			}
			for _, other := range anyItem.Find(after.Object) {
				lost[id][textOf(other)]--
			}
		}
		return lost[id][textOf(value)] > 0
	}
}

// creditRules counts an ignore's rules as used, and names it. The compiler joins the paths of rules that would
// disturb each other, so of several rules those count that name the field.
func (j *judge) creditRules(by *ignore, p Pair, field fieldpath.Path) string {
	isUnrelated := func(rule *rules.Rule) bool { return len(by.rules) > 1 && !mayName(rule, p, field) }
	credited := slices.DeleteFunc(slices.Clone(by.rules), isUnrelated)
	if len(credited) == 0 {
		credited = by.rules
	}
	name := by.source
	for _, rule := range credited {
		j.report.used[idOf(rule)] = true
		name = cmp.Or(name, idOf(rule).name)
	}
	return name
}

func mayName(rule *rules.Rule, p Pair, field fieldpath.Path) bool {
	paths, _ := match.Paths(rule, p.GroupKind) // it has compiled
	if template, ok := match.PodTemplate(p.GroupKind, p.Desired.Object); ok {
		keys, _ := match.KeyPaths(rule, template)
		paths = append(paths, keys...)
	}
	return len(rule.JQ)+len(rule.Managers) > 0 || slices.ContainsFunc(paths, field.Overlaps)
}
