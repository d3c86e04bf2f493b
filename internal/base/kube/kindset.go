package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// CoreGroup is how a rules file names the group whose real name is empty.
const CoreGroup = "core"

// A KindSet is the kinds that a group pattern and a kind pattern name together.
type KindSet struct{ Group, Kind pattern.Pattern }

// KindSets reads a target's group and kind. Lists such as (Deployment|Job) are split, so that each built-in
// kind implies its own group.
func KindSets(group, kind string) ([]KindSet, error) {
	groups, err := pattern.Name(group)
	if err != nil {
		return nil, fmt.Errorf("group: %w", err)
	}
	kinds, err := pattern.Name(kind)
	if err != nil {
		return nil, fmt.Errorf("kind: %w", err)
	}
	sets := KindSet{groups, kinds}.Alternatives()
	for i, set := range sets {
		name, _ := set.Kind.Literal()
		if implied, ok := GroupOf(name); ok && group == "" {
			sets[i].Group = pattern.Literal(implied)
		} else if name, _ := set.Group.Literal(); name == CoreGroup {
			sets[i].Group = pattern.Literal("")
		}
	}
	return sets, nil
}

// Alternatives splits a set whose patterns list names into one set for each.
func (s KindSet) Alternatives() []KindSet {
	var sets []KindSet
	for _, kind := range s.Kind.Alternatives() {
		for _, group := range s.Group.Alternatives() {
			sets = append(sets, KindSet{group, kind})
		}
	}
	return sets
}

// Has reports whether the kind is in the set.
func (s KindSet) Has(kind schema.GroupKind) bool {
	return s.Kind.Match(kind.Kind) && s.Group.Match(kind.Group)
}

// Only returns the set's kind, if it holds just one.
func (s KindSet) Only() (schema.GroupKind, bool) {
	group, oneGroup := s.Group.Literal()
	kind, oneKind := s.Kind.Literal()
	if !oneGroup || !oneKind {
		return schema.GroupKind{}, false
	}
	return schema.GroupKind{Group: group, Kind: kind}, true
}

// Builtins lists the built-in kinds in the set.
func (s KindSet) Builtins() []schema.GroupKind {
	var found []schema.GroupKind
	for _, name := range kindNames {
		if kind := (schema.GroupKind{Group: builtins[name].group, Kind: name}); s.Has(kind) {
			found = append(found, kind)
		}
	}
	return found
}
