package hazard

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// A Finder finds hazards, and remembers what it has learnt of the objects, since many rules ask the same of them.
// The zero value knows the built-in kinds.
type Finder struct {
	Schemas kube.Schemas

	seen map[**match.Object]*manifests
}

// InSet is [Finder.InSet] without custom schemas.
func InSet(path fieldpath.Path, set kube.KindSet, known []match.KindGroup) []Hazard {
	return new(Finder).InSet(path, set, known)
}

// Of returns the hazards of a path in a kind. Examples of the kind, if any, tell lists from maps where
// neither the path nor a schema does.
func Of(path fieldpath.Path, kind schema.GroupKind, examples []*match.Object) []Hazard {
	return with(nil, new(Finder).manifests(match.KindGroup{Kind: kind, Objects: examples}).hazards(path)...)
}

// OfReach returns the hazards of what a pointer or a jq expression names, at most one for each check.
func (f *Finder) OfReach(reach fieldpath.Reach, set kube.KindSet, known []match.KindGroup) []Hazard {
	var hazards []Hazard
	for _, path := range reach.Paths {
		// Computed keys may well leave out managedFields, and a merge key.
		computed := slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys })
		for _, found := range f.InSet(path, set, known) {
			if !computed || found.harm != sentManagedFields && found.harm != lostMergeKey {
				hazards = with(hazards, found)
			}
		}
	}
	return hazards
}

// InSet returns the hazards of a path over a set of kinds, at most one for each check. Where objects are known,
// a field counts only if one of them has it, unless the set is just one built-in kind.
func (f *Finder) InSet(path fieldpath.Path, set kube.KindSet, known []match.KindGroup) []Hazard {
	_, oneKind := set.Kind.Literal()
	byPresence := len(known) > 0 && (!oneKind || !kube.IsMergedStrategically(known[0].Kind))
	if len(known) == 0 {
		for _, alternative := range set.Alternatives() {
			known = append(known, f.possibleKinds(alternative, path)...)
		}
	}
	var hazards []Hazard
	for _, group := range known {
		m := f.manifests(group)
		for _, found := range m.hazards(path) {
			if !byPresence || found.harm == sentManagedFields || m.has(found) {
				hazards = with(hazards, found)
			}
		}
	}
	return hazards
}

// possibleKinds returns a set's built-in kinds, and a placeholder for custom ones unless the set is plainly meant for
// the former: by its group, by its one name, or by a pattern for kinds that have the path.
func (f *Finder) possibleKinds(set kube.KindSet, path fieldpath.Path) []match.KindGroup {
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

var managedFields = fieldpath.Of("metadata", "managedFields")

// orderMatters names the keyed lists whose items run, or are expanded, one after another.
var orderMatters = []string{"initContainers", "env", "variables"}

func (m *manifests) hazards(path fieldpath.Path) []Hazard {
	if path.Overlaps(managedFields) && (len(path) <= len(managedFields) || path[len(managedFields)].OnLists()) {
		return []Hazard{{sentManagedFields, m.Kind.Kind, managedFields}}
	}
	if path.HasPrefix("status") {
		return nil // not Git's to change
	}
	var hazards []Hazard
	for i, step := range path {
		taken, reached := m.schema.Walk(path[:i])
		if taken < i && kube.IsBuiltin(m.Kind) {
			break
		} else if taken < i {
			reached = []*kube.Schema{nil} // the cluster's CRD may be newer than the one at hand
		}
		add := func(h *harm, field fieldpath.Path) { hazards = append(hazards, Hazard{h, m.Kind.Kind, field}) }
		for _, parent := range reached {
			if h := harmInObject(parent, path[i:]); h == frozenType {
				add(h, path[:i])
			} else if h != nil {
				add(h, path[:i+1])
			} else if parent.IsSelector(step.Key) {
				add(keptSelector, path[:i])
			}
		}
		// The fields that a wildcard takes may be lists that merge in different ways.
		if step.IsWildcard() && i < len(path)-1 && reached[0].Shape() == kube.Object {
			for _, name := range reached[0].FieldNames() {
				if taken, _ := reached[0].Field(name).Walk(path[i+1:]); step.TakesKey(name) && taken == len(path)-i-1 {
					hazards = append(hazards, m.hazards(slices.Concat(path[:i], fieldpath.Of(name), path[i+1:]))...)
				}
			}
			break
		}
		if i == 0 || !step.OnLists() {
			continue
		}
		list, isList := m.listAt(path[:i], step, reached)
		if _, merges := list.Merge(); merges && kube.IsMergedStrategically(m.Kind) {
			for _, h := range m.harmsInList(path[:i], list, path[i:]) {
				add(h, path[:i])
			}
		} else if isList && !isEveryItem(path[i:]) {
			add(frozenList, path[:i])
			break
		}
	}
	return hazards
}

// isEveryItem reports whether the rest of a path takes every item whole, which is to ignore the list.
func isEveryItem(rest fieldpath.Path) bool { return len(rest) == 1 && rest[0].Kind == fieldpath.Every }

// harmInObject returns the harm of the first step of a path, if it is taken on an Object that Git may restructure.
func harmInObject(object *kube.Schema, path fieldpath.Path) *harm {
	// All fields together are the object itself.
	if object.Shape() != kube.Object || len(path) == 1 && path[0].IsWildcard() {
		return nil
	}
	for _, field := range object.Follow(path[0]) {
		switch taken, _ := field.Walk(path[1:]); {
		case path[0].IsWildcard() && taken < len(path)-1:
		case field.IsAlternative() && object.RetainsKeys():
			return frozenType
		case field.IsAlternative(), len(path) > 1 && field.IsInvalidWithOnly(path[1]):
			return removedField
		}
	}
	return nil
}

// harmsInList returns the harms of the rest of a path, whose first step is taken on a list that merges.
func (m *manifests) harmsInList(at fieldpath.Path, list *kube.Schema, rest fieldpath.Path) []*harm {
	key, _ := list.Merge()
	step, whole := rest[0], len(rest) == 1
	switch {
	case key == "" && whole && step.IsIndex():
		return []*harm{movedValue}
	case key == "":
		return nil
	case len(rest) == 2 && rest[1].TakesKey(key):
		return []*harm{lostMergeKey}
	}
	var harms []*harm
	if h := harmToItem(key, rest); h != nil {
		harms = append(harms, h)
	}
	if slices.Contains(orderMatters, at.Last().Key) && !isEveryItem(rest) && (len(m.Objects) == 0 || m.factsAt(at, key).hasSeveralItems) {
		harms = append(harms, frozenOrder)
	}
	if taken, reached := list.Walk(rest); !whole && taken == len(rest) && mayTakeNewItems(step) {
		if slices.ContainsFunc(reached, (*kube.Schema).IsNeeded) {
			harms = append(harms, addedItem)
		}
	}
	if len(m.Objects) == 0 && at.HasSuffix("ports") && (whole || step.Kind == fieldpath.Items || step.Index != 0) {
		harms = append(harms, sharedPort)
	}
	// To ignore the protocol of a port is to lose what tells it from its twin.
	for _, items := range m.factsAt(at, key).withDuplicateKeys {
		if h := harmToDuplicates(items, key, step, whole || len(rest) == 2 && rest[1].TakesKey("protocol")); h != nil {
			harms = append(harms, h)
		}
	}
	return harms
}

// harmToItem returns the harm that Git brings on by removing or moving an item of a keyed list.
func harmToItem(key string, rest fieldpath.Path) *harm {
	byOtherField := func(c fieldpath.Condition) bool { return c.Field[0] != key }
	switch {
	case len(rest) > 1:
		return removedItem
	case rest[0].IsIndex():
		return movedItem
	case slices.ContainsFunc(rest[0].Where, byOtherField):
		return oneSidedItem
	}
	return nil
}

// mayTakeNewItems reports whether a step reaches items that nobody has named yet.
func mayTakeNewItems(step fieldpath.Step) bool {
	_, _, literal := literalCondition(step)
	return step.Kind == fieldpath.Every || len(step.Where) > 0 && !literal
}

// harmToDuplicates follows from a patch merging each of its items into the first one that has the same key.
func harmToDuplicates(items []any, key string, step fieldpath.Step, whole bool) *harm {
	named := map[int]bool{}
	for taken := range step.Follow(items) {
		named[taken.Index] = true
	}
	var worst *harm
	firstWith := map[string]int{}
	for i, item := range items {
		value, _ := fieldpath.TextAt(item, key)
		first, repeated := firstWith[value]
		switch {
		case !repeated:
			firstWith[value] = i
		case whole && (named[first] || named[i]), named[i] && !named[first]:
			return overwrittenItem
		case named[i]:
			worst = mixedItems
		}
	}
	return worst
}

// listAt reports whether a step is taken on a list, and returns the list's schema if it has one.
func (m *manifests) listAt(parent fieldpath.Path, step fieldpath.Step, reached []*kube.Schema) (*kube.Schema, bool) {
	if i := slices.IndexFunc(reached, func(s *kube.Schema) bool { return s.Shape() == kube.List }); i >= 0 {
		return reached[i], true
	}
	if reached[0].Shape() != kube.Unknown || parent.IsFlatMap(m.Kind) || parent.Is("metadata") || parent.Is("spec") {
		return nil, false
	}
	if step.Kind == fieldpath.Index || step.Kind == fieldpath.Items {
		return nil, true
	}
	facts := m.factsAt(parent, "")
	return nil, facts.isList || !facts.exists
}
