package explain

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Proposal is a preset, or else a rule for changes to one object that have one cause.
type Proposal struct {
	Preset string
	Rule   rules.Rule
	// Advice is for a comment above the rule.
	Advice string
	// Drifts are the changes that it hides.
	Drifts []Drift

	// hidesOtherValues is set for a rule with defaultsTo that Argo CD cannot limit to that value.
	hidesOtherValues bool
}

// propose returns rules for what is left, and has not been tried.
func (t *trial) propose() []*Proposal {
	type origin struct {
		object                 kube.Key
		cause                  compare.Cause
		manager, value, advice string
	}
	var proposals []*Proposal
	byOrigin := map[origin]*Proposal{}
	sameName := sync.OnceValue(t.countByName)
	for _, d := range t.candidates() {
		rule := rules.Rule{DefaultsTo: d.defaultsTo()}
		o := origin{d.Pair.Key, d.Cause, d.Manager, string(rule.DefaultsTo), d.ruleAdvice()}
		if byOrigin[o] == nil {
			rule.Target = targetOf(d.Pair.Key, sameName())
			byOrigin[o] = &Proposal{Rule: rule, Advice: o.advice}
			proposals = append(proposals, byOrigin[o])
		}
		p := byOrigin[o]
		p.Drifts, p.Rule.Paths = append(p.Drifts, d), append(p.Rule.Paths, d.rulePath().String())
		t.refusals[d.location()] = noRuleHelps
	}
	return slices.DeleteFunc(proposals, func(p *Proposal) bool {
		slices.Sort(p.Rule.Paths)
		p.Rule.Paths = slices.Compact(p.Rule.Paths)
		return validate(p.Rule) != nil
	})
}

// candidates holds back what only the live object has while other changes to it are yet to be tried: Argo CD shows
// the defaults in a custom resource's list only as long as something else in that list differs.
func (t *trial) candidates() []Drift {
	open := slices.DeleteFunc(slices.Clone(t.left), func(d Drift) bool {
		if t.hasPreset != nil {
			return t.hasPreset[d.location()] == "" || t.refusals[d.location()] != ""
		}
		return t.refusals[d.location()] != "" || d.whyVisible() != ""
	})
	busy := map[kube.Key]bool{}
	for _, d := range open {
		busy[d.Pair.Key] = busy[d.Pair.Key] || d.Desired != nil
	}
	return slices.DeleteFunc(open, func(d Drift) bool { return d.Desired == nil && busy[d.Pair.Key] })
}

// validate has the parser read a rule as it would be printed.
func validate(rule rules.Rule) error {
	text, err := rulesfile.Draft{DraftSet: rulesfile.DraftSet{Rules: []rulesfile.DraftRule{{Rule: rule}}}}.Bytes()
	if err != nil {
		return err
	}
	_, err = rules.Parse("", text)
	return err
}

// countByName counts the app's objects by kind and name.
func (x *Explanation) countByName() map[kube.Key]int {
	counts := map[kube.Key]int{}
	for _, p := range x.App.Pairs {
		counts[kube.Key{GroupKind: p.GroupKind, Name: p.Name}]++
	}
	return counts
}

func targetOf(key kube.Key, sameName map[kube.Key]int) rules.Target {
	target := rules.Target{Kind: AnyOf(key.Kind), Name: AnyOf(key.Name)}
	if !kube.IsBuiltin(key.GroupKind) {
		target.Group = AnyOf(cmp.Or(key.Group, kube.CoreGroup))
	}
	if sameName[kube.Key{GroupKind: key.GroupKind, Name: key.Name}] > 1 {
		target.Namespace = AnyOf(key.Namespace)
	}
	return target
}

// AnyOf returns the pattern that holds exactly these names.
func AnyOf(names ...string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if parsed, err := pattern.Name(names[0]); err == nil && len(names) == 1 {
		if _, isLiteral := parsed.Literal(); isLiteral {
			return names[0]
		}
	}
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	return "(" + strings.Join(names, "|") + ")"
}

// defaultsTo returns the value to which a rule for the change can be limited, or nil. One that the server puts in the place
// of an empty one is no such value: it may be the cluster's own, as an address is.
func (d Drift) defaultsTo() json.RawMessage {
	switch inGit := d.inGit(); {
	case d.Cause == compare.Dropped && kube.IsZero(inGit) && !isNull(inGit):
		return kube.JSON(inGit)
	case d.Cause != compare.Default || inGit != nil || isNull(d.Live):
	case d.isSchemaDefault(), isEqual(d.ForGit(d.Pair.GroupKind).Live, d.Live):
		return kube.JSON(d.Live)
	}
	return nil
}

// rulePath returns the narrowest path to a change that holds no index, since an index names another item as soon as
// the list changes. An item is chosen by content where it can be, and else stands for all. So it does in a rule for
// one value, which the server treats alike in every item.
func (d Drift) rulePath() fieldpath.Path {
	if d.defaultsTo() != nil && !d.isListItem() {
		return d.generalPath()
	}
	path := d.ForGit(d.Pair.GroupKind).Steps
	for i, step := range d.Steps {
		if step.OnLists() && d.spread() == inEveryItem {
			path[i] = fieldpath.Step{Kind: fieldpath.Every}
			continue
		} else if !step.IsIndex() {
			continue
		}
		inGit, live := d.object.listsAt(d.Steps[:i])
		if field, value, ok := distinguishing(d.Pair.GroupKind, [2][]any{inGit, live}, step.Index, i == len(path)-1); ok {
			path[i] = fieldpath.ItemStep(field, value)
		} else {
			path[i] = fieldpath.Step{Kind: fieldpath.Every}
		}
	}
	for path.Last().Kind == fieldpath.Every {
		path = path[:len(path)-1]
	}
	return path
}

// distinguishing returns a field and its value that pick the item at an index, and no other, from both lists.
// If the item is whole, one of them may lack it.
func distinguishing(kind schema.GroupKind, lists [2][]any, index int, whole bool) (field, value string, ok bool) {
	longer := slices.MaxFunc(lists[:], func(a, b []any) int { return len(a) - len(b) })
	if index >= len(longer) {
		return "", "", false
	}
	item, _ := longer[index].(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(item)) {
		value, isText := item[field].(string)
		picksOnlyIt := func(list []any) bool {
			var picked []int
			for step := range fieldpath.ItemStep(field, value).Follow(list) {
				picked = append(picked, step.Index)
			}
			return slices.Equal(picked, []int{index}) || whole && index >= len(list) && picked == nil
		}
		if isText && value != "" && !strings.Contains(value, "\n") && compare.IsItemName(kind, field, value, index < len(lists[0])) &&
			picksOnlyIt(lists[0]) && picksOnlyIt(lists[1]) {
			return field, value, true
		}
	}
	return "", "", false
}
