package normalizers

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/driftrules/driftrules/internal/check"
	"github.com/driftrules/driftrules/internal/hazard"
	"github.com/driftrules/driftrules/internal/selection"
	"github.com/driftrules/driftrules/pkg/rules"
)

// report says a thing once, however many objects it holds for.
func (c *compiler) report(rule *rules.Rule, severity rules.Severity, id, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	switch {
	case rule.Preset != "":
		message = "preset " + rule.Preset + ": " + message
	case rule.Name != "":
		message = "rule " + strconv.Quote(rule.Name) + ": " + message
	}
	diagnostic := rules.Diagnostic{Position: rule.Position, Severity: severity, Check: id, Message: message}
	if !c.reported[diagnostic] {
		c.reported[diagnostic] = true
		c.diagnostics = append(c.diagnostics, diagnostic)
	}
}

func (c *compiler) refuse(rule *rules.Rule, id, format string, args ...any) {
	c.report(rule, rules.Error, id, format, args...)
}

// unlessAllowed reports a check that the rule may allow, which is the last of the ways out.
func (c *compiler) unlessAllowed(rule *rules.Rule, severity rules.Severity, id, message string) {
	if !rule.Allows(id) {
		c.report(rule, severity, id, "%s, or add allow: [%s]", message, id)
	}
}

func (c *compiler) warn(rule *rules.Rule, id, message string) {
	c.unlessAllowed(rule, rules.Warning, id, message)
}

// hazards returns those that matter. A default reaches every Application, some of which may have Respect.
func (c *compiler) hazards(find func() []hazard.Hazard) []hazard.Hazard {
	switch {
	case c.respect:
		return find()
	case c.forDefaults:
		return slices.DeleteFunc(find(), func(h hazard.Hazard) bool { return h.Check != check.FrozenList })
	}
	return nil
}

const withoutRespect = "use onSync: overwrite (no Respect)"

func (c *compiler) reportHazard(rule *rules.Rule, subject string, found hazard.Hazard) {
	var waysOut string
	switch found.Check {
	case check.FrozenList:
		waysOut = "write the value in Git, leave the field out with omit: true, " + withoutRespect
		if found.Kind == "" {
			waysOut = "name the kind, " + waysOut
		}
	case check.RemovedItem:
		waysOut = c.howToGiveManifests() + ", which limits a path (not raw jq) to the items that Git has, " + withoutRespect
	case check.BreaksSync:
		waysOut = "name narrower fields, since Argo CD does not compare managedFields anyway, " + withoutRespect
	}
	severity := rules.Warning
	if c.respect && found.IsFatal() {
		severity = rules.Error
	}
	c.unlessAllowed(rule, severity, found.Check, fmt.Sprintf("%s: %s; %s", subject, found.Loss(), waysOut))
}

// checkFrozenObject reports whether to go on with a rule. In Flux the root pointer, and the switch that a
// preset writes as one, still let upgrades through; under Respect nothing would.
func (c *compiler) checkFrozenObject(at site) bool {
	rule := at.rule
	if !c.respect || rule.All || !slices.Contains(rule.Paths, "") || rule.Allows(check.FrozenObject) {
		return true
	}
	const loss = " create-only under RespectIgnoreDifferences=true: no change in Git would be applied again, where Flux still applies upgrades; "
	switch {
	case rule.Preset == "":
		c.unlessAllowed(rule, rules.Error, check.FrozenObject, `the root pointer "" makes an object`+loss+"name the fields, write all: true if you mean it, "+withoutRespect)
	case at.seen:
		c.unlessAllowed(rule, rules.Error, check.FrozenObject, "driftDetection: disabled makes "+at.kinds[0].objects[0].String()+loss+
			"remove the switch and name the fields, write a rule with all: true if you mean it, "+withoutRespect)
	default:
		// Whether any object carries the switch is unknown, so the rest of the preset may go ahead.
		c.warn(rule, check.FrozenObject, "driftDetection: disabled is left without effect, since it would make an object"+loss+c.howToGiveManifests()+", "+withoutRespect)
	}
	return false
}

// checkNumbers warns where Argo CD's jq, which reads numbers as float64, would round one.
func (c *compiler) checkNumbers() {
	if c.index == nil {
		return
	}
	large := slices.DeleteFunc(slices.Clone(c.index.Objects()), func(object *selection.Object) bool { return !holdsInexactInteger(object.Content) })
	for _, r := range c.removals {
		if r.manager != "" || r.pointer != "" && len(r.tidy) == 0 {
			continue
		}
		if i := slices.IndexFunc(large, func(object *selection.Object) bool { return r.scope.Has(object.Key) }); i >= 0 {
			c.warn(r.rules[0], check.RoundedNumber, large[i].String()+" holds an integer above 2^53, and Argo CD's jq, which this rule needs, rounds it: "+
				"small changes to it go unseen, and a sync under RespectIgnoreDifferences=true may apply the rounded value; use literal paths, leave the object out")
		}
	}
}

func holdsInexactInteger(value any) bool {
	switch value := value.(type) {
	case int64:
		return value > 1<<53 || value < -1<<53
	case []any:
		return slices.ContainsFunc(value, holdsInexactInteger)
	case map[string]any:
		for _, child := range value {
			if holdsInexactInteger(child) {
				return true
			}
		}
	}
	return false
}
