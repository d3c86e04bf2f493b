package suggest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A use is a proposal in its app.
type use struct {
	study *Study
	*explain.Proposal
}

func (u use) object() string { return u.Drifts[0].Pair.Name }

// blocksOf gives each preset and rule to the block for exactly the apps that need it.
func blocksOf(studies []*Study) []rulesfile.DraftBlock {
	var blocks []rulesfile.DraftBlock
	positions := map[string]int{}
	blockFor := func(uses []use) *rulesfile.DraftBlock {
		names := make([]string, len(uses))
		for i, u := range uses {
			names[i] = u.study.App.Name
		}
		name := explain.AnyOf(names...)
		if _, ok := positions[name]; !ok {
			positions[name], blocks = len(blocks), append(blocks, rulesfile.DraftBlock{Name: name})
		}
		return &blocks[positions[name]]
	}
	for _, preset := range rules.Presets() {
		uses := usesOf(studies, preset.Name)
		if hidden := driftsOf(uses); len(hidden) > 0 {
			block, comment := blockFor(uses), preset.Summary+"\n"+hidden[0].Pair.String()+", "+evidenceOf(hidden)
			block.Presets = append(block.Presets, rulesfile.DraftPreset{Name: preset.Name, Comment: comment})
		}
	}
	for _, uses := range sameRules(studies) {
		block := blockFor(uses)
		block.Rules = append(block.Rules, ruleFor(uses))
	}
	return blocks
}

func usesOf(studies []*Study, preset string) (uses []use) {
	for _, study := range studies {
		for _, p := range study.Proposals {
			if p.Preset == preset {
				uses = append(uses, use{study, p})
			}
		}
	}
	return uses
}

func driftsOf(uses []use) (drifts []explain.Drift) {
	for _, u := range uses {
		drifts = append(drifts, u.Drifts...)
	}
	return drifts
}

// sameRules groups the proposals that one rule can stand for: those that differ in their object's name alone.
func sameRules(studies []*Study) [][]use {
	all := usesOf(studies, "")
	var groups [][]use
	for _, group := range groupBy(all, func(u use) string {
		target := u.Rule.Target
		return fmt.Sprintf("%q %q %q %q %q %q", target.Group, target.Kind, target.Namespace, u.Rule.Paths, u.Rule.OmitWhen, u.Rule.DefaultsTo)
	}) {
		if reachesOthers(group) {
			groups = append(groups, groupBy(group, use.object)...)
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
		for _, key := range study.App.Pairs {
			if key.GroupKind == kind && names.Has(key.Name) && !own.Has(key.Name) {
				return true
			}
		}
	}
	return false
}

// groupBy keeps the order in which keys first appear.
func groupBy(uses []use, keyOf func(use) string) [][]use {
	var groups [][]use
	positions := map[string]int{}
	for _, u := range uses {
		key := keyOf(u)
		if _, ok := positions[key]; !ok {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], u)
	}
	return groups
}

func ruleFor(uses []use) rulesfile.DraftRule {
	var names []string
	for _, u := range uses {
		names = append(names, u.object())
	}
	rule := rulesfile.DraftRule{Comment: uses[0].Advice, Rule: uses[0].Rule}
	rule.Target.Name, rule.Reason = explain.AnyOf(names...), evidenceOf(driftsOf(uses))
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
