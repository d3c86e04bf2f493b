package importer

import (
	"encoding/json"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// addExpression adds jq as a path where it is exactly one, since the compiler can make a path safe.
func addExpression(rule *importedRule, at rules.Position, expression string) {
	if gitops.IsMasked(expression) {
		rule.notes.add(at, check.Dropped, "a template computes this jq expression")
		return
	}
	dead := rule.whyDead(at, stored.JQ, expression)
	if dead != nil && dead.Fixable {
		rule.notes.revive(at, dead.Cause, dead.Replacement)
		dead, expression = nil, dead.Replacement
	}
	path, isPath := exactPath(expression, rule.kind())
	if dead != nil {
		if meant, ok := meantPath(rule, expression, path); ok {
			rule.notes.revive(at, dead.Cause, meant.String())
			rule.addPath(at, meant.String())
			return
		}
		rule.notes.add(at, check.Dead, "%s has no effect: %s", expression, dead.Cause)
	}
	if !isPath {
		if rule.notePlaceholder(at, expression); dead != nil || !addDefaulted(rule, at, expression) {
			rule.addJQ(at, expression)
		}
		return
	}
	if _, rest, _ := strings.Cut(expression, "[]"); strings.Count(rest, "[]") > strings.Count(rest, "[]?") {
		rule.notes.add(at, check.Broader, "the expression ignored nothing in an object where one item lacked the inner list; "+
			"the path covers the other items there")
	}
	rule.addPath(at, path.String())
}

// addDefaulted adds jq that names a field only while it holds one plain value as defaultsTo, and reports whether it is such.
func addDefaulted(rule *importedRule, at rules.Position, expression string) bool {
	field, value, ok := diagnose.WhileEqual(expression)
	path, isPath := exactPath(field, rule.kind())
	if !ok || !isPath || path.Last().Kind != fieldpath.Key || value[0] == '{' || value[0] == '[' {
		return false
	}
	if rule.expressions == nil {
		rule.expressions = map[rules.Position]string{}
	}
	rule.expressions[at] = expression
	rule.parts = append(rule.parts, rules.Rule{Position: at, Paths: []string{path.String()}, DefaultsTo: value})
	return true
}

// meantPath reads a dead expression that has stars in a key, or is in the syntax of a rules file's paths.
func meantPath(rule *importedRule, expression string, exact fieldpath.Path) (fieldpath.Path, bool) {
	if exact != nil {
		return rule.wildcards(exact)
	}
	path, err := fieldpath.Parse(strings.TrimSpace(expression), rule.kind())
	return path, err == nil && len(path) > 0
}

// pathSyntax is keys, indexes, iterations and tests for equality, joined by pipes. It leaves out commas and
// filters by type, which fieldpath.FromJQ only approximates.
var pathSyntax = regexp.MustCompile(`^(?:[\s.?|\[\]0-9()]|\.\w+|"[^"\\]*"|select\(|==)+$`)

// exactPath returns the path that names the same fields as an expression, if there is one.
func exactPath(expression string, kind schema.GroupKind) (fieldpath.Path, bool) {
	if !pathSyntax.MatchString(expression) || len(knownParts(expression)) > 1 {
		return nil, false
	}
	reach, err := fieldpath.FromJQ(expression)
	if err != nil || reach.Conditional || reach.Partial || len(reach.Paths) != 1 || len(reach.Paths[0]) == 0 {
		return nil, false
	}
	path := reach.Paths[0]
	for i, step := range path {
		if step.Kind != fieldpath.Items {
			continue
		}
		// A path chooses only among a list's items, and compares numbers as text.
		value, _ := step.Where[0].Values[0].Literal()
		if kube.SchemaOf(kind).ShapeAt(path[:i]) != kube.List || json.Valid([]byte(value)) {
			return nil, false
		}
	}
	if _, err := fieldpath.Parse(path.String(), kind); err != nil {
		return nil, false
	}
	return path, true
}
