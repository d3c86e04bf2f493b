package normalizers

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// whileHolding returns the jq for a path where it holds a value.
func (c *compiler) whileHolding(rule *rules.Rule, path fieldpath.Path, value json.RawMessage) string {
	literal, err := jq.Literal(value)
	if err != nil {
		c.refuse(rule, check.InvalidRules, "the value of omitWhen or defaultsTo is not JSON")
	}
	return path.JQ() + " | select(. == " + literal + ")"
}

// addDefaulted adds a path of a rule with defaultsTo. An entry can only remove a field, so the value is removed from both sides.
func (c *compiler) addDefaulted(at target, path fieldpath.Path) {
	c.checkHiddenValue(at, path)
	if c.isDropped(at, path, at.rule.DefaultsTo) {
		c.add(at, path) // nothing is removed from the live object, so a sync restores nothing
		return
	}
	for _, found := range c.hazards(func() []hazard.Hazard { return []hazard.Hazard{hazard.OfValue(path)} }) {
		c.reportHazard(at.rule, path.String(), found)
	}
	c.addSafely(at, path)
}

// isDropped reports whether the API server stores a value at a path in none of a target's objects.
func (c *compiler) isDropped(at target, path fieldpath.Path, value json.RawMessage) bool {
	if len(at.kinds) == 0 {
		return c.finder.Schemas.Of(at.kind()).Drops(path, value)
	}
	return !slices.ContainsFunc(at.kinds, func(group match.KindGroup) bool { return !c.finder.Schemas.Of(group.Kind).Drops(path, value) })
}

// checkHiddenValue follows from Argo CD comparing only the fields that Git sets: once the value is removed from the desired
// object, another one in the live object is a field that Git does not set. A preset says so in its description.
func (c *compiler) checkHiddenValue(at target, path fieldpath.Path) {
	if at.rule.Preset != "" {
		return
	}
	for _, group := range at.kinds {
		for _, object := range group.Objects {
			for field, value := range path.Find(object.Content) {
				if kube.Holds(value, at.rule.DefaultsTo) && !c.isInListComparedWhole(group.Kind, field) {
					c.warn(at.rule, check.HiddenValue, fmt.Sprintf("%s of %s holds the value of defaultsTo in Git, so Argo CD "+
						"treats the field as not set, and does not show another value in the cluster", field, object),
						"leave that object out with except, use server-side diff (Argo CD 3.2 or later)")
					return
				}
			}
		}
	}
}

// isInListComparedWhole reports whether a field is inside a list in which Argo CD also compares what Git does not set.
func (c *compiler) isInListComparedWhole(kind schema.GroupKind, field fieldpath.Path) bool {
	at := c.finder.Schemas.Of(kind)
	for _, step := range field {
		_, merges := at.Merge()
		if step.IsIndex() && !merges && (kube.IsMergedStrategically(kind) || c.serverSide && at.IsAtomicList()) {
			return true
		}
		if step.IsIndex() {
			at = at.Elem()
		} else {
			at = at.Field(step.Key)
		}
	}
	return false
}
