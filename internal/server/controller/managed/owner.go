package managed

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A field leads to something on an Application that the controller writes.
type field []string

var (
	entriesPath = field{"spec", "ignoreDifferences"}
	optionsPath = field{"spec", "syncPolicy", "syncOptions"}
	recordPath  = field{"metadata", "annotations", Annotation}
)

// specFields returns the lists to protect for a change. Entries always count, since they follow where only
// Respect is managed so far, and one patch should do.
func specFields(change Change) []field {
	switch {
	case change.Record == "":
		return nil
	case change.Respect:
		return []field{entriesPath, optionsPath}
	}
	return []field{entriesPath}
}

func (f field) valueIn(object *unstructured.Unstructured) any {
	return kube.ValueAt(object.Object, f...)
}

func (f field) listIn(object *unstructured.Unstructured) []any {
	list, _ := f.valueIn(object).([]any)
	return list
}

func (f field) pointer() string {
	pointer, _ := fieldpath.Of(f...).Pointer() // literal keys always have one
	return pointer
}

// unignored returns the pointers of the fields that an owner's entries do not ignore on an Application.
func unignored(fields []field, entries []stored.Entry, app *unstructured.Unstructured) []string {
	var ignored []fieldpath.Path
	for _, ignore := range stored.Split(entries...) {
		if reach := ignore.Reach(); ignore.Scope.Has(kube.KeyOf(app)) && !reach.Conditional {
			ignored = append(ignored, reach.Paths...)
		}
	}
	var pointers []string
	for _, f := range fields {
		if !slices.ContainsFunc(ignored, f.isWithin) {
			pointers = append(pointers, f.pointer())
		}
	}
	return pointers
}

func (f field) isWithin(path fieldpath.Path) bool {
	return len(path) > 0 && len(path) <= len(f) && path.Is(f[:len(path)]...)
}

// An OwnerPatch is a JSON patch for an owner. It only adds, so it replaces nothing that the owner has.
type OwnerPatch struct {
	owner      *unstructured.Unstructured
	operations []operation
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// add appends an item to one of the owner's lists, and makes the list and its parents where they are absent.
func (p *OwnerPatch) add(list field, item any) {
	if list.valueIn(p.owner) != nil {
		p.operations = append(p.operations, operation{"add", list.pointer() + "/-", item})
		return
	}
	var value any = []any{item}
	for last := len(list) - 1; list[:last].valueIn(p.owner) == nil; last-- {
		list, value = list[:last], map[string]any{list[last]: value}
	}
	p.operations = append(p.operations, operation{"add", list.pointer(), value})
}

func (p *OwnerPatch) orNil() *OwnerPatch {
	if len(p.operations) == 0 {
		return nil
	}
	return p
}

// Owner returns the kind and name of the object to patch.
func (p *OwnerPatch) Owner() string { return p.owner.GetKind() + " " + p.owner.GetName() }

// Command returns the kubectl command that applies the patch. Kubernetes allows no name that a shell would read.
func (p *OwnerPatch) Command() string {
	text, _ := json.Marshal(p.operations) // plain data
	return fmt.Sprintf("kubectl patch %ss.argoproj.io %s -n %s --type json -p '%s'",
		strings.ToLower(p.owner.GetKind()), p.owner.GetName(), p.owner.GetNamespace(), text)
}
