package normalizers

import (
	"slices"

	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// arrange puts removals into as few entries as their order allows. Those that no order suits are fused.
func arrange(removals []*removal, forDefaults bool) []Entry {
	removals = withoutCoveredItems(distinct(removals))
	earlier := mustPrecede(removals)
	if forDefaults {
		// Nothing orders argocd-cm's keys, so any disturbance counts both ways.
		for later, list := range slices.Clone(earlier) {
			for _, i := range list {
				earlier[i] = append(earlier[i], later)
			}
		}
	}
	l := layout{latest: map[match.Scope]int{}}
	stages := make([]stage, len(removals))
	for _, members := range components(earlier) {
		var after stage
		group := make([]*removal, len(members))
		for i, member := range members {
			group[i] = removals[member]
			for _, before := range earlier[member] {
				after = max(after, stages[before])
			}
		}
		r := group[0]
		if len(group) > 1 {
			r = fuse(group, forDefaults)
		}
		next := l.add(r, after)
		for _, member := range members {
			stages[member] = next
		}
	}
	return l.entries()
}

// distinct merges the removals that say the same.
func distinct(removals []*removal) []*removal {
	type content struct {
		scope                match.Scope
		pointer, jq, manager string
	}
	first := map[content]*removal{}
	return slices.DeleteFunc(removals, func(r *removal) bool {
		key := content{scope: r.scope, pointer: r.pointer, manager: r.manager}
		if r.pointer == "" {
			key.jq = r.expression(r.scope)
		}
		if first[key] == nil {
			first[key] = r
			return false
		}
		first[key].rules = appendRules(first[key].rules, r.rules)
		first[key].cleanups = append(first[key].cleanups, r.cleanups...)
		return true
	})
}

// withoutCoveredItems drops a pointer to a list item that a wider entry has too: the second would remove the next item.
func withoutCoveredItems(removals []*removal) []*removal {
	isItem := func(r *removal) bool { return r.pointer != "" && r.paths[0].Last().IsIndex() }
	type item struct{ pointer, name string }
	items := map[item][]*removal{}
	for _, r := range removals {
		if key := (item{r.pointer, r.scope.Name}); isItem(r) {
			items[key] = append(items[key], r)
		}
	}
	return slices.DeleteFunc(removals, func(r *removal) bool {
		isWider := func(other *removal) bool {
			return other != r && other.scope.Covers(r.scope) && !r.scope.Covers(other.scope)
		}
		return isItem(r) && slices.ContainsFunc(slices.Concat(items[item{r.pointer, ""}], items[item{r.pointer, r.scope.Name}]), isWider)
	})
}

func appendRules(list, more []*rules.Rule) []*rules.Rule {
	for _, rule := range more {
		// A rule's removals come together, so only the last can be a repeat.
		if len(list) == 0 || list[len(list)-1] != rule {
			list = append(list, rule)
		}
	}
	return list
}

// A stage is a position in the order in which Argo CD works: entry n has its pointers in stage 2n and its jq in stage 2n+1.
type stage int

// A layout is the entries being filled.
type layout struct {
	drafts []*draftEntry
	latest map[match.Scope]int
}

type draftEntry struct {
	Entry
	cleanups     []Ignore // they run after the other jq
	cleanupIndex map[string]int
}

// add puts a removal at or after a stage, and returns the first stage for what must follow it.
func (l *layout) add(r *removal, after stage) stage {
	var part stage
	if r.pointer == "" {
		part = 1
	}
	n, exists := l.latest[r.scope]
	if !exists || stage(2*n)+part < after {
		n = len(l.drafts)
		l.latest[r.scope] = n
		entry := Entry{Group: r.scope.Group, Kind: r.scope.Kind, Name: r.scope.Name, Namespace: r.scope.Namespace}
		l.drafts = append(l.drafts, &draftEntry{Entry: entry, cleanupIndex: map[string]int{}})
	}
	l.drafts[n].add(r)
	if len(r.cleanups) > 0 {
		return stage(2*n + 2)
	}
	return stage(2*n) + part
}

func (d *draftEntry) add(r *removal) {
	switch {
	case r.manager != "":
		d.Managers = append(d.Managers, Ignore{r.manager, r.rules})
	case r.pointer != "":
		d.Pointers = append(d.Pointers, Ignore{r.pointer, r.rules})
	default:
		d.JQ = append(d.JQ, Ignore{r.expression(r.scope), r.rules})
	}
	for _, one := range r.cleanups {
		text := one.expression(r.scope)
		if _, ok := d.cleanupIndex[text]; !ok {
			d.cleanupIndex[text] = len(d.cleanups)
			d.cleanups = append(d.cleanups, Ignore{Text: text})
		}
		ignore := &d.cleanups[d.cleanupIndex[text]]
		ignore.Rules = appendRules(ignore.Rules, r.rules)
	}
}

func (l *layout) entries() []Entry {
	var entries []Entry
	for _, draft := range l.drafts {
		draft.JQ = append(draft.JQ, draft.cleanups...)
		entries = append(entries, draft.Entry)
	}
	return entries
}
