package ignoredifferences

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// PreparedDefaults are a file's defaults, with the work on them that is the same for every Application done only once.
// They are safe for concurrent use.
type PreparedDefaults struct{ summary func() *defaultsSummary }

// PrepareDefaults is for callers that compile many Applications. The rules must not change afterwards.
func PrepareDefaults(defaults []rules.Rule) *PreparedDefaults {
	return &PreparedDefaults{sync.OnceValue(func() *defaultsSummary { return summarize(defaults) })}
}

type defaultsSummary struct {
	// ignores are what argocd-cm gets, and general is what compiling for argocd-cm reports.
	ignores sets.Set[stored.Ignore]
	general sets.Set[rules.Diagnostic]
	all     []rules.Rule
	// dependent holds the results of dependentOn, by their situation.
	dependent sync.Map
	// selections are filed under their kind and name, each of which is empty unless literal.
	selections map[kindAndName][]selection
}

type kindAndName struct{ kind, name string }

type selection struct {
	match.Selection
	rule int // its index in all
}

// A situation is the part of an Application's options that many Applications share.
type situation struct {
	respect, serverSideApply, serverSideDiff, includeMutationWebhook bool
	version                                                          string
}

func summarize(defaults []rules.Rule) *defaultsSummary {
	all := compileDefaults(defaults, normalizers.Options{})
	s := &defaultsSummary{
		ignores: sets.New(stored.Split(entriesOf(all.Entries)...)...), general: sets.New(all.Diagnostics...),
		all: defaults, selections: map[kindAndName][]selection{},
	}
	for i, rule := range defaults {
		selections, _ := match.Selections(&rule) // compiling for argocd-cm reports a fault
		for _, one := range selections {
			kind, _ := one.Kinds.Kind.Literal()
			key := kindAndName{kind, one.Scope().Name}
			s.selections[key] = append(s.selections[key], selection{one, i})
		}
	}
	return s
}

// dependentOn returns the indexes of the rules on which an Application's options or entries can have a bad effect.
func (s *defaultsSummary) dependentOn(o normalizers.Options) sets.Set[int] {
	o.Objects, o.CRDs = nil, nil // they only rule hazards out
	key := situation{o.Respect, o.ServerSideApply, o.ServerSideDiff, o.IncludeMutationWebhook, o.Version}
	find, _ := s.dependent.LoadOrStore(key, sync.OnceValue(func() sets.Set[int] {
		found := sets.New[int]()
		for i := range s.all {
			alone := compileDefaults(s.all[i:i+1], o)
			if !s.general.HasAll(alone.Diagnostics...) || slices.ContainsFunc(stored.Split(entriesOf(alone.Entries)...), countsItems) {
				found.Insert(i)
			}
		}
		return found
	}))
	return find.(func() sets.Set[int])()
}

// compileDefaults returns a refusal as a result without entries.
func compileDefaults(defaults []rules.Rule, options normalizers.Options) *normalizers.Result {
	compiled, err := normalizers.CompileDefaults(defaults, options)
	if found, refused := errors.AsType[rules.Diagnostics](err); refused {
		return &normalizers.Result{Diagnostics: found}
	}
	return compiled
}

func countsItems(ignore stored.Ignore) bool {
	hasIndex := func(path fieldpath.Path) bool { return slices.ContainsFunc(path, fieldpath.Step.IsIndex) }
	return slices.ContainsFunc(ignore.Reach().Paths, hasIndex)
}

// reach reports whether a default selects one of an Application's objects, or may do so if they are unknown.
func (s *defaultsSummary) reach(app Application, objects func() *match.Index) bool {
	if app.Objects == nil || len(s.selections) == 0 {
		return len(s.selections) > 0
	}
	for one := range s.near(objects()) {
		if len(objects().Select(one.Selection)) > 0 {
			return true
		}
	}
	return false
}

// near yields the selections that may take one of the objects, going by kind and name.
func (s *defaultsSummary) near(objects *match.Index) iter.Seq[selection] {
	keys := sets.New(kindAndName{})
	for _, o := range objects.Objects() {
		keys.Insert(kindAndName{o.Kind, o.Name}, kindAndName{o.Kind, ""}, kindAndName{"", o.Name})
	}
	return func(yield func(selection) bool) {
		for key := range keys {
			for _, one := range s.selections[key] {
				if !yield(one) {
					return
				}
			}
		}
	}
}

// check reports what an Application's options, and its compiled entries, which Argo CD applies first, make of the defaults.
// The rest is said when argocd-cm is compiled.
func (p *PreparedDefaults) check(options normalizers.Options, objects func() *match.Index, entries []stored.Entry) rules.Diagnostics {
	earlier := newExisting(entries)
	if !options.Respect && !options.ServerSideDiff && earlier.removed.Len() == 0 {
		return nil
	}
	s := p.summary()
	dependent := s.dependentOn(options)
	if len(dependent) == 0 {
		return nil
	}
	if options.Objects != nil {
		near := sets.New[int]()
		for one := range s.near(objects()) {
			near.Insert(one.rule)
		}
		dependent = near.Intersection(dependent)
	}
	var chosen []rules.Rule
	for _, i := range sets.List(dependent) {
		chosen = append(chosen, s.all[i])
	}
	compiled := compileDefaults(chosen, options)
	for _, entry := range compiled.Entries {
		earlier.missing(entry)
	}
	isGeneral := func(d rules.Diagnostic) bool { return s.general.Has(d) || d.Check == check.RoundedNumber }
	return append(slices.DeleteFunc(compiled.Diagnostics, isGeneral), earlier.diagnostics...)
}
