package suggest

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
)

// A use is a proposal in its app.
type use struct {
	study *Study
	*proposal
}

func (u use) object() string { return u.drifts[0].pair.Name }

// blocksOf gives each preset and rule to the block for exactly the apps that need it.
func blocksOf(studies []*Study) []rulesfile.DraftBlock {
	var blocks []rulesfile.DraftBlock
	places := map[string]int{}
	blockFor := func(needy []*Study) *rulesfile.DraftBlock {
		names := make([]string, len(needy))
		for i, study := range needy {
			names[i] = study.app.Name
		}
		name := anyOf(names...)
		if _, ok := places[name]; !ok {
			places[name], blocks = len(blocks), append(blocks, rulesfile.DraftBlock{Name: name})
		}
		return &blocks[places[name]]
	}
	for _, preset := range presets() {
		if needy, hidden := usersOf(preset.Name, studies); len(needy) > 0 {
			block := blockFor(needy)
			comment := preset.Summary + "\n" + hidden[0].pair.String() + ", " + evidenceOf(hidden)
			block.Presets = append(block.Presets, rulesfile.DraftPreset{Name: preset.Name, Comment: comment})
		}
	}
	for _, uses := range sameRules(studies) {
		var needy []*Study
		for _, u := range uses {
			needy = append(needy, u.study)
		}
		block := blockFor(needy)
		block.Rules = append(block.Rules, ruleFor(uses))
	}
	return blocks
}

func usersOf(preset string, studies []*Study) (needy []*Study, hidden []drift) {
	for _, study := range studies {
		for _, used := range study.presets {
			if used.Name == preset {
				needy, hidden = append(needy, study), append(hidden, used.hidden...)
			}
		}
	}
	return needy, hidden
}

// sameRules groups the proposals that one rule can stand for: those that differ in their object's name alone.
func sameRules(studies []*Study) [][]use {
	var all []use
	for _, study := range studies {
		for _, p := range study.proposals {
			all = append(all, use{study, p})
		}
	}
	var groups [][]use
	for _, group := range groupBy(all, func(u use) string {
		target := u.rule.Target
		return fmt.Sprintf("%q", []string{target.Group, target.Kind, target.Namespace, strings.Join(u.rule.Paths, "\n"), string(u.rule.OmitWhen)})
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
	kind := uses[0].drifts[0].pair.GroupKind
	for study, own := range needed {
		if len(own) == len(names) {
			continue
		}
		for key := range study.pairs {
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
	places := map[string]int{}
	for _, u := range uses {
		key := keyOf(u)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], u)
	}
	return groups
}

func ruleFor(uses []use) rulesfile.DraftRule {
	var names []string
	var drifts []drift
	for _, u := range uses {
		names, drifts = append(names, u.object()), append(drifts, u.drifts...)
	}
	rule := rulesfile.DraftRule{Comment: uses[0].cure, Rule: uses[0].rule}
	rule.Target.Name, rule.Reason = anyOf(names...), evidenceOf(drifts)
	return rule
}
