package suggest

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A proposal is a rule for changes to one object that have one cause.
type proposal struct {
	rule   rules.Rule
	cure   string
	drifts []drift
}

// propose returns rules for what is left, and has not been tried.
func (t *trial) propose() []*proposal {
	type cause struct {
		object                  kube.Key
		manager, cure, omitWhen string
	}
	var proposals []*proposal
	byCause := map[cause]*proposal{}
	sameName := t.countByName()
	for _, d := range t.candidates() {
		c := cause{d.pair.Key, d.Manager, d.cure(), string(d.droppedValue())}
		if byCause[c] == nil {
			byCause[c] = &proposal{rule: rules.Rule{Target: targetOf(d.pair.Key, sameName), OmitWhen: d.droppedValue()}, cure: c.cure}
			proposals = append(proposals, byCause[c])
		}
		p := byCause[c]
		p.drifts, p.rule.Paths = append(p.drifts, d), append(p.rule.Paths, d.rulePath().String())
		t.refusals[d.location()] = noRuleHelps
	}
	return slices.DeleteFunc(proposals, func(p *proposal) bool {
		slices.Sort(p.rule.Paths)
		p.rule.Paths = slices.Compact(p.rule.Paths)
		// The parser refuses omitWhen for a field that cannot be left out.
		if check(p.rule) != nil {
			p.rule.OmitWhen = nil
		}
		return check(p.rule) != nil
	})
}

// candidates holds back what only the live object has while other changes to it are yet to be tried: Argo CD shows
// the defaults in a custom resource's list only as long as something else in that list differs.
func (t *trial) candidates() []drift {
	open := slices.DeleteFunc(slices.Clone(t.left), func(d drift) bool { return t.refusals[d.location()] != "" || d.whyVisible() != "" })
	busy := map[kube.Key]bool{}
	for _, d := range open {
		busy[d.pair.Key] = busy[d.pair.Key] || d.Desired != nil
	}
	return slices.DeleteFunc(open, func(d drift) bool { return d.Desired == nil && busy[d.pair.Key] })
}

// check has the parser read a rule as it would be printed.
func check(rule rules.Rule) error {
	text, err := rulesfile.Draft{DraftSet: rulesfile.DraftSet{Rules: []rulesfile.DraftRule{{Rule: rule}}}}.Bytes()
	if err != nil {
		return err
	}
	_, err = rules.Parse("", text)
	return err
}

// countByName counts the app's objects by kind and name.
func (s *Study) countByName() map[kube.Key]int {
	counts := map[kube.Key]int{}
	for key := range s.pairs {
		key.Namespace = ""
		counts[key]++
	}
	return counts
}

func targetOf(key kube.Key, sameName map[kube.Key]int) rules.Target {
	target := rules.Target{Kind: anyOf(key.Kind), Name: anyOf(key.Name)}
	if !kube.IsBuiltin(key.GroupKind) {
		target.Group = anyOf(cmp.Or(key.Group, kube.CoreGroup))
	}
	if sameName[kube.Key{GroupKind: key.GroupKind, Name: key.Name}] > 1 {
		target.Namespace = anyOf(key.Namespace)
	}
	return target
}

// anyOf returns the pattern that holds exactly these names.
func anyOf(names ...string) string {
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

// droppedValue returns Git's value if it is a zero value that the live object lacks.
func (d drift) droppedValue() json.RawMessage {
	value, err := json.Marshal(d.Desired)
	if err != nil || d.Live != nil || !slices.Contains([]string{"false", "0", `""`, "{}", "[]"}, string(value)) {
		return nil
	}
	return value
}

// rulePath returns the narrowest path to a change that holds no index, since an index names another item as soon as
// the list changes. An item is chosen by content where it can be, and else stands for all.
func (d drift) rulePath() fieldpath.Path {
	path := d.ForGit(d.pair.GroupKind).Steps
	for i, step := range d.Steps {
		if !step.IsIndex() {
			continue
		}
		if field, value, ok := distinguishing(d.pair.GroupKind, listsAt(d.Steps[:i], d.pair), step.Index, i == len(path)-1); ok {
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

func listsAt(path fieldpath.Path, pair compare.Pair) (lists [2][]any) {
	for side, content := range []map[string]any{pair.Desired.Object, pair.Live.Object} {
		for _, value := range path.Find(content) {
			lists[side], _ = value.([]any)
		}
	}
	return lists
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
