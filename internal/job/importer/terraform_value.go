package importer

import (
	"iter"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A module reads the values that its text alone settles: literals, and locals that hold them. It evaluates
// nothing, since a variable's default may not be its value.
type module struct {
	locals map[string]hcl.Expression
	limits settings.Limits
}

// maxHops bounds a chain of locals, which may be a cycle.
const maxHops = 16

// resolve returns the expression that a reference to a local stands for.
func (m module) resolve(expression hcl.Expression) hcl.Expression {
	for range maxHops {
		if json.IsJSONExpression(expression) {
			expression = fromJSON(expression)
		}
		switch e := expression.(type) {
		case *hclsyntax.ParenthesesExpr:
			expression = e.Expression
		case *hclsyntax.TemplateWrapExpr:
			expression = e.Wrapped
		case *hclsyntax.ScopeTraversalExpr:
			steps := stepsOf(e.Traversal)
			if len(steps) != 2 || steps[0].name != "local" || m.locals[steps[1].name] == nil {
				return e
			}
			expression = m.locals[steps[1].name]
		default:
			return expression
		}
	}
	return nil
}

// fromJSON returns the template that a JSON string holds, and any other value as it is.
func fromJSON(expression hcl.Expression) hcl.Expression {
	text, ok := literal(expression)
	if !ok || strings.Count(text, "(")+strings.Count(text, "[")+strings.Count(text, "{") > maxHops {
		return expression
	}
	template, faults := hclsyntax.ParseTemplate([]byte(text), expression.Range().Filename, expression.StartRange().Start)
	if faults.HasErrors() {
		return expression
	}
	return template
}

func literal(expression hcl.Expression) (string, bool) {
	if _, plain := expression.(*hclsyntax.LiteralValueExpr); !plain && !json.IsJSONExpression(expression) {
		return "", false
	}
	value, _ := expression.Value(nil)
	if value.Type() != cty.String || value.IsNull() || !value.IsKnown() {
		return "", false
	}
	return value.AsString(), true
}

// parts returns the known text of a string, split wherever something is computed. One part is the whole string.
func (m module) parts(expression hcl.Expression) []string {
	pieces := []hclsyntax.Expression{nil}
	if template, ok := m.resolve(expression).(*hclsyntax.TemplateExpr); ok {
		pieces = template.Parts
	}
	parts := []string{""}
	for _, piece := range pieces {
		if text, ok := m.plainText(piece); ok {
			parts[len(parts)-1] += text
		} else if len(parts) == 1 || parts[len(parts)-1] != "" {
			parts = append(parts, "")
		}
	}
	return parts
}

// plainText reads a string with nothing interpolated, so that locals cannot multiply each other.
func (m module) plainText(expression hcl.Expression) (string, bool) {
	expression = m.resolve(expression)
	if template, ok := expression.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		expression = template.Parts[0]
	}
	return literal(expression)
}

// text returns a string that is wholly known.
func (m module) text(expression hcl.Expression) (string, bool) {
	parts := m.parts(expression)
	return parts[0], len(parts) == 1
}

// strings yields the known strings in a list attribute, and notes what is computed.
func (m module) strings(body hcl.Body, name string, notes *noteList) iter.Seq2[string, rules.Position] {
	return func(yield func(string, rules.Position) bool) {
		for _, item := range m.items(attribute(body, name)) {
			text, known := m.text(item)
			if !known {
				notes.add(hclPosition(item.Range()), check.Dropped, "this part of %s is computed; add what it holds by hand", name)
			} else if !yield(text, hclPosition(item.Range())) {
				return
			}
		}
	}
}

// items returns the items of a list, or of the lists that concat joins. What is no plain list stands for itself.
func (m module) items(expression hcl.Expression) []hcl.Expression {
	if expression == nil {
		return nil
	}
	lists := []hcl.Expression{expression}
	if call, ok := m.resolve(expression).(*hclsyntax.FunctionCallExpr); ok && call.Name == "concat" && !call.ExpandFinal {
		lists = nil
		for _, argument := range call.Args {
			lists = append(lists, argument)
		}
	}
	var items []hcl.Expression
	for _, list := range lists {
		found := []hcl.Expression{list}
		if resolved := m.resolve(list); resolved != nil {
			if listed, faults := hcl.ExprList(resolved); !faults.HasErrors() {
				found = listed
			}
		}
		items = append(items, found...)
	}
	return items
}

// field returns the value of a key in an object, or nil. It reports whether the object is written out.
func (m module) field(object hcl.Expression, name string) (hcl.Expression, bool) {
	if object = m.resolve(object); object == nil {
		return nil, false
	}
	pairs, faults := hcl.ExprMap(object)
	for _, pair := range pairs {
		key := pair.Key
		if wrapped, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
			key = wrapped.Wrapped
		}
		if text, _ := m.text(key); text == name || hcl.ExprAsKeyword(pair.Key) == name {
			return pair.Value, true
		}
	}
	return nil, !faults.HasErrors()
}
