package ignoredifferences

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// existing holds the entries that Argo CD applies before the compiled ones, and checks the two together.
type existing struct {
	byScope     map[match.Scope][]stored.Entry
	removed     stored.RemovedItems
	diagnostics rules.Diagnostics
}

func newExisting(entries []stored.Entry) *existing {
	e := &existing{byScope: map[match.Scope][]stored.Entry{}}
	for _, entry := range entries {
		scope := stored.ScopeOf(entry)
		e.byScope[scope] = append(e.byScope[scope], entry)
	}
	for _, ignore := range stored.Split(entries...) {
		e.removed.Add(ignore)
	}
	return e
}

// missing returns what is left to add of a compiled entry, and whether anything is.
func (e *existing) missing(compiled normalizers.Entry) (stored.Entry, bool) {
	entry := Entry(compiled)
	scope := stored.ScopeOf(entry)
	if slices.ContainsFunc(e.byScope[scope], func(other stored.Entry) bool { return equality.Semantic.DeepEqual(entry, other) }) {
		return entry, false
	}
	if e.removed.Len() == 0 {
		return entry, true
	}
	keep := func(list stored.List, ignores []normalizers.Ignore) (kept []string) {
		for _, one := range ignores {
			// An item that is already removed must not be removed again: the next one has moved up.
			if ignore := (stored.Ignore{Scope: scope, List: list, Text: one.Text}); !e.removed.Has(ignore) {
				e.checkShift(ignore, one.Rules[0])
				kept = append(kept, one.Text)
			}
		}
		return kept
	}
	entry.JSONPointers, entry.JQPathExpressions = keep(stored.Pointers, compiled.Pointers), keep(stored.JQ, compiled.JQ)
	return entry, len(stored.Split(entry)) > 0
}

func (e *existing) checkShift(ignore stored.Ignore, rule *rules.Rule) {
	earlier, _, shifts := e.removed.Shifting(ignore)
	if !shifts || rule.Allows(check.ShiftedIndex) {
		return
	}
	cause := fmt.Sprintf("the entry %q removes a list item before this rule runs, so its index would name another item", earlier.Text)
	e.diagnostics = append(e.diagnostics, rules.Diagnostic{
		Position: rule.Position, Severity: rules.Error, Check: check.ShiftedIndex, Cause: cause,
		Message: cause + "; choose the item by content, as in [name=app], put both under rules, or add allow: [" + check.ShiftedIndex + "]",
	})
}
