package hazard

import (
	"maps"
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// Narrowed is a path rewritten for each object of a kind, so that it reaches only into what Git has: the items of keyed
// lists, which it names by key, and the alternatives that Git has chosen. That prevents the Preventable hazards.
type Narrowed struct {
	// Objects leaves out those in which the path is left with nothing to reach.
	Objects []NarrowedObject
	// Alike says that every object has the same paths, and Needless that the original one is safe for all of them.
	Alike, Needless bool
}

// A NarrowedObject is an object with the steps that replace the start of the path.
type NarrowedObject struct {
	*match.Object
	heads []fieldpath.Path
}

// Paths returns the object's paths for the path that was narrowed.
func (o NarrowedObject) Paths(original fieldpath.Path) []fieldpath.Path {
	paths := make([]fieldpath.Path, len(o.heads))
	for i, head := range o.heads {
		paths[i] = head.Append(original[len(head):]...)
	}
	return paths
}

// A headKey is the start of a path, up to the last step that depends on Git. Paths that start alike narrow alike.
type headKey struct {
	head   string
	goesOn bool
}

// Narrow rewrites a path for the objects of one kind. The caller must not change the result.
func (f *Finder) Narrow(path fieldpath.Path, group match.KindGroup) *Narrowed {
	m := f.manifests(group)
	length := headLength(path, m.schema)
	key := func() headKey { return headKey{path[:length].String(), length < len(path)} }
	return remembered(m.narrowed, key, func() *Narrowed {
		result := &Narrowed{}
		var n narrower
		// An item that the path ends on need not be in Git.
		for _, object := range m.mayHave(path[:min(length, len(path)-1)]) {
			heads := n.narrow(path, m.schema, object.Content)
			for i := range heads {
				heads[i] = heads[i][:length]
			}
			if len(heads) > 0 {
				result.Objects = append(result.Objects, NarrowedObject{object, heads})
			}
		}
		result.Alike = len(result.Objects) == len(m.Objects) && !slices.ContainsFunc(result.Objects, func(o NarrowedObject) bool {
			return !slices.EqualFunc(o.heads, result.Objects[0].heads, func(a, b fieldpath.Path) bool { return a.String() == b.String() })
		})
		result.Needless = result.Alike && !n.changed
		return result
	})
}

// headLength counts a path's steps up to the last one whose safety depends on what Git holds.
func headLength(path fieldpath.Path, at *kube.Schema) int {
	if len(path) == 0 || at.Shape() == kube.Unknown || path.HasPrefix("status") {
		return 0
	}
	length := 0
	if key, _ := at.Merge(); at.Shape() != kube.List {
		if harmInObject(at, path) != nil {
			length = 1
		}
	} else if key == "" || !path[0].OnLists() {
		return 0
	} else if harmToItem(key, path) != nil {
		length = 1
	}
	for _, next := range at.Follow(path[0]) {
		if rest := headLength(path[1:], next); rest > 0 {
			length = max(length, 1+rest)
		}
	}
	return length
}

type narrower struct {
	// changed is set once a step has been replaced by what Git has.
	changed bool
}

func (n *narrower) narrow(path fieldpath.Path, at *kube.Schema, value any) []fieldpath.Path {
	if headLength(path, at) == 0 {
		return []fieldpath.Path{path}
	}
	if at.Shape() == kube.List {
		return n.narrowItems(path, at, value)
	}
	content, _ := value.(map[string]any)
	keys := []string{path[0].Key}
	if path[0].IsWildcard() {
		n.changed, keys = true, slices.Sorted(maps.Keys(content))
	}
	var paths []fieldpath.Path
	for _, key := range keys {
		field := at.Field(key)
		isFragment := content[key] == nil && len(path) > 1 && field.IsInvalidWithOnly(path[1])
		if !path[0].TakesKey(key) || isFragment || at.RulesOut(key, content) {
			continue
		}
		for _, rest := range n.narrow(path[1:], field, content[key]) {
			paths = append(paths, fieldpath.Of(key).Append(rest...))
		}
	}
	return paths
}

// narrowItems gives the items that continue alike one path between them.
func (n *narrower) narrowItems(path fieldpath.Path, list *kube.Schema, value any) []fieldpath.Path {
	mergeKey, _ := list.Merge()
	var rests []fieldpath.Path
	keysByRest := map[string][]string{}
	for _, item := range path[0].Follow(value) {
		key, ok := fieldpath.TextAt(item, mergeKey)
		if !ok {
			continue
		}
		for _, rest := range n.narrow(path[1:], list.Elem(), item) {
			text := rest.String()
			if keysByRest[text] == nil {
				rests = append(rests, rest)
			}
			keysByRest[text] = append(keysByRest[text], key)
		}
	}
	// Git has decided the path's own conditions, and a live item must not undo that. They stay only where
	// items share a key, as a port does for TCP and UDP.
	var others []fieldpath.Condition
	if items, _ := value.([]any); repeatsKey(items, mergeKey) {
		others = slices.DeleteFunc(slices.Clone(path[0].Where), func(c fieldpath.Condition) bool { return c.Field[0] == mergeKey })
		others = append(others, twinCondition(path[0], items)...)
	}
	var paths []fieldpath.Path
	for _, rest := range rests {
		step := fieldpath.ItemStep(mergeKey, slices.Compact(keysByRest[rest.String()])...)
		step.Where = append(step.Where, others...)
		paths = append(paths, fieldpath.Path{step}.Append(rest...))
	}
	n.changed = n.changed || len(paths) > 0
	// A whole item may be one that only the live object has, unless Git has an item at its index.
	if len(path) == 1 && (len(paths) == 0 || !path[0].IsIndex()) {
		paths = append(paths, path)
	}
	return paths
}

// twinCondition tells the port that an index names from another one with the same number.
func twinCondition(step fieldpath.Step, items []any) []fieldpath.Condition {
	for _, item := range step.Follow(items) {
		for _, field := range []string{"protocol", "name"} {
			if value, ok := fieldpath.TextAt(item, field); ok && step.IsIndex() {
				return fieldpath.ItemStep(field, value).Where
			}
		}
	}
	return nil
}
