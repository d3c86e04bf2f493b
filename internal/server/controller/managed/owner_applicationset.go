package managed

import (
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/compiler/stored"
)

var (
	setEntries     = field{"spec", "ignoreApplicationDifferences"}
	setAnnotations = field{"spec", "preservedFields", "annotations"}
	setPolicy      = field{"spec", "syncPolicy", "applicationsSync"}
)

// ApplicationSetName names the ApplicationSet, in the Application's own namespace, that generated it. It is empty if none did.
func ApplicationSetName(app metav1.Object) string {
	for _, reference := range app.GetOwnerReferences() {
		if reference.Kind == "ApplicationSet" {
			return reference.Name
		}
	}
	return ""
}

// ForApplicationSet returns the patch without which an ApplicationSet would revert a change to an Application
// that it generated, or nil if it needs none.
func ForApplicationSet(set, app *unstructured.Unstructured, change Change) *OwnerPatch {
	policy, _ := setPolicy.valueIn(set).(string)
	if change.Record == "" || policy != "" && !v1alpha1.ApplicationsSyncPolicy(policy).AllowUpdate() {
		return nil
	}
	entries := stored.Read(setEntries.valueIn(set))
	for i := range entries {
		entries[i].Group, entries[i].Kind = "argoproj.io", "Application"
	}
	patch := &OwnerPatch{owner: set}
	if pointers := unignored(specFields(change), entries, app); pointers != nil {
		patch.add(setEntries, map[string]any{"jsonPointers": pointers})
	}
	if !slices.Contains(setAnnotations.listIn(set), any(Annotation)) && unignored([]field{recordPath}, entries, app) != nil {
		patch.add(setAnnotations, Annotation)
	}
	return patch.orNil()
}
