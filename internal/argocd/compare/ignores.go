package compare

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An ignore is one pointer, jq expression or manager, and where it comes from.
type ignore struct {
	stored.Ignore
	// rules asked for it. If none did, source says where Argo CD has it from.
	rules  []*rules.Rule
	source string
	entry  *Entry
}

// An ignoreIndex finds the ignores that may touch an object, without looking at the others.
type ignoreIndex struct {
	all []*ignore
	// positions lists them by scope, then by a key that an object must have somewhere, or by "" if there is none.
	positions map[scope]map[string][]int
}

// A scope is a kind and a name, each empty for more than one.
type scope struct{ kind, name string }

func newIndex(ignores ...[]*ignore) *ignoreIndex {
	x := &ignoreIndex{slices.Concat(ignores...), map[scope]map[string][]int{}}
	for position, i := range x.all {
		at := scope{i.Scope.Kind, i.Scope.Name}
		if pattern.IsArgoGlob(at.kind) {
			at.kind = ""
		}
		if x.positions[at] == nil {
			x.positions[at] = map[string][]int{}
		}
		key := i.neededKey()
		x.positions[at][key] = append(x.positions[at][key], position)
	}
	return x
}

func storedIn(source string, entries ...stored.Entry) (ignores []*ignore) {
	for _, entry := range EntriesIn(source, entries...) {
		ignores = append(ignores, &ignore{Ignore: entry.Ignore, source: source, entry: &entry})
	}
	return ignores
}

func compiledIgnores(entries []normalizers.Entry) (ignores []*ignore) {
	for _, entry := range entries {
		compiled := slices.Concat(entry.Pointers, entry.JQ, entry.Managers)
		for i, one := range stored.Split(ignoredifferences.Entry(entry)) {
			ignores = append(ignores, &ignore{Ignore: one, rules: compiled[i].Rules})
		}
	}
	return ignores
}

func (i *ignore) isManager() bool { return i.List == stored.Managers }

// neededKey returns a manager's name, or the last key that a single path spells out.
func (i *ignore) neededKey() string {
	if i.isManager() {
		return i.Text
	}
	if reach := i.Reach(); !reach.Partial && len(reach.Paths) == 1 {
		for _, step := range slices.Backward(reach.Paths[0]) {
			if step.Kind == fieldpath.Key && strings.Trim(step.Key, "+-0123456789") != "" {
				return step.Key
			}
		}
	}
	return ""
}

func (p Pair) scopes() []scope {
	return check.Distinct([]scope{{p.Kind, p.Name}, {p.Kind, ""}, {"", p.Name}, {}})
}

// hasScopeOf reports whether any ignore may be meant for the pair, whatever its content.
func (x *ignoreIndex) hasScopeOf(p Pair) bool {
	return slices.ContainsFunc(p.scopes(), func(at scope) bool { return x.positions[at] != nil })
}

// find returns, in order, the ignores that may touch a pair which has these keys.
func (x *ignoreIndex) find(p Pair, keys []string) (found []*ignore) {
	var positions []int
	for _, at := range p.scopes() {
		for _, key := range keys {
			positions = append(positions, x.positions[at][key]...)
		}
	}
	for _, position := range slices.Sorted(slices.Values(positions)) {
		if x.all[position].Scope.Has(p.Key) {
			found = append(found, x.all[position])
		}
	}
	return found
}

// keys returns every key at any depth of what Argo CD normalizes, and the names of the field managers.
func (p Pair) keys() []string {
	// Argo CD adds these two before it applies entries: to a Secret, and to the ports of Endpoints.
	keys := []string{"", "data", "protocol"}
	for _, object := range []*unstructured.Unstructured{p.Desired, p.Live, kube.LastApplied(p.Live)} {
		if object != nil {
			keys = kube.AppendKeys(keys, object.Object)
		}
	}
	for _, entry := range p.Live.GetManagedFields() {
		keys = append(keys, entry.Manager)
	}
	return check.Distinct(keys)
}

// without leaves out the ignores that others already say: a list item removed twice would take the next one along.
func without(ignores, others []*ignore) []*ignore {
	said := map[string]bool{}
	for _, other := range others {
		said[other.Text] = true
	}
	return slices.DeleteFunc(slices.Clone(ignores), func(i *ignore) bool { return said[i.Text] })
}
