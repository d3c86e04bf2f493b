// Package stored is the one model of the entries that Argo CD holds, in an Application or in argocd-cm, whoever
// wrote them: which objects each selects, and which fields it covers.
package stored

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// An Entry is an item of ignoreDifferences.
type Entry = v1alpha1.ResourceIgnoreDifferences

// A List is one of an entry's three lists, by its field's name.
type List string

// The lists.
const (
	Pointers List = "jsonPointers"
	JQ       List = "jqPathExpressions"
	Managers List = "managedFieldsManagers"
)

// Lists has them in the order in which Argo CD works through an entry.
var Lists = []List{Pointers, JQ, Managers}

// In returns the list in an entry.
func (l List) In(entry *Entry) *[]string {
	switch l {
	case Pointers:
		return &entry.JSONPointers
	case JQ:
		return &entry.JQPathExpressions
	}
	return &entry.ManagedFieldsManagers
}

// Read returns the entries in the content of ignoreDifferences, without the items that Argo CD would reject.
func Read(list any) []Entry {
	var entries []Entry
	items, _ := list.([]any)
	for _, item := range items {
		var entry Entry
		if content, ok := item.(map[string]any); ok && runtime.DefaultUnstructuredConverter.FromUnstructured(content, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Content returns an entry as it stands in an object.
func Content(entry Entry) map[string]any {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&entry) // it holds only strings
	return content
}

// ScopeOf returns what an entry selects.
func ScopeOf(entry Entry) match.Scope {
	return match.Scope{Group: entry.Group, Kind: entry.Kind, Name: entry.Name, Namespace: entry.Namespace}
}

// An Ignore is one pointer, jq expression or manager, with its entry's scope.
type Ignore struct {
	Scope match.Scope
	List  List
	Text  string
}

// Split returns the ignores of entries, in the order in which Argo CD applies them.
func Split(entries ...Entry) []Ignore {
	var ignores []Ignore
	for _, entry := range entries {
		for _, list := range Lists {
			for _, text := range *list.In(&entry) {
				ignores = append(ignores, Ignore{ScopeOf(entry), list, text})
			}
		}
	}
	return ignores
}

// Entry returns the entry that holds this ignore alone.
func (i Ignore) Entry() Entry {
	entry := Entry{Group: i.Scope.Group, Kind: i.Scope.Kind, Name: i.Scope.Name, Namespace: i.Scope.Namespace}
	*i.List.In(&entry) = []string{i.Text}
	return entry
}

// Reach returns the fields that it names. A manager names none, and neither does what Argo CD passes over.
func (i Ignore) Reach() fieldpath.Reach {
	if i.List == JQ {
		reach, _ := fieldpath.FromJQ(i.Text)
		return reach
	}
	// Argo CD drops whatever stands before the first slash.
	_, rest, rooted := strings.Cut(i.Text, "/")
	path, err := fieldpath.FromPointer("/" + rest)
	if i.List == Managers || !rooted || err != nil {
		return fieldpath.Reach{}
	}
	for at, step := range path {
		// Argo CD reads -1 and 01 as indexes too.
		if index, err := strconv.Atoi(step.Key); err == nil {
			path[at] = fieldpath.Step{Kind: fieldpath.IndexOrKey, Key: step.Key, Index: index}
		}
	}
	return fieldpath.Reach{Paths: []fieldpath.Path{path}}
}

// RemovedItems are the list items that earlier ignores take out. Each moves the items after it up by one.
type RemovedItems struct {
	all []removedItem
	// byName spares an ignore for one object from looking at those for every other.
	byName map[string][]removedItem
}

type removedItem struct {
	Ignore
	path fieldpath.Path
}

// Add notes the items that an ignore takes out.
func (r *RemovedItems) Add(ignore Ignore) {
	if r.byName == nil {
		r.byName = map[string][]removedItem{}
	}
	kind, _ := ignore.Scope.Kinds().Only()
	for _, path := range ignore.Reach().Paths {
		if len(path) > 0 && (path.Last().IsIndex() || path.Last().Kind == fieldpath.Items) && !path[:len(path)-1].IsFlatMap(kind) {
			item := removedItem{ignore, path}
			r.all, r.byName[ignore.Scope.Name] = append(r.all, item), append(r.byName[ignore.Scope.Name], item)
		}
	}
}

// Len counts them.
func (r RemovedItems) Len() int { return len(r.all) }

// before returns the items that may be taken out of the objects that a later ignore selects.
func (r RemovedItems) before(later Ignore) []removedItem {
	if later.Scope.Name == "" {
		return r.all
	}
	return slices.Concat(r.byName[""], r.byName[later.Scope.Name])
}

// Has reports whether the same text has already taken an item out of every object that a later ignore selects.
func (r RemovedItems) Has(later Ignore) bool {
	isSame := func(item removedItem) bool { return item.Text == later.Text && item.Scope.Covers(later.Scope) }
	return slices.ContainsFunc(r.before(later), isSame)
}

// Shifting returns an ignore after which an index in a later one may name another item, and the item that it takes out.
func (r RemovedItems) Shifting(later Ignore) (Ignore, fieldpath.Path, bool) {
	paths := later.Reach().Paths
	for _, item := range r.before(later) {
		// Taking out the last item moves no other.
		if item.path.Last().Index != -1 && slices.ContainsFunc(paths, item.path.Shifts) && item.Scope.Overlaps(later.Scope) {
			return item.Ignore, item.path, true
		}
	}
	return Ignore{}, nil, false
}
