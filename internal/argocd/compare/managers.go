package compare

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	smd "sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// HasManagers reports whether any live object says who manages its fields. kubectl get leaves that out by default.
func (a *App) HasManagers() bool {
	return slices.ContainsFunc(a.Pairs, func(p Pair) bool { return p.Live != nil && len(p.Live.GetManagedFields()) > 0 })
}

// fieldManagers has the manager of each field of a live object, by JSON pointer.
type fieldManagers struct {
	// named are the fields that a manager lists. atomic are those of them whose whole content it owns.
	named, atomic map[string]string
}

// managersOf reads managedFields. Of several managers of one field, the latest counts, and Argo CD only if it is alone:
// a sync that applies the value which another has set makes it an owner too.
func managersOf(live *unstructured.Unstructured) fieldManagers {
	m, entries := fieldManagers{map[string]string{}, map[string]string{}}, live.GetManagedFields()
	rank := func(entry metav1.ManagedFieldsEntry) int {
		if entry.Manager == common.ArgoCDSSAManager {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(entries, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(rank(a)-rank(b), ptr.Deref(a.Time, metav1.Time{}).Compare(ptr.Deref(b.Time, metav1.Time{}).Time))
	})
	for _, entry := range entries {
		if fields := new(smd.Set); entry.FieldsV1 != nil && fields.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)) == nil {
			m.add(entry.Manager, fields, nil, live.Object)
		}
	}
	return m
}

func (m fieldManagers) add(manager string, fields *smd.Set, path fieldpath.Path, content any) {
	// Any item of a keyed list shows which fields make up the key.
	var key *value.FieldList
	fields.Children.Iterate(func(element smd.PathElement) { key = element.Key })
	for step, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(content) {
		element := elementOf(step, child, key)
		pointer, _ := path.Append(step).Pointer()
		if inside, ok := fields.Children.Get(element); ok {
			m.named[pointer] = manager
			m.add(manager, inside, path.Append(step), child)
		} else if fields.Members.Has(element) {
			m.named[pointer], m.atomic[pointer] = manager, manager
		}
	}
}

// elementOf returns what managedFields call a mapping's key or a list's item.
func elementOf(step fieldpath.Step, child any, key *value.FieldList) smd.PathElement {
	item, isMap := child.(map[string]any)
	switch {
	case step.Kind == fieldpath.Key:
		return smd.PathElement{FieldName: &step.Key}
	case key == nil || !isMap:
		return smd.PathElement{Value: ptr.To(value.NewValueInterface(child))}
	}
	own := slices.Clone(*key)
	for i, field := range own {
		own[i].Value = value.NewValueInterface(item[field.Name])
	}
	return smd.PathElement{Key: &own}
}

// of returns the manager of the field at an exact path, or of the nearest atomic value around it.
func (m fieldManagers) of(path fieldpath.Path) string {
	for owners := m.named; len(path) > 0; owners, path = m.atomic, path[:len(path)-1] {
		if pointer, _ := path.Pointer(); owners[pointer] != "" {
			return owners[pointer]
		}
	}
	return ""
}
