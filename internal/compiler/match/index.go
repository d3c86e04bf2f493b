package match

import (
	"slices"
	"sort"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	operator "k8s.io/apimachinery/pkg/selection"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// An Object is a desired object, in its final namespace.
type Object struct {
	kube.Key
	Content map[string]any
	// Order is its index among the objects given to NewIndex.
	Order int

	version             string
	labels, annotations labels.Set
}

// InAnyNamespace returns the object's kind and name.
func (o *Object) InAnyNamespace() kube.Key {
	return kube.Key{GroupKind: o.GroupKind, Name: o.Name}
}

// An Index finds the objects of a selection without looking at all of them.
type Index struct {
	desired []*unstructured.Unstructured
	objects []*Object

	byTerm     map[term][]*Object
	byPrefix   affixes
	bySuffix   affixes
	sameName   map[kube.Key]int
	whole      map[versionedScope][]*Object
	wholeKinds map[Scope][]KindGroup
	conditions map[string]map[int]bool
}

type versionedScope struct {
	Scope
	version string
}

// A term is something exact that an object has: a kind, a namespace, a label's key, or its key and value.
type term struct{ field, key, value string }

const anyValue = "\x00"

// NewIndex indexes an app's objects, of which those without a namespace are in the given one.
func NewIndex(objects []*unstructured.Unstructured, namespace string) *Index {
	x := &Index{
		desired:    kube.InNamespace(objects, namespace),
		byTerm:     map[term][]*Object{},
		sameName:   map[kube.Key]int{},
		whole:      map[versionedScope][]*Object{},
		wholeKinds: map[Scope][]KindGroup{},
		conditions: map[string]map[int]bool{},
	}
	for i, desired := range x.desired {
		object := &Object{
			Key: kube.KeyOf(desired), Content: desired.Object, Order: i, version: desired.GroupVersionKind().Version,
			labels: kube.Texts(desired, "metadata", "labels"), annotations: kube.Texts(desired, "metadata", "annotations"),
		}
		x.objects = append(x.objects, object)
		x.add(object)
	}
	x.byPrefix = newAffixes(x.objects, func(name string) string { return name })
	x.bySuffix = newAffixes(x.objects, reversed)
	return x
}

func (x *Index) add(object *Object) {
	x.sameName[object.InAnyNamespace()]++
	terms := []term{{field: "kind", value: object.Kind}, {field: "group", value: object.Group},
		{field: "namespace", value: object.Namespace}, {field: "name", value: object.Name}}
	for key, value := range object.labels {
		terms = append(terms, term{"labels", key, value}, term{"labels", key, anyValue})
	}
	for key, value := range object.annotations {
		terms = append(terms, term{"annotations", key, value}, term{"annotations", key, anyValue})
	}
	for _, t := range terms {
		x.byTerm[t] = append(x.byTerm[t], object)
	}
}

// Objects returns all objects, in order.
func (x *Index) Objects() []*Object { return x.objects }

// CountByName counts the objects that share one's kind and name, itself included.
func (x *Index) CountByName(object *Object) int { return x.sameName[object.InAnyNamespace()] }

// Select returns the objects of a selection, in order. Callers must not change the slice.
func (x *Index) Select(s Selection) []*Object {
	if !s.InAnyVersion().IsWhole() {
		return x.search(s)
	}
	// Many rules may share one kind.
	key := versionedScope{s.Scope(), s.version.String()}
	objects, ok := x.whole[key]
	if !ok {
		objects = x.search(s)
		x.whole[key] = objects
	}
	return objects
}

// SelectByKind groups the objects of a selection. Callers must not change the result.
func (x *Index) SelectByKind(s Selection) []KindGroup {
	if !s.IsWhole() || s.NamesVersion() {
		return ByKind(x.Select(s)...)
	}
	groups, ok := x.wholeKinds[s.Scope()]
	if !ok {
		groups = ByKind(x.Select(s)...)
		x.wholeKinds[s.Scope()] = groups
	}
	return groups
}

// WithoutImpossibleNamespace drops the namespace from a selection of a custom kind that the app itself defines
// as cluster-scoped, and reports whether it did. The parser does the same for built-in kinds.
func (x *Index) WithoutImpossibleNamespace(s Selection) (Selection, bool) {
	kind, _ := s.Kinds.Kind.Literal()
	objects := x.byTerm[term{field: "kind", value: kind}]
	if !s.NamesNamespace() || len(objects) == 0 || objects[0].Namespace != "" ||
		!s.Kinds.Has(objects[0].GroupKind) || kube.IsBuiltin(objects[0].GroupKind) {
		return s, false
	}
	s.namespace = pattern.Pattern{}
	return s, true
}

func (x *Index) search(s Selection) []*Object {
	met := x.meeting(s.condition)
	var found []*Object
	for _, object := range x.candidates(s.target) {
		if (met == nil || met[object.Order]) && s.matches(object) &&
			!slices.ContainsFunc(s.except, func(except target) bool { return except.matches(object) }) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return a.Order - b.Order })
	return found
}

// meeting returns the objects that meet a condition, by Order, or nil for no condition.
func (x *Index) meeting(name string) map[int]bool {
	if found, ok := LookupCondition(name); ok && x.conditions[name] == nil {
		kept, met := found.Filter(x.desired), map[int]bool{}
		for i, object := range x.desired {
			if len(kept) > 0 && kept[0] == object {
				kept, met[i] = kept[1:], true
			}
		}
		x.conditions[name] = met
	}
	return x.conditions[name]
}

// candidates returns the shortest list at hand that holds all of a target's objects.
func (x *Index) candidates(t target) []*Object {
	prefix, suffix := t.name.Affixes()
	lists := [][]*Object{x.byPrefix.startingWith(prefix), x.bySuffix.startingWith(reversed(suffix))}
	for field, literal := range map[string]func() (string, bool){
		"kind": t.Kinds.Kind.Literal, "group": t.Kinds.Group.Literal, "namespace": t.namespace.Literal, "name": t.name.Literal,
	} {
		if value, ok := literal(); ok {
			lists = append(lists, x.byTerm[term{field: field, value: value}])
		}
	}
	lists = append(lists, x.having("labels", t.labels)...)
	lists = append(lists, x.having("annotations", t.annotations)...)
	return slices.MinFunc(lists, func(a, b []*Object) int { return len(a) - len(b) })
}

// having returns, for each requirement that needs a key, the objects that may meet it.
func (x *Index) having(field string, requirements labels.Requirements) [][]*Object {
	var lists [][]*Object
	for _, requirement := range requirements {
		switch values := requirement.Values(); requirement.Operator() {
		case operator.Exists:
			lists = append(lists, x.byTerm[term{field, requirement.Key(), anyValue}])
		case operator.Equals, operator.DoubleEquals:
			lists = append(lists, x.byTerm[term{field, requirement.Key(), values.List()[0]}])
		case operator.In:
			var objects []*Object
			for value := range values {
				objects = append(objects, x.byTerm[term{field, requirement.Key(), value}]...)
			}
			lists = append(lists, objects)
		}
	}
	return lists
}

// affixes are objects sorted by a spelling of their name.
type affixes struct {
	texts   []string
	objects []*Object
}

func newAffixes(objects []*Object, spell func(name string) string) affixes {
	texts := make([]string, len(objects))
	for _, object := range objects {
		texts[object.Order] = spell(object.Name)
	}
	a := affixes{objects: slices.SortedFunc(slices.Values(objects), func(a, b *Object) int {
		return strings.Compare(texts[a.Order], texts[b.Order])
	})}
	for _, object := range a.objects {
		a.texts = append(a.texts, texts[object.Order])
	}
	return a
}

func (a affixes) startingWith(prefix string) []*Object {
	first := sort.SearchStrings(a.texts, prefix)
	count := sort.Search(len(a.texts)-first, func(i int) bool { return !strings.HasPrefix(a.texts[first+i], prefix) })
	return a.objects[first : first+count]
}

func reversed(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}

// A KindGroup is some objects of one kind.
type KindGroup struct {
	Kind    schema.GroupKind
	Objects []*Object
	// RunsPods is set if one of them has a pod template where a custom resource would.
	RunsPods bool
}

// ByKind groups objects, in order.
func ByKind(objects ...*Object) []KindGroup {
	var groups []KindGroup
	for _, object := range objects {
		i := slices.IndexFunc(groups, func(g KindGroup) bool { return g.Kind == object.GroupKind })
		if i < 0 {
			i, groups = len(groups), append(groups, KindGroup{Kind: object.GroupKind})
		}
		groups[i].Objects = append(groups[i].Objects, object)
		groups[i].RunsPods = groups[i].RunsPods || CustomContainers.Exists(object.Content)
	}
	return groups
}

// InScope returns the objects that an entry selects.
func (x *Index) InScope(scope Scope) []*Object { return x.search(Selection{target: scope.target()}) }
