package hazard

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// Narrow prevents removed-item: it rewrites a path so that, in each keyed list that it passes through, it
// names by key just the items that the desired object has.
func Narrow(path fieldpath.Path, kind schema.GroupKind, desired map[string]any) []fieldpath.Path {
	return narrow(path, kube.SchemaOf(kind), desired)
}

func narrow(path fieldpath.Path, at *kube.Schema, value any) []fieldpath.Path {
	if !passesKeyedList(path, at) {
		return []fieldpath.Path{path}
	}
	if at.Shape() == kube.List {
		return narrowItems(path, at, value)
	}
	var paths []fieldpath.Path
	for step, child := range path[0].Follow(value) {
		for _, rest := range narrow(path[1:], at.Field(step.Key), child) {
			paths = append(paths, fieldpath.Path{step}.Append(rest...))
		}
	}
	return paths
}

// narrowItems gives the items that continue alike one path between them.
func narrowItems(path fieldpath.Path, list *kube.Schema, value any) []fieldpath.Path {
	mergeKey, _ := list.Merge()
	var rests []fieldpath.Path
	keysByRest := map[string][]string{}
	for _, item := range path[0].Follow(value) {
		key, ok := fieldpath.TextAt(item, mergeKey)
		if !ok {
			continue
		}
		for _, rest := range narrow(path[1:], list.Elem(), item) {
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
	if repeatsKey(value, mergeKey) {
		others = slices.DeleteFunc(slices.Clone(path[0].Where), func(c fieldpath.Condition) bool { return c.Field[0] == mergeKey })
	}
	paths := make([]fieldpath.Path, len(rests))
	for i, rest := range rests {
		step := fieldpath.ItemStep(mergeKey, slices.Compact(keysByRest[rest.String()])...)
		step.Where = append(step.Where, others...)
		paths[i] = fieldpath.Path{step}.Append(rest...)
	}
	return paths
}

func repeatsKey(list any, mergeKey string) bool {
	items, _ := list.([]any)
	keys := map[string]bool{}
	for _, item := range items {
		key, _ := fieldpath.TextAt(item, mergeKey)
		keys[key] = true
	}
	return len(keys) < len(items)
}

// passesKeyedList reports whether a path goes on past an item of a keyed list, before any other list.
func passesKeyedList(path fieldpath.Path, at *kube.Schema) bool {
	if len(path) < 2 || at.Shape() == kube.Unknown {
		return false
	}
	if at.Shape() == kube.List {
		key, _ := at.Merge()
		return key != "" && path[0].OnLists()
	}
	return slices.ContainsFunc(at.Follow(path[0]), func(next *kube.Schema) bool { return passesKeyedList(path[1:], next) })
}
