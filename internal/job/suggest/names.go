package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/rules"
)

// ruleNames counts how often each name has been asked for, so that reports can tell every rule from the others.
type ruleNames map[string]int

func namesIn(file *rules.File, studies []*Study) ruleNames {
	lists := [][]rules.Rule{file.Rules, file.Defaults}
	for _, block := range file.Applications {
		lists = append(lists, block.Rules)
	}
	for _, study := range studies {
		for _, own := range study.Application.OwnRules {
			lists = append(lists, own.Rules)
		}
	}
	names := ruleNames{}
	for _, rule := range slices.Concat(lists...) {
		names[rule.String()] = 1
	}
	return names
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

const maxNameLength = 50

// next names a rule by its object, or by the kind of several, and by its field: web-replicas.
func (n ruleNames) next(uses []use) string {
	first := uses[0].Drifts[0].Pair
	subject := first.Name
	if slices.ContainsFunc(uses, func(u use) bool { return u.object() != first.Name }) {
		subject = first.Kind
	}
	base := notInName.ReplaceAllString(strings.ToLower(subject+"-"+fieldName(uses[0])), "-")
	base = cmp.Or(strings.Trim(base[:min(len(base), maxNameLength)], "-"), "rule")
	name := base
	for n[name] > 0 {
		n[base]++
		name = fmt.Sprintf("%s-%d", base, n[base])
	}
	n[name] = 1
	return name
}

// fieldName returns the last word that a rule's paths share.
func fieldName(u use) string {
	var first []string
	shared := sets.New[string]()
	for i, text := range u.Rule.Paths {
		path, _ := fieldpath.Parse(text, u.Drifts[0].Pair.GroupKind) // it was printed from a path
		if words := wordsOf(path); i == 0 {
			first, shared = words, sets.New(words...)
		} else {
			shared = shared.Intersection(sets.New(words...))
		}
	}
	for _, word := range slices.Backward(first) {
		if shared.Has(word) {
			return word
		}
	}
	return "fields"
}

// wordsOf returns a path's keys without any domain before them, and the names of its items.
func wordsOf(path fieldpath.Path) []string {
	var words []string
	for i, step := range path {
		word := step.Key[strings.LastIndex(step.Key, "/")+1:]
		if step.Kind == fieldpath.Items {
			word, _ = step.Where[0].Values[0].Literal()
		}
		// In env[name=MODE].value the item's name says more.
		if word != "" && (word != "value" || i == 0 || !path[i-1].OnLists()) {
			words = append(words, word)
		}
	}
	return words
}
