package normalizers

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// addDiagnostic reports a diagnostic at a rule, and names the rule in it.
func (c *compiler) addDiagnostic(rule *rules.Rule, d rules.Diagnostic) {
	switch d.Position = rule.Position; {
	case rule.Preset != "":
		d.Message = "preset " + rule.Preset + ": " + d.Message
	case rule.Name != "":
		d.Message = "rule " + strconv.Quote(rule.Name) + ": " + d.Message
	}
	if last := len(c.diagnostics) - 1; last < 0 || c.diagnostics[last] != d {
		c.diagnostics = append(c.diagnostics, d)
	}
}

func (c *compiler) report(rule *rules.Rule, severity rules.Severity, id, format string, args ...any) {
	c.addDiagnostic(rule, rules.Diagnostic{Severity: severity, Check: id, Message: fmt.Sprintf(format, args...)})
}

func (c *compiler) refuse(rule *rules.Rule, id, format string, args ...any) {
	c.report(rule, rules.Error, id, format, args...)
}

// unlessAllowed reports a check that the rule may allow, which is the last of the ways out.
func (c *compiler) unlessAllowed(rule *rules.Rule, severity rules.Severity, id, cause, waysOut string) {
	if !rule.Allows(id) {
		message := fmt.Sprintf("%s; %s, or add allow: [%s]", cause, waysOut, id)
		c.addDiagnostic(rule, rules.Diagnostic{Severity: severity, Check: id, Message: message, Cause: cause})
	}
}

func (c *compiler) warn(rule *rules.Rule, id, cause, waysOut string) {
	c.unlessAllowed(rule, rules.Warning, id, cause, waysOut)
}

// checkNumbers warns where Argo CD's jq, which reads numbers as float64, would round one.
func (c *compiler) checkNumbers() {
	if c.index == nil {
		return
	}
	large := slices.DeleteFunc(slices.Clone(c.index.Objects()), func(o *match.Object) bool { return !holdsInexactInteger(o.Content) })
	for _, r := range c.removals {
		if r.manager != "" || r.pointer != "" && len(r.cleanups) == 0 {
			continue
		}
		if i := slices.IndexFunc(large, func(object *match.Object) bool { return r.scope.Has(object.Key) }); i >= 0 {
			const cause = " holds an integer above 2^53, and Argo CD's jq, which this rule needs, rounds it: " +
				"small changes to it go unseen, and a sync under RespectIgnoreDifferences=true may apply the rounded value"
			c.warn(r.rules[0], check.RoundedNumber, large[i].String()+cause, "use literal paths, leave the object out")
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
