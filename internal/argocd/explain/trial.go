package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// rounds bounds how often a rule may uncover a further change, such as the parent that it leaves empty.
const rounds = 4

const noRuleHelps = "no rule for this field removes it"

var presets = sync.OnceValue(rules.Presets)

// A trial compares the drifted objects under the rules that have been accepted so far.
type trial struct {
	*Explanation
	accepted  []rules.Rule
	proposals []*Proposal
	left      []Drift
	// hasPreset, if set, limits the trial to these changes. A preset vouches for each, so it may get a rule.
	hasPreset map[location]string
}

// tryRules finds the presets and rules for the app, and returns the cure that they make for each change.
func (x *Explanation) tryRules(ctx context.Context) (map[location]compare.Cure, error) {
	t := &trial{Explanation: x, left: x.Drifts}
	index := match.NewIndex(x.App.Objects, x.App.Destination.Namespace)
	for _, preset := range presets() {
		t.tryPreset(preset, index)
	}
	// A change that a preset hides has a narrowest rule too.
	narrowest := &trial{Explanation: x, left: x.Drifts, hasPreset: map[location]string{}}
	cures := map[location]compare.Cure{}
	for _, p := range t.proposals {
		for _, d := range p.Drifts {
			narrowest.hasPreset[d.location()], cures[d.location()] = p.Preset, compare.Cure{Kind: compare.RuleCure, Preset: p.Preset}
		}
	}
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.try(t.propose())
		narrowest.try(narrowest.propose())
	}
	// A rule that hides other values is a last resort, which people must choose themselves.
	for _, p := range t.proposals {
		if !p.hidesOtherValues {
			x.Proposals = append(x.Proposals, p)
			continue
		}
		for _, d := range p.Drifts {
			x.refusals[d.location()] = "a rule would also hide any other value in the cluster"
		}
	}
	for _, p := range slices.Concat(t.proposals, narrowest.proposals) {
		for _, d := range p.Drifts {
			if rule := p.Rule; p.Preset == "" {
				rule.Paths = []string{d.rulePath().String()}
				at := d.location()
				cures[at] = compare.Cure{Kind: compare.RuleCure, Rule: &compare.Rule{Rule: rule}, Preset: cures[at].Preset}
			}
		}
	}
	return cures, nil
}

// tryPreset accepts a preset that compiles here, hides some drift and nothing that must show, and causes none.
func (t *trial) tryPreset(preset rules.Preset, index *match.Index) {
	// The index does not know the scope of every kind, so names will do.
	selected := map[kube.Key]bool{}
	for i := range preset.Rules {
		selections, _ := match.Selections(&preset.Rules[i]) // a test holds every preset faultless
		for _, selection := range selections {
			for _, object := range index.Select(selection) {
				selected[object.InAnyNamespace()] = true
			}
		}
	}
	isSelected := func(p compare.Pair) bool { return selected[kube.Key{GroupKind: p.GroupKind, Name: p.Name}] }
	pairs := slices.DeleteFunc(t.driftedPairs(), func(p compare.Pair) bool { return !isSelected(p) })
	if len(pairs) == 0 || len(t.left) == 0 {
		return
	}
	accepted := slices.Concat(t.accepted, preset.Rules)
	report, err := t.compare(pairs, accepted...)
	if err != nil || len(report.Failures) > 0 {
		return
	}
	var before, others []Drift
	for _, d := range t.left {
		if isSelected(d.Pair) {
			before = append(before, d)
		} else {
			others = append(others, d)
		}
	}
	hidden, left := hiddenIn(report, before), t.visibleIn(report)
	mustShow := func(d Drift) bool { return d.mustShow() != "" }
	if len(hidden) > 0 && len(left)+len(hidden) <= len(before) && !slices.ContainsFunc(hidden, mustShow) {
		t.proposals = append(t.proposals, &Proposal{Preset: preset.Name, Drifts: hidden})
		t.accepted, t.left = accepted, slices.Concat(left, others)
	}
}

// try accepts those of some proposals that compile, hide something, and hide nothing that must stay visible.
func (t *trial) try(proposals []*Proposal) {
	for len(proposals) > 0 {
		accepted := slices.Clone(t.accepted)
		for i, p := range proposals {
			p.Rule.Position = rules.Position{File: "the suggestion", Line: len(t.accepted) + i + 1}
			accepted = append(accepted, p.Rule)
		}
		report, err := t.compare(t.driftedPairs(), accepted...)
		faults := t.faultsOf(proposals, report, err)
		if len(faults) == 0 && err != nil {
			// The rules break a check of another rule or entry.
			for _, p := range proposals {
				faults[p] = "a rule would be refused: " + err.Error()
			}
		}
		if len(faults) == 0 {
			markHiddenValues(proposals, report.Warnings)
			t.proposals, t.accepted, t.left = append(t.proposals, proposals...), accepted, t.visibleIn(report)
			return
		}
		for p, why := range faults {
			for _, d := range p.Drifts {
				t.refusals[d.location()] = why
			}
		}
		proposals = slices.DeleteFunc(proposals, func(p *Proposal) bool { return faults[p] != "" })
	}
}

func markHiddenValues(proposals []*Proposal, warnings rules.Diagnostics) {
	warned := map[rules.Position]bool{}
	for _, d := range warnings {
		warned[d.Position] = warned[d.Position] || d.Check == check.HiddenValue
	}
	for _, p := range proposals {
		p.hidesOtherValues = warned[p.Rule.Position]
	}
}

func (t *trial) faultsOf(proposals []*Proposal, report *compare.Report, err error) map[*Proposal]string {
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
			if byObject[d.Pair.Key] == "" && t.hasPreset[d.location()] == "" && d.whyVisible() != "" {
				byObject[d.Pair.Key] = "a rule would also hide " + d.ForGit(d.Pair.GroupKind).Field
			}
		}
	}
	faults := map[*Proposal]string{}
	for _, p := range proposals {
		if why := cmp.Or(byRule[p.Rule.String()], byObject[p.Drifts[0].Pair.Key]); why != "" {
			faults[p] = why
		}
	}
	return faults
}
