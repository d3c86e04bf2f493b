package normalizers

import (
	"iter"
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Argo CD applies removals one after another, each to what the last one left. One disturbs another if it takes
// away a field that the other tests, or a list item in front of one that the other counts to.

// mustPrecede lists, for each removal, the others that it would disturb.
func mustPrecede(removals []*removal) [][]int {
	writes := indexWrites(removals)
	earlier := make([][]int, len(removals))
	for i, reader := range removals {
		for _, need := range reader.needs() {
			for w := range writes.near(need.field, reader.scope.Name) {
				if w.removal != i && need.isTakenBy(w.path) && reader.scope.Overlaps(removals[w.removal].scope) {
					earlier[w.removal] = append(earlier[w.removal], i)
				}
			}
		}
	}
	// A list or a map equals a rule's value only while all that is in it is still there.
	for i, reader := range removals {
		if !slices.ContainsFunc(reader.rules, testsWholeValue) {
			continue
		}
		for j, writer := range removals {
			if writer.removesInside(reader) && reader.scope.Overlaps(writer.scope) {
				earlier[j] = append(earlier[j], i)
			}
		}
	}
	return earlier
}

func testsWholeValue(rule *rules.Rule) bool {
	return len(rule.DefaultsTo) > len("{}") && (rule.DefaultsTo[0] == '{' || rule.DefaultsTo[0] == '[')
}

func (r *removal) removesInside(other *removal) bool {
	return slices.ContainsFunc(r.paths, func(inner fieldpath.Path) bool {
		return slices.ContainsFunc(other.paths, func(outer fieldpath.Path) bool { return len(inner) > len(outer) && inner.Overlaps(outer) })
	})
}

// A need is a field that must still be there when a removal runs.
type need struct {
	field fieldpath.Path
	// counted is set for an item by index, which needs the items before it too.
	counted bool
}

func (n need) isTakenBy(removed fieldpath.Path) bool {
	if n.counted {
		return removed.Shifts(n.field)
	}
	return removed.Overlaps(n.field)
}

func (r *removal) needs() []need {
	var needs []need
	tested := r.guard.Reads()
	for _, path := range tested {
		for i := range path {
			needs = append(needs, need{field: path[:i+1]})
		}
	}
	for _, path := range slices.Concat(tested, r.paths) {
		for i, step := range path {
			if step.IsIndex() {
				needs = append(needs, need{field: path[:i+1], counted: true})
			}
			for _, condition := range step.Where {
				for j := range condition.Field {
					needs = append(needs, need{field: path[:i+1].Append(fieldpath.Of(condition.Field[:j+1]...)...)})
				}
			}
		}
	}
	return needs
}

// writes finds removed paths by their length, their last key (empty unless literal) and their object's name.
type writes map[int]map[string]map[string][]write

type write struct {
	removal int
	path    fieldpath.Path
}

func indexWrites(removals []*removal) writes {
	w := writes{}
	for i, r := range removals {
		for _, path := range r.paths {
			if len(path) == 0 {
				continue
			}
			byName := child(child(w, len(path)), literalKey(path.Last()))
			byName[r.scope.Name] = append(byName[r.scope.Name], write{i, path})
		}
	}
	return w
}

func child[K, L comparable, V any](parent map[K]map[L]V, key K) map[L]V {
	if parent[key] == nil {
		parent[key] = map[L]V{}
	}
	return parent[key]
}

func literalKey(step fieldpath.Step) string {
	if step.Kind == fieldpath.Key {
		return step.Key
	}
	return ""
}

// near yields the writes that may end at a field, in no fixed order.
func (w writes) near(field fieldpath.Path, name string) iter.Seq[write] {
	return func(yield func(write) bool) {
		for _, byName := range matching(w[len(field)], literalKey(field.Last()), field.Last().IsWildcard()) {
			for _, found := range matching(byName, name, name == "") {
				for _, one := range found {
					if !yield(one) {
						return
					}
				}
			}
		}
	}
}

// matching returns the values under a key and under the empty key, which stands for any; or else all of them.
func matching[V any](values map[string]V, key string, all bool) map[string]V {
	if all || len(values) == 0 {
		return values
	}
	return map[string]V{key: values[key], "": values[""]}
}

// components returns a graph's strongly connected components, each after those that its nodes point to, and
// otherwise in the nodes' order. It is Tarjan's algorithm.
func components(edges [][]int) [][]int {
	const done = -1
	var (
		found  [][]int
		stack  []int
		visit  func(node int) int
		number = make([]int, len(edges)) // the position on the stack, from 1
	)
	visit = func(node int) int {
		stack = append(stack, node)
		number[node] = len(stack)
		lowest := number[node]
		for _, next := range edges[node] {
			if number[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if number[next] != done {
				lowest = min(lowest, number[next])
			}
		}
		if lowest == number[node] {
			component := slices.Sorted(slices.Values(stack[lowest-1:]))
			stack = stack[:lowest-1]
			for _, member := range component {
				number[member] = done
			}
			found = append(found, component)
		}
		return lowest
	}
	for node := range edges {
		if number[node] == 0 {
			visit(node)
		}
	}
	return found
}
