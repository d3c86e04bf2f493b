package explain

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// An order says whether the items of a list stand elsewhere in the live object than in Git.
type order struct {
	differs bool
	// items are Git's in the live order, if each is found there.
	items []any
}

// maxUnkeyedItems bounds the lists in which each item is held against every other.
const maxUnkeyedItems = 200

// reorderedList returns the outermost list around the change, or the list itself, whose order differs. Where items have no
// key, another order looks like a change to each of their fields.
func (d Drift) reorderedList() (fieldpath.Path, order) {
	for i := range len(d.Steps) + 1 {
		if i < len(d.Steps) && d.Steps[i].IsIndex() || i == len(d.Steps) && d.Reordered {
			if found := d.object.orderOf(d.Steps[:i]); found.differs || i == len(d.Steps) {
				return d.Steps[:i], found
			}
		}
	}
	return nil, order{}
}

func (d Drift) isReordered() bool {
	list, _ := d.reorderedList()
	return list != nil
}

func (o *object) listsAt(path fieldpath.Path) (inGit, live []any) {
	_, value := o.fields.Find(path, o.Desired.Object)
	inGit, _ = value.([]any)
	_, value = o.fields.Find(path, o.Live.Object)
	live, _ = value.([]any)
	return inGit, live
}

func (o *object) orderOf(path fieldpath.Path) order {
	found, ok := o.orders[path.String()]
	if !ok {
		found = orderOf(o.listsAt(path))
		o.orders[path.String()] = found
	}
	return found
}

func orderOf(inGit, live []any) order {
	if max(len(inGit), len(live)) > maxUnkeyedItems {
		return order{}
	}
	// from has, for each live item, the index of the one in Git that it holds.
	from, taken := make([]int, len(live)), make([]bool, len(inGit))
	for i := range live {
		if from[i] = -1; i < len(inGit) && holds(live[i], inGit[i]) {
			from[i], taken[i] = i, true
		}
	}
	var found order
	for i := range live {
		for j := 0; j < len(inGit) && from[i] < 0; j++ {
			if !taken[j] && holds(live[i], inGit[j]) {
				from[i], taken[j], found.differs = j, true, true
			}
		}
	}
	if len(inGit) != len(live) {
		// An item that comes or goes moves the later ones, and leaves their order as it is.
		return order{differs: !slices.IsSorted(slices.DeleteFunc(from, func(j int) bool { return j < 0 }))}
	}
	if found.differs && !slices.Contains(from, -1) {
		for _, j := range from {
			found.items = append(found.items, inGit[j])
		}
	}
	return found
}

// holds reports whether a live value has all that one in Git has.
func holds(live, inGit any) bool {
	switch inGit := inGit.(type) {
	case map[string]any:
		keys, ok := live.(map[string]any)
		for key, value := range inGit {
			ok = ok && (holds(keys[key], value) || keys[key] == nil && kube.IsZero(value))
		}
		return ok
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, inGit, holds) || len(items) == len(inGit) && orderOf(inGit, items).items != nil
	}
	return isEqual(live, inGit) || meansTheSame(live, inGit)
}
