package normalizers

import (
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/pkg/rules"
)

// addSafely adds a path in a form under which a sync loses nothing, as far as the manifests allow, and reports the rest.
func (c *compiler) addSafely(at target, path fieldpath.Path) {
	hazards := c.hazards(func() []hazard.Hazard { return c.finder.InSet(path, at.scope.Kinds(), at.kinds) }, path)
	// The hazards are those of the lists that Git has. Narrowing also deals with one that Git has just removed.
	narrow := c.Respect && at.hasManifests && len(at.kinds) > 0 && !at.rule.Allows(check.RemovedItem)
	for _, found := range hazards {
		if !found.Preventable || !at.hasManifests {
			c.reportHazard(at.rule, path.String(), found)
		} else if !at.rule.Allows(found.Check) {
			narrow = true
		}
	}
	if narrow {
		c.addNarrowed(at, path)
	} else {
		c.add(at, path)
	}
}

// maxByName is how many objects with the same narrowed paths get an entry each. An entry by name does not reach the objects
// that Git gains later, which is safer; but past this many, one entry for the kind keeps the output small.
const maxByName = 20

func (c *compiler) addNarrowed(at target, path fieldpath.Path) {
	narrowed := make([]*hazard.Narrowed, len(at.kinds))
	needless := len(at.kinds) > 0
	for i, group := range at.kinds {
		narrowed[i] = c.finder.Narrow(path, group)
		needless = needless && narrowed[i].Needless
	}
	if needless {
		c.add(at, path)
		return
	}
	for i, result := range narrowed {
		if result.Alike && len(result.Objects) > maxByName {
			for _, own := range result.Objects[0].Paths(path) {
				c.add(at.ofKind(i), own)
			}
			continue
		}
		for _, object := range result.Objects {
			byName := objectTarget(at.rule, object.Object, at.scope.Namespace != "" || c.index.CountByName(object.Object) > 1)
			for _, own := range object.Paths(path) {
				if object.Name != "" {
					c.add(byName, own)
				}
			}
		}
	}
}

// hazards returns those that matter. A default reaches every Application, some of which may have Respect.
func (c *compiler) hazards(find func() []hazard.Hazard, paths ...fieldpath.Path) []hazard.Hazard {
	entersList := func(path fieldpath.Path) bool { return slices.ContainsFunc(path, fieldpath.Step.OnLists) }
	if !c.Respect && !c.forDefaults && !slices.ContainsFunc(paths, entersList) {
		return nil
	}
	return slices.DeleteFunc(find(), func(h hazard.Hazard) bool {
		return !c.Respect && !h.BreaksDiff() && (!c.forDefaults || h.Check != check.FrozenList && h.Check != check.FrozenType)
	})
}

func (c *compiler) reportHazard(rule *rules.Rule, subject string, found hazard.Hazard) {
	waysOut := found.WayOut
	switch {
	case found.Preventable:
		waysOut = c.howToGiveManifests() + " so that the path covers only what Git has (not for raw jq)"
	case found.Check == check.FrozenList && found.Kind == "":
		waysOut = "name the kind, " + waysOut + ", leave the field out with omit: true"
	case found.Check == check.FrozenList:
		waysOut += ", leave the field out with omit: true"
	}
	if !found.BreaksDiff() {
		waysOut += ", " + hazard.WithoutRespect
	}
	if !rule.Allows(found.Check) {
		c.addDiagnostic(rule, rules.Diagnostic{
			Severity: found.Severity(c.Respect), Check: found.Check, Cause: "the rule " + found.Loss(),
			Message: fmt.Sprintf("%s: it %s; %s, or add allow: [%s]", subject, found.Loss(), waysOut, found.Check),
		})
	}
}

// checkFrozenObject reports whether to go on with a rule. In Flux the root pointer, and the switch that a
// preset writes as one, still let upgrades through; under Respect nothing would.
func (c *compiler) checkFrozenObject(at target) bool {
	rule := at.rule
	if !c.Respect || rule.All || !slices.Contains(rule.Paths, "") || rule.Allows(check.FrozenObject) {
		return true
	}
	const loss = " create-only under RespectIgnoreDifferences=true: " +
		"no change in Git would be applied again, where Flux still applies upgrades"
	switch {
	case rule.Preset == "":
		c.unlessAllowed(rule, rules.Error, check.FrozenObject, `the root pointer "" makes an object`+loss,
			"name the fields, write all: true if you mean it, "+hazard.WithoutRespect)
	case at.hasManifests:
		c.unlessAllowed(rule, rules.Error, check.FrozenObject, "driftDetection: disabled makes "+at.kinds[0].Objects[0].String()+loss,
			"remove the switch and name the fields, write a rule with all: true if you mean it, "+hazard.WithoutRespect)
	default:
		// Whether any object carries the switch is unknown, so the rest of the preset may go ahead.
		c.warn(rule, check.FrozenObject, "driftDetection: disabled is left without effect, since it would make an object"+loss,
			c.howToGiveManifests()+", "+hazard.WithoutRespect)
	}
	return false
}
