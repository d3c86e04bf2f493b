// Package suggest writes rules for the drift that a diff finds. It tries each preset and rule by running the diff
// again, and leaves visible whatever looks like tampering or a pending release.
package suggest

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// rounds bounds how often a rule may uncover a further change, such as the parent that it leaves empty.
const rounds = 4

var presets = sync.OnceValue(rules.Presets)

// A Suggester suggests rules to add to a file. It is safe for concurrent use.
type Suggester struct {
	file     *rules.File
	comparer *compare.Comparer
}

// New returns a Suggester for the drift that a file, which may be empty, leaves.
func New(file *rules.File) (*Suggester, error) {
	comparer, err := compare.NewComparer(file)
	return &Suggester{file, comparer}, err
}

// A Study is what one app needs.
type Study struct {
	// Notes and Failures are those of its diff.
	Notes    []string
	Failures []compare.Failure

	app   *compare.App
	pairs map[kube.Key]compare.Pair
	// before is the drift at the start.
	before []drift

	// presets holds, by name, what each accepted preset hides.
	presets   map[string][]*proposal
	proposals []*proposal
	// refusals say why a rule for a change was given up.
	refusals map[location]string
}

// A drift is a visible change.
type drift struct {
	pair compare.Pair
	compare.Change
}

// A location is the same for a change in every report.
type location struct {
	object kube.Key
	field  string
}

func (d drift) location() location { return location{d.pair.Key, d.Field} }

// A trial compares the drifted objects of a study under the rules that have been accepted so far.
type trial struct {
	*Study
	comparer *compare.Comparer
	drifted  compare.App
	accepted []rules.Rule
	left     []drift
}

// Study finds the presets and rules for an app.
func (s *Suggester) Study(app *compare.App) (*Study, error) {
	report, err := s.comparer.Compare(app)
	if err != nil {
		return nil, err
	}
	if !report.HasDrift() {
		return &Study{Notes: report.Notes, Failures: report.Failures}, nil
	}
	study := &Study{
		Notes: report.Notes, Failures: report.Failures, app: app,
		pairs: map[kube.Key]compare.Pair{}, presets: map[string][]*proposal{}, refusals: map[location]string{},
	}
	t := &trial{Study: study, comparer: s.comparer, drifted: *app}
	t.drifted.Pairs = nil
	for _, pair := range app.Pairs {
		study.pairs[pair.Key] = pair
	}
	for _, object := range report.Objects {
		if object.Status == compare.Drifted {
			t.drifted.Pairs = append(t.drifted.Pairs, study.pairs[object.Key()])
		}
	}
	study.before = study.visibleIn(report)
	t.left = study.before
	for _, preset := range presets() {
		t.tryPreset(preset)
	}
	for range rounds {
		if err := t.tryRules(t.propose()); err != nil {
			return nil, err
		}
	}
	return study, nil
}

func (s *Study) visibleIn(report *compare.Report) []drift {
	var visible []drift
	for _, object := range report.Objects {
		for _, change := range object.Changes {
			if change.IgnoredBy == "" {
				visible = append(visible, drift{s.pairs[object.Key()], change})
			}
		}
	}
	return visible
}

// hiddenIn returns those of some changes that a report no longer shows. A default that showed only because another
// item of its list had changed is not among them: no rule has hidden it.
func hiddenIn(report *compare.Report, changes []drift) []drift {
	ignored := map[location]bool{}
	for _, object := range report.Objects {
		for _, change := range object.Changes {
			ignored[location{object.Key(), change.Field}] = change.IgnoredBy != ""
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(d drift) bool {
		isIgnored, isListed := ignored[d.location()]
		return !isIgnored && (isListed || d.Desired == nil)
	})
}

// tryPreset accepts a preset that compiles here, hides some drift and no tampering, and causes none.
func (t *trial) tryPreset(preset rules.Preset) {
	if len(t.left) == 0 {
		return
	}
	compiled, err := normalizers.Compile(rules.Set{Rules: preset.Rules}, normalizers.Options{
		Objects: t.app.Objects, Namespace: t.app.Destination.Namespace,
	})
	if err != nil || len(compiled.Entries) == 0 {
		return
	}
	accepted := slices.Concat(t.accepted, preset.Rules)
	report, err := t.comparer.Compare(&t.drifted, accepted...)
	if err != nil || len(report.Failures) > 0 {
		return
	}
	hidden, left := hiddenIn(report, t.left), t.visibleIn(report)
	if len(hidden) > 0 && len(left)+len(hidden) <= len(t.left) && !slices.ContainsFunc(hidden, drift.isTampering) {
		t.presets[preset.Name], t.accepted, t.left = []*proposal{{drifts: hidden}}, accepted, left
	}
}

// tryRules accepts those of some proposals that compile, hide something, and hide nothing that must stay visible.
func (t *trial) tryRules(proposals []*proposal) error {
	for len(proposals) > 0 {
		accepted := slices.Clone(t.accepted)
		for i, p := range proposals {
			p.rule.Position = rules.Position{File: "the suggestion", Line: len(t.accepted) + i + 1}
			accepted = append(accepted, p.rule)
		}
		report, err := t.comparer.Compare(&t.drifted, accepted...)
		faults := t.faultsOf(proposals, report, err)
		if len(faults) == 0 && err != nil {
			return err
		}
		if len(faults) == 0 {
			t.proposals, t.accepted, t.left = append(t.proposals, proposals...), accepted, t.visibleIn(report)
			return nil
		}
		for p, why := range faults {
			for _, d := range p.drifts {
				t.refusals[d.location()] = why
			}
		}
		proposals = slices.DeleteFunc(proposals, func(p *proposal) bool { return faults[p] != "" })
	}
	return nil
}

func (t *trial) faultsOf(proposals []*proposal, report *compare.Report, err error) map[*proposal]string {
	byRule, byObject := map[string]string{}, map[kube.Key]string{}
	refusals, _ := errors.AsType[rules.Diagnostics](err)
	for _, refusal := range refusals {
		if refusal.Severity == rules.Error {
			byRule[rules.Rule{Position: refusal.Position}.String()] = "a rule would be refused (" + refusal.Check + "): " + refusal.Message
		}
	}
	if err == nil {
		for _, failure := range report.Failures {
			byObject[failure.Key()] = "with a rule, Argo CD could not compare the object"
		}
		for _, name := range report.UnusedRules {
			byRule[name] = noRuleHelps
		}
		for _, d := range hiddenIn(report, t.left) {
			if d.whyVisible() != "" && byObject[d.pair.Key] == "" {
				byObject[d.pair.Key] = "a rule would also hide " + d.ForGit(d.pair.GroupKind).Field
			}
		}
	}
	faults := map[*proposal]string{}
	for _, p := range proposals {
		if why := cmp.Or(byRule[p.rule.String()], byObject[p.drifts[0].pair.Key]); why != "" {
			faults[p] = why
		}
	}
	return faults
}

const noRuleHelps = "no rule for this field removes it"
