package suggest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/ordered"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A use is a proposal in its app.
type use struct {
	study *Study
	*explain.Proposal
}

func (u use) object() string { return u.Drifts[0].Pair.Name }

// draft gives each preset, each rule and onSync: keep to the blocks for exactly the apps that need it. For an app's own
// file that is one block, which becomes the top level.
func (s *Suggester) draft(fleet Fleet, to Destination, keepers []*Study) rulesfile.Draft {
	var blocks []*rulesfile.DraftBlock
	bySelector := map[selector]*rulesfile.DraftBlock{}
	addFor := func(apps sets.Set[*Study], add func(*rulesfile.DraftBlock)) {
		selectors := []selector{{}}
		if to.AsBlocks {
			selectors = fleet.selectors(apps)
		}
		for _, selector := range selectors {
			if bySelector[selector] == nil {
				bySelector[selector] = new(selector.block())
				blocks = append(blocks, bySelector[selector])
			}
			add(bySelector[selector])
		}
	}
	byPreset, names := usesByPreset(fleet.drifted()), namesIn(s.file, fleet.Studies)
	for _, preset := range rules.Presets() {
		names[preset.Name] = 1
		if uses := byPreset[preset.Name]; len(uses) > 0 {
			comment := preset.Summary + "\n" + uses[0].Drifts[0].Pair.String() + ", " + evidenceOf(driftsOf(uses))
			addFor(appsOf(uses), func(block *rulesfile.DraftBlock) {
				block.Presets = append(block.Presets, rulesfile.DraftPreset{Name: preset.Name, Comment: comment})
			})
		}
	}
	for _, uses := range sameRules(byPreset[""]) {
		addFor(appsOf(uses), func(block *rulesfile.DraftBlock) { block.Rules = append(block.Rules, ruleFor(uses, names.next(uses))) })
	}
	if len(keepers) > 0 {
		addFor(sets.New(keepers...), func(block *rulesfile.DraftBlock) { block.OnSync, block.OnSyncComment = rules.Keep, keepComment })
	}
	var draft rulesfile.Draft
	for _, block := range blocks {
		if to.AsBlocks {
			draft.Applications = append(draft.Applications, *block)
		} else {
			draft.DraftSet = block.DraftSet
		}
	}
	return draft
}

// usesByPreset has the rules under the empty name.
func usesByPreset(studies []*Study) map[string][]use {
	uses := map[string][]use{}
	for _, study := range studies {
		for _, p := range study.explanation.Proposals {
			uses[p.Preset] = append(uses[p.Preset], use{study, p})
		}
	}
	return uses
}

func appsOf(uses []use) sets.Set[*Study] {
	apps := sets.New[*Study]()
	for _, u := range uses {
		apps.Insert(u.study)
	}
	return apps
}

func driftsOf(uses []use) (drifts []explain.Drift) {
	for _, u := range uses {
		drifts = append(drifts, u.Drifts...)
	}
	return drifts
}

// sameRules groups the proposals that one rule can stand for: those that differ in their object's name alone.
func sameRules(all []use) [][]use {
	var groups [][]use
	for _, group := range ordered.GroupBy(all, func(u use) string {
		target := u.Rule.Target
		return fmt.Sprintf("%q %q %q %q %q", target.Group, target.Kind, target.Namespace, u.Rule.Paths, u.Rule.DefaultsTo)
	}) {
		if reachesOthers(group) {
			groups = append(groups, ordered.GroupBy(group, use.object)...)
		} else {
			groups = append(groups, group)
		}
	}
	return groups
}

// reachesOthers reports whether one rule for all these names in all these apps would cover an object that needs none.
func reachesOthers(uses []use) bool {
	names, needed := sets.New[string](), map[*Study]sets.Set[string]{}
	for _, u := range uses {
		if needed[u.study] == nil {
			needed[u.study] = sets.New[string]()
		}
		names.Insert(u.object())
		needed[u.study].Insert(u.object())
	}
	kind := uses[0].Drifts[0].Pair.GroupKind
	for study, own := range needed {
		if len(own) == len(names) {
			continue
		}
		for _, key := range study.explanation.App.Pairs {
			if key.GroupKind == kind && names.Has(key.Name) && !own.Has(key.Name) {
				return true
			}
		}
	}
	return false
}

func ruleFor(uses []use, name string) rulesfile.DraftRule {
	var names []string
	for _, u := range uses {
		names = append(names, u.object())
	}
	rule := rulesfile.DraftRule{Comment: uses[0].Advice, Rule: uses[0].Rule}
	rule.Name, rule.Target.Name, rule.Reason = name, explain.AnyOf(names...), evidenceOf(driftsOf(uses))
	return rule
}

// evidenceOf words the first of some changes, and counts the others.
func evidenceOf(drifts []explain.Drift) string {
	text := drifts[0].Evidence()
	if others := len(drifts) - 1; others > 0 {
		text += fmt.Sprintf(" (and %d more)", others)
	}
	return text
}
