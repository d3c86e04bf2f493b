package lint

import (
	"fmt"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// A listPlace is a list in the objects of a scope.
type listPlace struct {
	scope match.Scope
	list  string
}

func (a *application) noteRemovedItems(e *entry, paths []fieldpath.Path) {
	for _, path := range paths {
		last := len(path) - 1
		if last < 0 || !path[last].IsIndex() || path[last].Index < 0 || path[:last].IsFlatMap(e.kind()) {
			continue
		}
		place := listPlace{e.scope, path[:last].String()}
		if lowest, ok := a.removed[place]; !ok || path[last].Index < lowest {
			a.removed[place] = path[last].Index
		}
	}
}

// judgeShift looks for an earlier removal in the entry's own scope, or in the whole of its kind.
func (a *application) judgeShift(scope match.Scope, path fieldpath.Path) *fault {
	for i, step := range path {
		if !step.IsIndex() {
			continue
		}
		for _, earlier := range []match.Scope{scope, {Group: scope.Group, Kind: scope.Kind}} {
			if removed, ok := a.removed[listPlace{earlier, path[:i].String()}]; ok && removed <= step.Index {
				return &fault{check.ShiftedIndex, fmt.Sprintf(
					"an earlier path has removed item %d of %s, so index %d now names a later item; put the highest index first, and each only once", removed, path[:i], step.Index)}
			}
		}
	}
	return nil
}
