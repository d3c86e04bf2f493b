package kinds

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/pattern"
)

// Core is how a rules file names the group whose real name is empty.
const Core = "core"

// A Set is the kinds that a group pattern and a kind pattern name together.
type Set struct{ Group, Kind pattern.Pattern }

// Sets reads a target's group and kind. Lists such as (Deployment|Job) are split, so that each built-in
// kind implies its own group.
func Sets(group, kind string) ([]Set, error) {
	groups, err := pattern.Name(group)
	if err != nil {
		return nil, fmt.Errorf("group: %w", err)
	}
	kinds, err := pattern.Name(kind)
	if err != nil {
		return nil, fmt.Errorf("kind: %w", err)
	}
	var sets []Set
	for _, kindPattern := range kinds.Alternatives() {
		for _, groupPattern := range groups.Alternatives() {
			name, _ := kindPattern.Literal()
			if implied, ok := Group(name); ok && group == "" {
				groupPattern = pattern.Literal(implied)
			} else if name, _ := groupPattern.Literal(); name == Core {
				groupPattern = pattern.Literal("")
			}
			sets = append(sets, Set{groupPattern, kindPattern})
		}
	}
	return sets, nil
}

// Has reports whether the kind is in the set.
func (s Set) Has(kind schema.GroupKind) bool {
	return s.Kind.Match(kind.Kind) && s.Group.Match(kind.Group)
}

// Only returns the set's kind, if it holds just one.
func (s Set) Only() (schema.GroupKind, bool) {
	group, oneGroup := s.Group.Literal()
	kind, oneKind := s.Kind.Literal()
	if !oneGroup || !oneKind {
		return schema.GroupKind{}, false
	}
	return schema.GroupKind{Group: group, Kind: kind}, true
}

// Builtins lists the built-in kinds in the set.
func (s Set) Builtins() []schema.GroupKind {
	var found []schema.GroupKind
	for _, name := range names {
		if kind := (schema.GroupKind{Group: builtins[name].group, Kind: name}); s.Has(kind) {
			found = append(found, kind)
		}
	}
	return found
}
