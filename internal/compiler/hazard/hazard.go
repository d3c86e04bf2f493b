// Package hazard finds what a sync under RespectIgnoreDifferences=true loses or breaks.
//
// Such a sync strips the ignored fields from both objects, computes the patch that restores them on the live one, and
// applies that patch to the desired one. The patch carries more than those fields: all of a list that does not merge by
// key, the order of a list that does ($setElementOrder), the type of a volume or a strategy ($retainKeys), and the items
// and objects that hold the fields, even where Git has removed them.
package hazard

import (
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Hazard is harm that ignoring a path does in a sync.
type Hazard struct {
	*harm
	// Kind is empty where any custom resource is meant.
	Kind string
	// Field is the list or the field on the path that causes the harm.
	Field fieldpath.Path
}

// A harm is one way in which the patch goes wrong.
type harm struct {
	Check string
	// Preventable says that the manifests settle it: Narrow prevents it, or they show that it does not arise.
	Preventable bool
	// WayOut says what else to do about the path, in a form that suits a rule and a hand-written entry alike.
	WayOut string

	// refused is set where data is lost without a failure, or where every sync fails.
	refused bool
	// loss takes the field, and then the kind.
	loss string
}

const aSync = "a sync under RespectIgnoreDifferences=true"

// WithoutRespect is the way out of every hazard.
const WithoutRespect = "set onSync: overwrite to sync without that option"

var (
	frozenList = &harm{
		Check: check.FrozenList, refused: true, WayOut: "write the value in Git",
		loss: "passes through the list %s, which has no merge key in %s, so " + aSync +
			" keeps the whole live list and never applies Git's other changes to it",
	}
	frozenType = &harm{
		Check: check.FrozenType, refused: true, Preventable: true, WayOut: "write the value in Git",
		loss: "names a field that only one type of %s has, so once Git chooses another type, " + aSync +
			" keeps the live type, or fails",
	}
	frozenValue = &harm{
		Check: check.FrozenValue, refused: true, WayOut: "write the value in Git, use omitWhen for a value that the cluster drops",
		loss: "ignores %s while the cluster holds the given value, so " + aSync +
			" never applies a change in Git to another value",
	}
	keptSelector = &harm{
		Check: check.FrozenType, WayOut: "name the whole of that field",
		loss: "names the type of %s, so once Git chooses another type, " + aSync + " drops the fields that go with it, or fails",
	}
	frozenOrder = &harm{
		Check: check.FrozenOrder, WayOut: "sync once without that option whenever Git changes the order",
		loss: "passes through the list %s, whose order matters, and " + aSync + " keeps the live order when Git changes it",
	}
	sentManagedFields = &harm{
		Check: check.BreaksSync, refused: true, WayOut: "name narrower fields, since Argo CD does not compare managedFields anyway",
		loss: "covers %s, so " + aSync + " sends them back, and fails with server-side apply",
	}
	lostMergeKey = &harm{
		Check: check.BreaksSync, refused: true, WayOut: "name the whole list, or the items' other fields",
		loss: "covers the field by which the items of %s are merged, so Argo CD cannot match them, and can neither compare nor sync",
	}
	removedItem = &harm{
		Check: check.RemovedItem, Preventable: true, WayOut: "let driftrules compile limit the path to Git's items",
		loss: "passes through the list %s, so once Git removes or moves an item, " + aSync + " keeps or drops part of that item, or fails",
	}
	removedField = &harm{
		Check: check.RemovedItem, Preventable: true, WayOut: "let driftrules compile limit the path to what Git has",
		loss: "reaches %s, so once Git removes that field or chooses an alternative to it, " + aSync + " brings back part of it, or fails",
	}
	addedItem = &harm{
		Check: check.AddedItem, WayOut: "name the items that exist",
		loss: "covers a required field in the items of %s, so when Git adds an item, " + aSync + " sends it without that field, and fails",
	}
	movedItem = &harm{
		Check: check.ShiftedIndex, refused: true, Preventable: true, WayOut: "choose the item by its merge key, as in [name=app]",
		loss: "names a whole item of %s by its index, so once Git inserts or moves an item, " + aSync +
			" deletes the one now at that index",
	}
	movedValue = &harm{
		Check: check.ShiftedIndex, WayOut: "name the whole list",
		loss: movedItem.loss,
	}
	oneSidedItem = &harm{
		Check: check.OneSidedCondition, Preventable: true, WayOut: "choose the item by its merge key",
		loss: "chooses a whole item of %s by another field than its merge key, so where only Git's item matches, " + aSync + " deletes it",
	}
	overwrittenItem = &harm{
		Check: check.DuplicateKey, refused: true, WayOut: "name the list itself",
		loss: "names one of several items of %s that have the same merge key, so " + aSync + " mixes up their values, or fails",
	}
	// mixedItems is the same where the rule names the field in all of those items, so that only ignored values suffer.
	mixedItems = &harm{
		Check: check.DuplicateKey, WayOut: overwrittenItem.WayOut,
		loss: "names several items of %s that have the same merge key, so " + aSync + " writes the values of all into the first of them",
	}
	sharedPort = &harm{
		Check: check.DuplicateKey, Preventable: true, WayOut: overwrittenItem.WayOut,
		loss: "names some items of %s, so if one port is listed for both TCP and UDP, " + aSync + " mixes up the two",
	}
)

// Checks are the ids of the checks that are only about a sync under Respect.
var Checks = []string{
	check.FrozenList, check.FrozenType, check.FrozenValue, check.FrozenOrder, check.FrozenObject, check.BreaksSync,
	check.RemovedItem, check.AddedItem, check.DuplicateKey,
}

// OfValue returns the hazard of ignoring a path only while it holds some value: the patch puts that value back.
func OfValue(path fieldpath.Path) Hazard { return Hazard{harm: frozenValue, Field: path} }

// Loss says what would happen, as the predicate of a sentence about the path.
func (h Hazard) Loss() string {
	switch {
	case h.harm != frozenList:
		return fmt.Sprintf(h.loss, h.Field)
	case h.Kind == "":
		return fmt.Sprintf(h.loss, h.Field, "a custom resource")
	}
	return fmt.Sprintf(h.loss, h.Field, "the kind "+h.Kind)
}

// BreaksDiff reports whether the harm needs no Respect, since the comparison itself fails.
func (h Hazard) BreaksDiff() bool { return h.harm == lostMergeKey }

// Severity is an error for the worst harms, where driftrules itself would start them by adding the path or Respect.
func (h Hazard) Severity(startedByDriftrules bool) rules.Severity {
	if startedByDriftrules && h.refused {
		return rules.Error
	}
	return rules.Warning
}

// with adds hazards to a list that has at most one for each check. A refused one displaces another.
func with(hazards []Hazard, more ...Hazard) []Hazard {
	for _, found := range more {
		if i := slices.IndexFunc(hazards, func(h Hazard) bool { return h.Check == found.Check }); i < 0 {
			hazards = append(hazards, found)
		} else if found.refused && !hazards[i].refused {
			hazards[i] = found
		}
	}
	return hazards
}
