package compare

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// An ownership is one entry of an object's managedFields.
type ownership struct {
	manager, time string
	fields        map[string]any
}

func managedFields(live *unstructured.Unstructured) []ownership {
	var list []ownership
	entries, _ := valueAt(fieldpath.Of("metadata", "managedFields"), live.Object).([]any)
	for _, item := range entries {
		entry, _ := item.(map[string]any)
		var o ownership
		o.manager, _ = entry["manager"].(string)
		o.time, _ = entry["time"].(string)
		o.fields, _ = entry["fieldsV1"].(map[string]any)
		list = append(list, o)
	}
	return list
}

// HasManagers reports whether any live object says who manages its fields. kubectl get leaves that out by default.
func (a *App) HasManagers() bool {
	for _, p := range a.Pairs {
		if p.Live != nil && len(managedFields(p.Live)) > 0 {
			return true
		}
	}
	return false
}

// managerOf returns who owns the field at an exact path: the manager that names it most closely, and of several the latest.
func managerOf(path fieldpath.Path, live map[string]any, owners []ownership) string {
	var best ownership
	deepest := 1
	for _, owner := range owners {
		if depth := owner.depth(path, live); depth > deepest || depth == deepest && owner.time >= best.time {
			best, deepest = owner, depth
		}
	}
	return best.manager
}

// depth counts the steps to the value, at the path or above it, that the manager owns. It is 0 if there is none.
func (o ownership) depth(path fieldpath.Path, value any) int {
	node := o.fields
	for depth, step := range path {
		if len(node) == 0 {
			return depth
		}
		var next any
		if items, ok := value.([]any); ok {
			value = items[step.Index]
			next = itemNode(node, value)
		} else if keys, ok := value.(map[string]any); ok {
			value, next = keys[step.Key], node["f:"+step.Key]
		}
		if next == nil {
			return 0
		}
		node, _ = next.(map[string]any)
	}
	return len(path)
}

// itemNode finds a list item, which managedFields name by their value (v:) or by some of their fields (k:).
func itemNode(list map[string]any, item any) any {
	if !isMap(item) {
		value, _ := json.Marshal(item) // it has come from JSON
		return list["v:"+string(value)]
	}
	if name, ok := fieldpath.TextAt(item, "name"); ok && list[`k:{"name":"`+name+`"}`] != nil {
		return list[`k:{"name":"`+name+`"}`]
	}
	for element, node := range list {
		var key map[string]any
		if text, ok := strings.CutPrefix(element, "k:"); ok && unmarshalExactly([]byte(text), &key) == nil && hasKey(item, key) {
			return node
		}
	}
	return nil
}

func hasKey(item any, key map[string]any) bool {
	for field := range key {
		want, _ := fieldpath.TextAt(key, field)
		if got, ok := fieldpath.TextAt(item, field); !ok || got != want {
			return false
		}
	}
	return true
}

// isPending reports whether a change comes from Git: the cluster still holds what the last sync wrote.
func isPending(c Change, p Pair, applied *unstructured.Unstructured) bool {
	if applied == nil {
		return c.Manager == common.ArgoCDSSAManager
	}
	before := valueAt(c.Steps, applied.Object)
	if reflect.DeepEqual(before, valueAt(c.Steps, p.Desired.Object)) {
		return false
	}
	// The API server may have written the applied value in its own way, as it does with quantities.
	return reflect.DeepEqual(before, valueAt(c.Steps, p.Live.Object)) || c.Manager == common.ArgoCDSSAManager || c.Manager == "kubectl-client-side-apply"
}
