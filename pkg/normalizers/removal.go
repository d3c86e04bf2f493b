package normalizers

import (
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A removal is one pointer, jq expression or manager, before it is ordered among the others.
type removal struct {
	rules []*rules.Rule
	scope match.Scope
	guard match.Guard
	// paths are the fields that it removes, as far as they are known.
	paths []fieldpath.Path

	pointer string // set if a pointer says it all
	jq      string // without the guard
	raw     bool   // jq is a user's own, and may fail
	manager string

	cleanups []cleanup
}

func (c *compiler) newRemoval(at target, paths ...fieldpath.Path) *removal {
	r := &removal{rules: []*rules.Rule{at.rule}, scope: at.scope, guard: at.guard, paths: paths}
	if c.forDefaults {
		r.scope = defaultsScope(at.scope)
		r.guard = slices.Concat(at.scope.GuardWithin(r.scope), at.guard)
	}
	return r
}

// expression returns the removal as jq for an entry of the given scope.
func (r *removal) expression(scope match.Scope) string {
	guard := r.guard
	if scope != r.scope {
		guard = slices.Concat(r.scope.GuardWithin(scope), guard)
	}
	if r.raw && len(guard) > 0 {
		return guard.Before("(" + r.jq + ")")
	}
	return guard.Before(r.jq)
}

// fuse joins removals that disturb each other. One del(...) finds all of its paths before it deletes any.
func fuse(group []*removal, forDefaults bool) *removal {
	fused := &removal{scope: group[0].scope}
	for _, r := range group {
		fused.scope = fused.scope.Union(r.scope)
	}
	if forDefaults {
		fused.scope = defaultsScope(fused.scope)
	}
	parts := make([]string, len(group))
	for i, r := range group {
		if parts[i] = "(" + r.expression(fused.scope) + ")"; r.raw {
			parts[i] += "?" // its failure must not cancel the others
		}
		fused.rules = append(fused.rules, r.rules...)
		fused.cleanups = append(fused.cleanups, r.cleanups...)
	}
	fused.jq = strings.Join(parts, ", ")
	return fused
}
