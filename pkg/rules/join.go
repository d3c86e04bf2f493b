package rules

import (
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
)

// Join makes one file of several, in order and without duplicates. Two different onSync values are an error.
func Join(files ...*File) (*File, error) {
	joined := &File{}
	var sets []Set
	for _, file := range files {
		sets = append(sets, file.Set)
		joined.Defaults = append(joined.Defaults, file.Defaults...)
		joined.Applications = append(joined.Applications, file.Applications...)
		joined.Repository = joined.Repository.With(file.Repository)
		joined.Notes = append(joined.Notes, file.Notes...)
	}
	joined.Defaults = distinct(joined.Defaults)
	var err error
	if joined.Set, err = joined.With(sets...); err != nil {
		return nil, err
	}
	return joined, nil
}

// With returns s joined with other sets for the same Application, as [Join] does for files.
func (s Set) With(others ...Set) (Set, error) {
	s.Rules, s.Allow = slices.Clone(s.Rules), slices.Clone(s.Allow)
	for _, other := range others {
		if s.OnSync != "" && other.OnSync != "" && s.OnSync != other.OnSync {
			return Set{}, Diagnostics{{Position: other.Position, Severity: Error, Check: check.SyncConflict, Message: fmt.Sprintf(
				"onSync: %s contradicts onSync: %s at %s; an Application has only one, so remove or change either",
				other.OnSync, s.OnSync, s.Position)}}
		}
		if s.OnSync == "" && (other.OnSync != "" || other.Marks || s.Position == Position{}) {
			s.OnSync, s.Position = other.OnSync, other.Position
		}
		s.Marks = s.Marks || other.Marks
		s.Rules = append(s.Rules, other.Rules...)
		s.Allow = append(s.Allow, other.Allow...)
	}
	slices.Sort(s.Allow)
	s.Rules, s.Allow = distinct(s.Rules), slices.Compact(s.Allow)
	return s, nil
}

// distinct keeps the first of the rules that differ in their position alone.
func distinct(rules []Rule) []Rule {
	seen := map[string]bool{}
	return slices.DeleteFunc(rules, func(rule Rule) bool {
		rule.Position = Position{}
		content := fmt.Sprintf("%#v", rule)
		repeated := seen[content]
		seen[content] = true
		return repeated
	})
}
