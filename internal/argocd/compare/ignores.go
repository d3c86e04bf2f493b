package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/glob"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An ignore is an entry with one pointer, jq expression or manager.
type ignore struct {
	entry v1alpha1.ResourceIgnoreDifferences
	text  string
	// rules asked for it; if none did, store says where Argo CD has it from.
	rules []*rules.Rule
	store string
	order int
}

// An ignoreIndex finds the ignores that may touch an object, without looking at the others.
type ignoreIndex struct {
	// byScope holds them under a key that an object must have somewhere, or under "" if there is none.
	byScope map[scope]map[string][]*ignore
	count   int
}

// A scope is a kind and a name, each empty for more than one.
type scope struct{ kind, name string }

// builtinIgnores are what Argo CD 2.14 adds to an empty argocd-cm.
func builtinIgnores() *ignoreIndex {
	index := &ignoreIndex{}
	index.addStored(v1alpha1.ResourceIgnoreDifferences{
		Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", JSONPointers: []string{"/status", "/spec/preserveUnknownFields"},
	}, "Argo CD")
	return index
}

func indexOf(entries []normalizers.Entry) *ignoreIndex {
	index := &ignoreIndex{}
	for _, entry := range entries {
		index.addEntry(entry, "")
	}
	return index
}

func (x *ignoreIndex) addStored(entry v1alpha1.ResourceIgnoreDifferences, store string) {
	plain := func(texts []string) (ignores []normalizers.Ignore) {
		for _, text := range texts {
			ignores = append(ignores, normalizers.Ignore{Text: text})
		}
		return ignores
	}
	x.addEntry(normalizers.Entry{
		Group: entry.Group, Kind: entry.Kind, Name: entry.Name, Namespace: entry.Namespace,
		Pointers: plain(entry.JSONPointers), JQ: plain(entry.JQPathExpressions), Managers: plain(entry.ManagedFieldsManagers),
	}, store)
}

// addEntry splits an entry, in the order in which Argo CD works through it.
func (x *ignoreIndex) addEntry(entry normalizers.Entry, store string) {
	bare := entry
	bare.Pointers, bare.JQ, bare.Managers = nil, nil, nil
	add := func(one normalizers.Ignore, needed string) *v1alpha1.ResourceIgnoreDifferences {
		added := &ignore{entry: ignoredifferences.Entry(bare), text: one.Text, rules: one.Rules, store: store}
		x.add(added, needed)
		return &added.entry
	}
	for _, pointer := range entry.Pointers {
		path, _ := fieldpath.FromPointer(pointer.Text) // a malformed one needs no key, and Argo CD judges it
		add(pointer, lastKey(path)).JSONPointers = []string{pointer.Text}
	}
	for _, expression := range entry.JQ {
		needed := ""
		if reach, err := fieldpath.FromJQ(expression.Text); err == nil && !reach.Partial && len(reach.Paths) == 1 {
			needed = lastKey(reach.Paths[0])
		}
		add(expression, needed).JQPathExpressions = []string{expression.Text}
	}
	for _, manager := range entry.Managers {
		add(manager, manager.Text).ManagedFieldsManagers = []string{manager.Text}
	}
}

// lastKey returns the last key that a path spells out. Argo CD's pointers can count from the end, as in /-1.
func lastKey(path fieldpath.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Kind == fieldpath.Key && strings.Trim(step.Key, "+-0123456789") != "" {
			return step.Key
		}
	}
	return ""
}

func (x *ignoreIndex) add(added *ignore, needed string) {
	at := scope{added.entry.Kind, added.entry.Name}
	if isGlob(at.kind) {
		at.kind = ""
	}
	if x.byScope == nil {
		x.byScope = map[scope]map[string][]*ignore{}
	}
	if x.byScope[at] == nil {
		x.byScope[at] = map[string][]*ignore{}
	}
	added.order = x.count
	x.count++
	x.byScope[at][needed] = append(x.byScope[at][needed], added)
}

func isGlob(text string) bool { return strings.ContainsAny(text, `*?[{\`) }

func (p Pair) scopes() []scope {
	return check.Distinct([]scope{{p.Kind, p.Name}, {p.Kind, ""}, {"", p.Name}, {}})
}

// hasScopeOf reports whether any ignore may be meant for the pair, whatever its content.
func (x *ignoreIndex) hasScopeOf(p Pair) bool {
	return slices.ContainsFunc(p.scopes(), func(at scope) bool { return x.byScope[at] != nil })
}

// find returns, in order, the ignores that may touch a pair which has these keys.
func (x *ignoreIndex) find(p Pair, keys map[string]bool) []*ignore {
	var found []*ignore
	for _, at := range p.scopes() {
		if byKey := x.byScope[at]; byKey != nil {
			for key := range keys {
				found = append(found, byKey[key]...)
			}
		}
	}
	found = slices.DeleteFunc(found, func(i *ignore) bool {
		return !glob.Match(i.entry.Group, p.Group) || !glob.Match(i.entry.Kind, p.Kind) || cmp.Or(i.entry.Namespace, p.Namespace) != p.Namespace
	})
	slices.SortFunc(found, func(a, b *ignore) int { return a.order - b.order })
	return found
}

// keys returns every key at any depth of what Argo CD normalizes, and the names of the field managers.
func (p Pair) keys() map[string]bool {
	// Argo CD adds these two before it applies entries: to a Secret, and to the ports of Endpoints.
	keys := map[string]bool{"": true, "data": true, "protocol": true}
	for _, object := range []*unstructured.Unstructured{p.Desired, p.Live, lastApplied(p.Live)} {
		if object != nil {
			addKeys(keys, object.Object)
		}
	}
	for _, entry := range managedFields(p.Live) {
		keys[entry.manager] = true
	}
	return keys
}

func addKeys(keys map[string]bool, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			keys[key] = true
			addKeys(keys, child)
		}
	case []any:
		for _, item := range value {
			addKeys(keys, item)
		}
	}
}

// without leaves out the ignores that others already say: a list item removed twice would take the next one along.
func without(ignores, others []*ignore) []*ignore {
	said := map[string]bool{}
	for _, other := range others {
		said[other.text] = true
	}
	return slices.DeleteFunc(slices.Clone(ignores), func(i *ignore) bool { return said[i.text] })
}
