package normalizers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/argoversion"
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
	// Newer releases let Git's value win, but not inside a list from which the value is removed elsewhere.
	isMended := c.version.Has(argoversion.RespectRestoresOtherFields) && !slices.ContainsFunc(path, fieldpath.Step.OnLists)
	if !isMended && (c.Respect || c.forDefaults) {
		c.reportHazard(at.rule, path.String(), hazard.OfValue(path))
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

// A heldField is a field of a desired object, by its exact path.
type heldField struct {
	object *match.Object
	path   fieldpath.Path
}

// holding returns the fields on a path in which Git holds a value.
func (t target) holding(path fieldpath.Path, value json.RawMessage) (fields []heldField) {
	for _, group := range t.kinds {
		for _, object := range group.Objects {
			for exact, held := range path.Find(object.Content) {
				if kube.Holds(held, value) {
					fields = append(fields, heldField{object, exact})
				}
			}
		}
	}
	return fields
}

// checkHiddenValue follows from Argo CD comparing only the fields that Git sets: once the value is removed from the desired
// object, another one in the live object is a field that Git does not set. A preset says so in its description.
func (c *compiler) checkHiddenValue(at target, path fieldpath.Path) {
	if at.rule.Preset != "" || at.rule.Allows(check.HiddenValue) || c.comparesDryRunWhole() {
		return
	}
	const effect = "Argo CD treats the field as not set, and does not show another value in the cluster"
	if !at.hasManifests && !c.isInListComparedWhole(at.kind(), nil, path) {
		c.report(at.rule, rules.Note, check.HiddenValue, "%s: wherever Git itself holds the value of defaultsTo, %s", path, effect)
	}
	for _, field := range at.holding(path, at.rule.DefaultsTo) {
		if !c.isInListComparedWhole(field.object.GroupKind, field.object.Content, field.path) {
			cause := fmt.Sprintf("%s of %s holds the value of defaultsTo in Git, so %s", field.path, field.object, effect)
			c.warn(at.rule, check.HiddenValue, cause, "leave that object out with except, use server-side diff (Argo CD 3.2 or later)")
			return
		}
	}
}

// isInListComparedWhole reports whether a path enters a list in which Argo CD also compares what Git does not set.
// Its client-side diff never does so in a custom resource.
func (c *compiler) isInListComparedWhole(kind schema.GroupKind, content map[string]any, path fieldpath.Path) bool {
	options, _ := kube.ValueAt(content, "metadata", "annotations", "argocd.argoproj.io/sync-options").(string)
	bySchema := c.ServerSideApply || c.ServerSideDiff || strings.Contains(options, "ServerSideApply=true")
	for i := range path {
		if taken, reached := c.finder.Schemas.Of(kind).Walk(path[:i]); taken == i && reached[0].Shape() == kube.List {
			if _, merges := reached[0].Merge(); !merges && (kube.IsMergedStrategically(kind) || bySchema && reached[0].IsAtomicList()) {
				return true
			}
		}
	}
	return false
}
