package hazard

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// manifests are the desired objects of one kind, if any are known. What many rules ask of them is worked out once, so
// that the cost is not that of every rule on every object.
type manifests struct {
	match.KindGroup
	schema *kube.Schema

	facts    map[factsKey]facts
	narrowed map[headKey]*Narrowed
	byItem   map[itemField][]*match.Object
}

func (f *Finder) manifests(group match.KindGroup) *manifests {
	if len(group.Objects) > 1 && f.seen[&group.Objects[0]] != nil {
		return f.seen[&group.Objects[0]]
	}
	m := &manifests{KindGroup: group, schema: f.Schemas.Of(group.Kind)}
	if len(group.Objects) > 1 {
		if f.seen == nil {
			f.seen = map[**match.Object]*manifests{}
		}
		m.facts, m.narrowed, f.seen[&group.Objects[0]] = map[factsKey]facts{}, map[headKey]*Narrowed{}, m
	}
	return m
}

// remembered computes a value once. The nil map, which a single object has, remembers nothing.
func remembered[K comparable, V any](values map[K]V, key func() K, compute func() V) V {
	if values == nil {
		return compute()
	}
	k := key()
	if _, ok := values[k]; !ok {
		values[k] = compute()
	}
	return values[k]
}

// facts say what a path leads to in at least one of the objects.
type facts struct {
	exists, isList, hasSeveralItems bool
	// withDuplicateKeys are the lists in which two items have the same merge key.
	withDuplicateKeys [][]any
}

type factsKey struct{ path, mergeKey string }

func (m *manifests) factsAt(path fieldpath.Path, mergeKey string) facts {
	return remembered(m.facts, func() factsKey { return factsKey{path.String(), mergeKey} }, func() (found facts) {
		for _, object := range m.mayHave(path) {
			for _, value := range path.Find(object.Content) {
				items, isList := value.([]any)
				found.exists, found.isList = found.exists || value != nil, found.isList || isList
				found.hasSeveralItems = found.hasSeveralItems || len(items) > 1
				if mergeKey != "" && repeatsKey(items, mergeKey) {
					found.withDuplicateKeys = append(found.withDuplicateKeys, items)
				}
			}
		}
		return found
	})
}

func repeatsKey(items []any, mergeKey string) bool {
	keys := map[string]bool{}
	for _, item := range items {
		key, _ := fieldpath.TextAt(item, mergeKey)
		keys[key] = true
	}
	return len(keys) < len(items)
}

// has reports whether one of the objects has the field that causes a hazard.
func (m *manifests) has(h Hazard) bool {
	found := m.factsAt(h.Field, "")
	return found.isList || found.exists && h.harm != frozenList
}

// HoldsList reports whether a path leads to a list in one of the objects.
func (f *Finder) HoldsList(path fieldpath.Path, groups []match.KindGroup) bool {
	return slices.ContainsFunc(groups, func(group match.KindGroup) bool { return f.manifests(group).factsAt(path, "").isList })
}

// An itemField is a field that some list item has, with its value.
type itemField struct{ name, value string }

// mayHave returns the objects, less some of those that lack an item which the path asks for by a field's value.
func (m *manifests) mayHave(path fieldpath.Path) []*match.Object {
	objects := m.Objects
	for _, step := range path {
		name, value, ok := literalCondition(step)
		if !ok || len(objects) < 2 {
			continue
		}
		if m.byItem == nil {
			m.byItem = map[itemField][]*match.Object{}
			for _, object := range m.Objects {
				m.indexItems(object, object.Content, false)
			}
		}
		if having := m.byItem[itemField{name, value}]; len(having) < len(objects) {
			objects = having
		}
	}
	return objects
}

func (m *manifests) indexItems(object *match.Object, value any, isItem bool) {
	switch content := value.(type) {
	case []any:
		for _, item := range content {
			m.indexItems(object, item, true)
		}
	case map[string]any:
		for name, child := range content {
			m.indexItems(object, child, false)
			if !isItem {
				continue
			}
			text, ok := fieldpath.TextAt(content, name)
			if having := m.byItem[itemField{name, text}]; ok && (len(having) == 0 || having[len(having)-1] != object) {
				m.byItem[itemField{name, text}] = append(having, object)
			}
		}
	}
}

// literalCondition returns the field and the value of a step such as [name=app].
func literalCondition(step fieldpath.Step) (name, value string, ok bool) {
	if len(step.Where) != 1 || len(step.Where[0].Field) != 1 || len(step.Where[0].Values) != 1 {
		return "", "", false
	}
	value, ok = step.Where[0].Values[0].Literal()
	return step.Where[0].Field[0], value, ok
}
