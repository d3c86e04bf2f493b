package fieldpath

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// Find yields the fields that p names in an object's content, in a stable order: each one's exact
// path, of keys and indexes only, and its value.
func (p Path) Find(content any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) { p.find(nil, content, yield) }
}

func (p Path) find(walked Path, value any, yield func(Path, any) bool) bool {
	if len(p) == 0 {
		return yield(slices.Clone(walked), value)
	}
	for step, child := range p[0].Follow(value) {
		if !p[1:].find(append(walked, step), child, yield) {
			return false
		}
	}
	return true
}

// Exists reports whether p names a field that is not null.
func (p Path) Exists(content any) bool {
	for _, value := range p.Find(content) {
		if value != nil {
			return true
		}
	}
	return false
}

// Follow yields the values that the step leads to, each with the key or index that holds it.
func (s Step) Follow(value any) iter.Seq2[Step, any] {
	return func(yield func(Step, any) bool) {
		switch value := value.(type) {
		case map[string]any:
			keys := []string{s.Key}
			if s.IsWildcard() {
				keys = slices.Sorted(maps.Keys(value))
			}
			for _, key := range keys {
				if child, ok := value[key]; ok && s.TakesKey(key) && !yield(Step{Kind: Key, Key: key}, child) {
					return
				}
			}
		case []any:
			for i, item := range value {
				if s.takesItem(i, len(value), item) && !yield(Step{Kind: Index, Index: i}, item) {
					return
				}
			}
		}
	}
}

func (s Step) takesItem(index, length int, item any) bool {
	switch s.Kind {
	case Index, IndexOrKey:
		return s.Index == index || s.Index == index-length // an entry's pointer may count from the end
	case Items:
		return !slices.ContainsFunc(s.Where, func(c Condition) bool { return !c.holds(item) })
	}
	return s.Kind == Every
}

func (c Condition) holds(item any) bool {
	text, ok := TextAt(item, c.Field...)
	return ok && slices.ContainsFunc(c.Values, func(p pattern.Pattern) bool { return p.Match(text) })
}

// TextAt returns a string, number or boolean inside a list item, as conditions compare it.
func TextAt(item any, field ...string) (string, bool) {
	content, _ := item.(map[string]any)
	value, _, _ := unstructured.NestedFieldNoCopy(content, field...)
	switch value := value.(type) {
	case string:
		return value, true
	case nil, map[string]any, []any:
		return "", false
	}
	text, err := json.Marshal(value)
	return string(text), err == nil
}

// Remove deletes fields, given by the exact paths that Find yields, all at once: no index shifts.
func Remove(content map[string]any, fields []Path) {
	remove(content, fields)
}

func remove(value any, fields []Path) any {
	type place struct {
		key   string
		index int
	}
	gone, inside := map[place]bool{}, map[place][]Path{}
	for _, field := range fields {
		at := place{field[0].Key, field[0].Index}
		if len(field) == 1 {
			gone[at] = true
		} else {
			inside[at] = append(inside[at], field[1:])
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for at, rest := range inside {
			value[at.key] = remove(value[at.key], rest)
		}
		for at := range gone {
			delete(value, at.key)
		}
	case []any:
		kept := make([]any, 0, len(value))
		for i, item := range value {
			if at := (place{index: i}); !gone[at] {
				kept = append(kept, remove(item, inside[at]))
			}
		}
		return kept
	}
	return value
}
