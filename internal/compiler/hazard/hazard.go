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

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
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

// IsCheck reports whether a check is about a sync under Respect.
func IsCheck(id string) bool {
	return slices.Contains([]string{check.FrozenList, check.FrozenObject, check.BreaksSync, check.RemovedItem}, id)
}

// Loss says what would happen, as the predicate of a sentence about the path.
func (h Hazard) Loss() string {
	const sync = "a sync under RespectIgnoreDifferences=true"
	switch h.Check {
	case check.BreaksSync:
		return "covers metadata.managedFields, so " + sync + " sends them back, and fails with server-side apply"
	case check.RemovedItem:
		return fmt.Sprintf("passes through the list %s, so once Git removes an item, %s restores a fragment of that item, and fails",
			h.Field, sync)
	}
	why := "has no merge key in the kind " + h.Kind
	if h.Kind == "" {
		why = "in a custom resource has no merge key"
	}
	return fmt.Sprintf("passes through the list %s, which %s, so %s keeps the whole live list and never applies Git's other changes to it",
		h.Field, why, sync)
}

// Severity is an error where driftrules itself would start the harm, by adding the path or Respect. A removed item
// stays a warning: it only fails a sync, and that sync says so.
func (h Hazard) Severity(startedByDriftrules bool) rules.Severity {
	if startedByDriftrules && h.Check != check.RemovedItem {
		return rules.Error
	}
	return rules.Warning
}

// OfReach returns the hazards of what a pointer or a jq expression names, at most one for each check.
func OfReach(reach fieldpath.Reach, set kube.KindSet, known []match.KindGroup) []Hazard {
	var hazards []Hazard
	for _, path := range reach.Paths {
		// Computed keys may well leave managedFields out.
		computed := slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys })
		for _, found := range InSet(path, set, known) {
			if found.Check != check.BreaksSync || !computed {
				hazards = withCheck(hazards, found)
			}
		}
	}
	return hazards
}

func withCheck(hazards []Hazard, found Hazard) []Hazard {
	if slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Check == found.Check }) {
		return hazards
	}
	return append(hazards, found)
}

var managedFields = fieldpath.Of("metadata", "managedFields")

// Of returns the hazards of a path in a kind. Examples of the kind, if any, tell lists from maps where
// neither the path nor a schema does.
func Of(path fieldpath.Path, kind schema.GroupKind, examples []*match.Object) []Hazard {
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
		case isList && (!merges || !kube.IsMergedStrategically(kind)):
			return append(hazards, Hazard{check.FrozenList, kind.Kind, path[:i]})
		case isList && key != "" && !last && hazards == nil:
			hazards = []Hazard{{check.RemovedItem, kind.Kind, path[:i]}}
		}
	}
	return hazards
}

// listAt reports whether a step is taken on a list, and returns the list's schema if it has one.
func listAt(parent fieldpath.Path, step fieldpath.Step, kind schema.GroupKind, examples []*match.Object) (*kube.Schema, bool) {
	taken, reached := kube.SchemaOf(kind).Walk(parent)
	if taken < len(parent) || len(parent) == 0 {
		return nil, false
	}
	if i := slices.IndexFunc(reached, func(s *kube.Schema) bool { return s.Shape() == kube.List }); i >= 0 {
		return reached[i], true
	}
	if reached[0].Shape() != kube.Unknown || parent.IsFlatMap(kind) || parent.Is("metadata") || parent.Is("spec") {
		return nil, false
	}
	if step.Kind == fieldpath.Index || step.Kind == fieldpath.Items {
		return nil, true
	}
	seen := slices.ContainsFunc(examples, func(o *match.Object) bool { return parent.Exists(o.Content) })
	return nil, !seen || HoldsList(parent, match.KindGroup{Objects: examples})
}

// HoldsList reports whether a path leads to a list in one of the objects.
func HoldsList(path fieldpath.Path, groups ...match.KindGroup) bool {
	for _, group := range groups {
		for _, object := range group.Objects {
			for _, value := range path.Find(object.Content) {
				if _, ok := value.([]any); ok {
					return true
				}
			}
		}
	}
	return false
}

// InSet returns the hazards of a path over a set of kinds, at most one for each check. Where objects are
// known, a list counts only if one of them has it, unless the set is just one kind and its schema has the list.
func InSet(path fieldpath.Path, set kube.KindSet, known []match.KindGroup) []Hazard {
	_, oneKind := set.Kind.Literal()
	byPresence := len(known) > 0 && (!oneKind || kube.SchemaOf(known[0].Kind) == nil)
	if len(known) == 0 {
		for _, alternative := range set.Alternatives() {
			known = append(known, possibleKinds(alternative, path)...)
		}
	}
	var hazards []Hazard
	for _, group := range known {
		for _, found := range Of(path, group.Kind, group.Objects) {
			if !byPresence || found.Check == check.BreaksSync || HoldsList(found.Field, group) {
				hazards = withCheck(hazards, found)
			}
		}
	}
	return hazards
}

// possibleKinds returns a set's built-in kinds, and a placeholder for custom ones unless the set is plainly meant for
// the former: by its group, by its one name, or by a pattern for kinds that have the path.
func possibleKinds(set kube.KindSet, path fieldpath.Path) []match.KindGroup {
	if kind, ok := set.Only(); ok {
		return []match.KindGroup{{Kind: kind}}
	}
	var possible []match.KindGroup
	havePath := false
	for _, kind := range set.Builtins() {
		havePath = havePath || kube.SchemaOf(kind).ShapeAt(path) != kube.Unknown
		possible = append(possible, match.KindGroup{Kind: kind})
	}
	group, oneGroup := set.Group.Literal()
	name, oneKind := set.Kind.Literal()
	if oneGroup && kube.IsBuiltinGroup(group) || oneKind && len(possible) > 0 || havePath && !set.Kind.IsAny() {
		return possible
	}
	return append([]match.KindGroup{{Kind: schema.GroupKind{Group: "*", Kind: name}}}, possible...)
}
