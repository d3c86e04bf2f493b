package compare

import (
	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// A Finder looks up the paths of changes. It indexes each list once, since a long list can have a change in every item.
// The objects must not change while it is in use.
type Finder map[keyedList]map[string]int

type keyedList struct {
	firstItem *any
	keyField  string
}

// Find returns the exact path of a change's field in an object, and its value, or nil if the object lacks it.
func (f Finder) Find(path fieldpath.Path, value any) (exact fieldpath.Path, _ any) {
	for _, step := range path {
		keys, _ := value.(map[string]any)
		items, _ := value.([]any)
		found := false
		if step.Kind == fieldpath.Items {
			step = fieldpath.Step{Kind: fieldpath.Index, Index: f.indexOf(step.Where[0], items)}
		}
		if step.Kind == fieldpath.Key {
			value, found = keys[step.Key]
		} else if found = 0 <= step.Index && step.Index < len(items); found {
			value = items[step.Index]
		}
		if exact = append(exact, step); !found {
			return nil, nil
		}
	}
	return exact, orNull(value)
}

func (f Finder) valueAt(path fieldpath.Path, content map[string]any) any {
	_, value := f.Find(path, content)
	return value
}

// indexOf returns the position of the first item that has a key, or -1.
func (f Finder) indexOf(key fieldpath.Condition, items []any) int {
	if len(items) == 0 {
		return -1
	}
	list := keyedList{&items[0], key.Field[0]}
	if f[list] == nil {
		f[list] = make(map[string]int, len(items))
		for i, item := range items {
			if text, ok := fieldpath.TextAt(item, list.keyField); ok && f[list][text] == 0 {
				f[list][text] = i + 1
			}
		}
	}
	text, _ := key.Values[0].Literal()
	return f[list][text] - 1
}

// pointerTo counts list items in the first of the objects that has them.
func (f Finder) pointerTo(path fieldpath.Path, objects ...map[string]any) string {
	keyed := len(path)
	for keyed > 0 && path[keyed-1].Kind != fieldpath.Items {
		keyed--
	}
	for _, object := range objects {
		if exact, value := f.Find(path[:keyed], object); value != nil {
			pointer, _ := exact.Append(path[keyed:]...).Pointer()
			return pointer
		}
	}
	return ""
}
