// Package jq writes text into jq programs, and checks programs as Argo CD will read them.
package jq

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/itchyny/gojq"
)

// Quote returns a jq string that holds exactly text.
func Quote(text string) string {
	quoted, _ := Literal(text) // a string always encodes
	return quoted
}

// Literal returns a jq expression for a JSON value.
func Literal(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	// "{{" can only stand in a string, and would open a template in a chart or an ApplicationSet.
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "{{", `\u007b\u007b`), nil
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Keys returns the expression that follows keys down through mappings: .a["b/c"].
func Keys(keys ...string) string {
	var out strings.Builder
	for i, key := range keys {
		switch {
		case identifier.MatchString(key):
			out.WriteString("." + key)
		case i == 0:
			out.WriteString(".[" + Quote(key) + "]")
		default:
			out.WriteString("[" + Quote(key) + "]")
		}
	}
	return out.String()
}

// And joins conditions that must all hold.
func And(conditions ...string) string { return strings.Join(conditions, " and ") }

// Or joins conditions of which one must hold.
func Or(conditions ...string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return "(" + strings.Join(conditions, " or ") + ")"
}

// Not negates a condition.
func Not(condition string) string { return "(" + condition + " | not)" }

// Check reports why Argo CD could not use a path expression. It must parse by itself, so that it cannot
// break out of the del(...) that Argo CD pastes it into, and compile there.
func Check(expression string) error {
	if _, err := gojq.Parse(expression); err != nil {
		return err
	}
	_, err := compileDeletion(expression)
	return err
}

func compileDeletion(expression string) (*gojq.Code, error) {
	query, err := gojq.Parse("del(" + expression + ")")
	if err != nil {
		return nil, fmt.Errorf("inside Argo CD's del(...): %w", err)
	}
	return gojq.Compile(query)
}
