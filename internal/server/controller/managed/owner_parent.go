package managed

import (
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// trackingLabels are Argo CD's default, and the one that its Helm chart sets in its place.
var trackingLabels = []string{common.LabelKeyAppInstance, "argocd.argoproj.io/instance"}

var (
	controllerNamespace = field{"status", "controllerNamespace"}
	resources           = field{"status", "resources"}
)

// TrackedBy returns the instance name in an Application's tracking annotation. Argo CD disregards one that was
// copied from another object.
func TrackedBy(app metav1.Object) (string, bool) {
	parent, object, _ := strings.Cut(app.GetAnnotations()[common.AnnotationKeyAppInstance], ":")
	return parent, object == "argoproj.io/Application:"+app.GetNamespace()+"/"+app.GetName()
}

// ParentNames returns the instance names that an Application's parent may have. A label proves nothing: Helm sets it too.
func ParentNames(app metav1.Object) []string {
	if name, ok := TrackedBy(app); ok {
		return []string{name}
	}
	var names []string
	for _, label := range trackingLabels {
		if name := app.GetLabels()[label]; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// InstanceName returns the name by which Argo CD tracks an Application's objects.
func InstanceName(app *unstructured.Unstructured) string {
	if home, _ := controllerNamespace.valueIn(app).(string); home != "" && home != app.GetNamespace() {
		return app.GetNamespace() + "_" + app.GetName()
	}
	return app.GetName()
}

// IsParent reports whether an Application with one of the child's ParentNames holds it, or has yet to say what it holds.
func IsParent(parent, child *unstructured.Unstructured) bool {
	if resources.valueIn(parent) == nil {
		return parent.GetUID() != child.GetUID()
	}
	return slices.ContainsFunc(resources.listIn(parent), func(item any) bool {
		resource, _ := item.(map[string]any)
		return resource["kind"] == "Application" && resource["name"] == child.GetName() && resource["namespace"] == child.GetNamespace()
	})
}

// Contested reports whether a parent's sync may undo a change. A client-side apply leaves alone what its manifest
// does not declare; of any other way to sync, nothing tells.
func Contested(child *unstructured.Unstructured, change Change) bool {
	return len(contested(child, change)) > 0
}

func contested(child *unstructured.Unstructured, change Change) []field {
	applied := kube.LastApplied(child)
	return slices.DeleteFunc(specFields(change), func(f field) bool { return applied != nil && f.valueIn(applied) == nil })
}

// ForParent returns the patch without which a parent app would revert a change to its child, or nil if it needs none.
func ForParent(parent, child *unstructured.Unstructured, change Change) *OwnerPatch {
	fields := contested(child, change)
	if len(fields) == 0 {
		return nil
	}
	spec, _ := parent.Object["spec"].(map[string]any)
	current := argoapp.ReadSpec(spec)
	patch := &OwnerPatch{owner: parent}
	// Under Respect a sync applies the managed entries as the parent's own, unless the record travels with them.
	if pointers := unignored(append(fields, recordPath), current.Entries, child); pointers != nil {
		patch.add(entriesPath, map[string]any{"group": "argoproj.io", "kind": "Application", "jsonPointers": pointers})
	}
	if !slices.Contains(current.SyncOptions, ignoredifferences.Respect) {
		patch.add(optionsPath, ignoredifferences.Respect)
	}
	return patch.orNil()
}
