package hazard

import (
	"slices"

	"github.com/driftrules/driftrules/internal/check"
	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/kinds"
)

// OfPointer returns the hazards of one of an entry's jsonPointers.
func OfPointer(pointer string, set kinds.Set, known []Population) []Hazard {
	path, err := fieldpath.FromPointer(pointer)
	if err != nil || len(path) == 0 {
		return nil // Argo CD passes over it
	}
	return InSet(path, set, known)
}

// OfJQ returns the hazards of one of an entry's jqPathExpressions, as far as its reach can be told.
func OfJQ(expression string, set kinds.Set, known []Population) []Hazard {
	reach, _ := fieldpath.FromJQ(expression) // what is no path has no reach
	var hazards []Hazard
	for _, path := range reach.Paths {
		for _, found := range InSet(path, set, known) {
			// Computed keys may well leave managedFields out.
			doubtful := found.Check == check.BreaksSync && slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys })
			if !doubtful && !slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Check == found.Check }) {
				hazards = append(hazards, found)
			}
		}
	}
	return hazards
}
