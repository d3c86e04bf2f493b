package managed

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
)

// RulesAnnotation names the rule behind each managed ignore, so that a removal can be explained once the rule is gone.
// Nothing depends on it: it is written only along with another change, and may be missing.
const RulesAnnotation = "driftrules.io/rules"

// longestRulesAnnotation leaves most of Kubernetes' 256 KiB for the record and other annotations.
const longestRulesAnnotation = 16 << 10

// An Ignore is one pointer, jq expression or manager, with the names of its rules as far as they are known.
type Ignore struct {
	stored.Ignore
	Rules []string
}

// RuleNames returns the rules of some ignores, each once.
func RuleNames(ignores []Ignore) []string {
	var names []string
	for _, ignore := range ignores {
		names = append(names, ignore.Rules...)
	}
	return check.Distinct(names)
}

// Origins holds the names of the rules behind each ignore, by its digest.
type Origins map[string][]string

// OriginsOf returns those of compiled entries.
func OriginsOf(compiled []normalizers.Entry) Origins {
	origins := Origins{}
	for _, entry := range compiled {
		parts := slices.Concat(entry.Pointers, entry.JQ, entry.Managers)
		for i, ignore := range stored.Split(ignoredifferences.Entry(entry)) {
			key := digestOf(ignore)
			for _, rule := range parts[i].Rules {
				origins[key] = append(origins[key], rule.String())
			}
			origins[key] = check.Distinct(origins[key])
		}
	}
	return origins
}

// Of returns nil for an ignore whose rules are unknown.
func (o Origins) Of(ignore stored.Ignore) []string { return o[digestOf(ignore)] }

func digestOf(ignore stored.Ignore) string { return digest(stored.Content(ignore.Entry())) }

func (a *Application) recordedOrigins() Origins {
	var origins Origins
	if json.Unmarshal([]byte(a.object.GetAnnotations()[RulesAnnotation]), &origins) != nil {
		return nil
	}
	return origins
}

// named takes each ignore's rules from the first origins that have it.
func named(ignores []stored.Ignore, sources ...Origins) (list []Ignore, found Origins) {
	found = Origins{}
	for _, ignore := range ignores {
		key := digestOf(ignore)
		if i := slices.IndexFunc(sources, func(o Origins) bool { return len(o[key]) > 0 }); i >= 0 {
			found[key] = sources[i][key]
		}
		list = append(list, Ignore{ignore, found[key]})
	}
	return list, found
}

// annotation returns nil, which deletes it, if there is nothing to say or too much.
func (o Origins) annotation() any {
	if text, _ := json.Marshal(o); len(o) > 0 && len(text) <= longestRulesAnnotation {
		return string(text)
	}
	return nil
}

// uncovered leaves out the ignores that entries make needless: by the same text or a parent's pointer, on at least the same objects.
func uncovered(ignores []Ignore, entries []stored.Entry) []Ignore {
	// Without the name in the key, the time would grow with the square of the number of objects.
	type key struct {
		list       stored.List
		text, name string
	}
	scopes := map[key][]match.Scope{}
	for _, ignore := range stored.Split(entries...) {
		k := key{ignore.List, ignore.Text, ignore.Scope.Name}
		scopes[k] = append(scopes[k], ignore.Scope)
	}
	return slices.DeleteFunc(ignores, func(ignore Ignore) bool {
		covers := func(scope match.Scope) bool { return scope == ignore.Scope || scope.Covers(ignore.Scope) }
		for text := ignore.Text; ; text = text[:strings.LastIndex(text, "/")] {
			candidates := slices.Concat(scopes[key{ignore.List, text, ""}], scopes[key{ignore.List, text, ignore.Scope.Name}])
			if slices.ContainsFunc(candidates, covers) {
				return true
			}
			if ignore.List != stored.Pointers || strings.LastIndex(text, "/") < 1 {
				return false
			}
		}
	})
}

// Only returns the managed entries, cut down to some of their ignores.
func (a *Application) Only(ignores []Ignore) []stored.Entry {
	wanted := map[stored.Ignore]bool{}
	for _, ignore := range ignores {
		wanted[ignore.Ignore] = true
	}
	entries := stored.Read(a.managedEntries)
	for i := range entries {
		scope := stored.ScopeOf(entries[i])
		for _, list := range stored.Lists {
			texts := list.In(&entries[i])
			*texts = slices.DeleteFunc(*texts, func(text string) bool {
				return !wanted[stored.Ignore{Scope: scope, List: list, Text: text}]
			})
		}
	}
	return slices.DeleteFunc(entries, func(entry stored.Entry) bool { return len(stored.Split(entry)) == 0 })
}
