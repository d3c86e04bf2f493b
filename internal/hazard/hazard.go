// Package hazard finds what a sync under RespectIgnoreDifferences=true loses or breaks.
//
// Such a sync strips the ignored fields from both objects, computes the patch that restores them on the
// live one, and applies that patch to the desired one. A list that does not merge by key is restored whole,
// and an item of one that does is restored even where Git has removed the rest of it.
package hazard

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/check"
	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/kinds"
)

// A Hazard is harm that ignoring a path does in a sync.
type Hazard struct {
	// Check is frozen-list, removed-item or breaks-sync.
	Check string
	// Kind is empty where any custom resource is meant.
	Kind string
	// Field is the list that the path passes through, or managedFields.
	Field fieldpath.Path
}

// IsFatal reports whether the harm is certain or silent. A removed item only fails a sync, and says so.
func (h Hazard) IsFatal() bool { return h.Check != check.RemovedItem }

// Loss says what would happen.
func (h Hazard) Loss() string {
	switch {
	case h.Check == check.BreaksSync:
		return "it covers metadata.managedFields, so a sync under RespectIgnoreDifferences=true sends them back, and fails with server-side apply"
	case h.Check == check.RemovedItem:
		return fmt.Sprintf("it passes through the list %s, so once Git removes an item, a sync under RespectIgnoreDifferences=true restores a fragment of that item, and fails", h.Field)
	case h.Kind == "":
		return fmt.Sprintf("it passes through the list %s, which in a custom resource has no merge key, so a sync under RespectIgnoreDifferences=true keeps the whole live list and never applies Git's other changes to it", h.Field)
	}
	return fmt.Sprintf("it passes through the list %s, which has no merge key in the kind %s, so a sync under RespectIgnoreDifferences=true keeps the whole live list and never applies Git's other changes to it", h.Field, h.Kind)
}

var managedFields = fieldpath.Of("metadata", "managedFields")

// Of returns the hazards of a path in a kind. Examples of the kind, if any, tell lists from maps where
// neither the path nor a schema does.
func Of(path fieldpath.Path, kind schema.GroupKind, examples []map[string]any) []Hazard {
	if path.Overlaps(managedFields) && (len(path) <= len(managedFields) || path[len(managedFields)].OnLists()) {
		return []Hazard{{check.BreaksSync, kind.Kind, managedFields}}
	}
	if path.HasPrefix("status") {
		return nil // not Git's to change
	}
	var hazards []Hazard
	for i, step := range path {
		last := i == len(path)-1
		// Ignoring every item whole is ignoring the list.
		if !step.OnLists() || last && step.Kind == fieldpath.Every {
			continue
		}
		list, isList := listAt(path[:i], step, kind, examples)
		key, merges := list.Merge()
		switch {
		case isList && !merges:
			return append(hazards, Hazard{check.FrozenList, kind.Kind, path[:i]})
		case isList && key != "" && !last && hazards == nil:
			hazards = []Hazard{{check.RemovedItem, kind.Kind, path[:i]}}
		}
	}
	return hazards
}

// listAt reports whether a step is taken on a list, and returns the list's schema if it has one.
func listAt(parent fieldpath.Path, step fieldpath.Step, kind schema.GroupKind, examples []map[string]any) (*kinds.Schema, bool) {
	taken, reached := kinds.SchemaOf(kind).Walk(parent)
	if taken < len(parent) || len(parent) == 0 {
		return nil, false
	}
	if i := slices.IndexFunc(reached, func(s *kinds.Schema) bool { return s.Shape() == kinds.List }); i >= 0 {
		return reached[i], true
	}
	if reached[0].Shape() != kinds.Unknown || parent.IsFlatMap(kind) || parent.Is("metadata") || parent.Is("spec") {
		return nil, false
	}
	if step.Kind == fieldpath.Index || step.Kind == fieldpath.Items {
		return nil, true
	}
	return nil, HoldsList(parent, examples) || !slices.ContainsFunc(examples, func(content map[string]any) bool { return parent.Exists(content) })
}

// HoldsList reports whether a path leads to a list in one of the objects.
func HoldsList(path fieldpath.Path, objects []map[string]any) bool {
	for _, content := range objects {
		for _, value := range path.Find(content) {
			if _, ok := value.([]any); ok {
				return true
			}
		}
	}
	return false
}

// A Population is the objects of one kind that an entry is known to cover.
type Population struct {
	Kind    schema.GroupKind
	Objects []map[string]any
}

// Count adds an object to the population of its kind.
func Count(populations []Population, kind schema.GroupKind, content map[string]any) []Population {
	i := slices.IndexFunc(populations, func(p Population) bool { return p.Kind == kind })
	if i < 0 {
		i, populations = len(populations), append(populations, Population{Kind: kind})
	}
	populations[i].Objects = append(populations[i].Objects, content)
	return populations
}

// InSet returns the hazards of a path over a set of kinds, at most one for each check. Where objects are
// known, a list counts only if one of them has it, unless the set is just one kind and its schema has the list.
func InSet(path fieldpath.Path, set kinds.Set, known []Population) []Hazard {
	_, oneKind := set.Kind.Literal()
	byPresence := len(known) > 0 && (!oneKind || kinds.SchemaOf(known[0].Kind) == nil)
	if len(known) == 0 {
		known = possibleKinds(set, path)
	}
	var hazards []Hazard
	for _, population := range known {
		for _, found := range Of(path, population.Kind, population.Objects) {
			present := !byPresence || found.Check == check.BreaksSync || HoldsList(found.Field, population.Objects)
			if present && !slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Check == found.Check }) {
				hazards = append(hazards, found)
			}
		}
	}
	return hazards
}

// possibleKinds returns a set's built-in kinds, and a stand-in for custom ones unless the set is plainly meant for
// the former: by its group, by its one name, or by a pattern for kinds that have the path.
func possibleKinds(set kinds.Set, path fieldpath.Path) []Population {
	if kind, ok := set.Only(); ok {
		return []Population{{Kind: kind}}
	}
	var possible []Population
	havePath := false
	for _, kind := range set.Builtins() {
		havePath = havePath || kinds.SchemaOf(kind).ShapeAt(path) != kinds.Unknown
		possible = append(possible, Population{Kind: kind})
	}
	group, oneGroup := set.Group.Literal()
	name, oneKind := set.Kind.Literal()
	if oneGroup && kinds.IsBuiltinGroup(group) || oneKind && len(possible) > 0 || havePath && !set.Kind.IsAny() {
		return possible
	}
	return append([]Population{{Kind: schema.GroupKind{Group: "*", Kind: name}}}, possible...)
}
