// Package condition holds the presets' tests that a target cannot express. A preset's rule names one under "when".
package condition

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/fieldpath"
)

// A Condition chooses among an app's desired objects.
type Condition struct {
	// Filter returns those that meet it, in their order. All have their final namespace.
	Filter func(objects []*unstructured.Unstructured) []*unstructured.Unstructured
	// JQ is the same test on one object. It is empty if the test needs the others.
	JQ string
	// Reads lists the fields that JQ looks at.
	Reads []fieldpath.Path
}

// Lookup returns the condition of that name.
func Lookup(name string) (Condition, bool) {
	condition, ok := conditions[name]
	return condition, ok
}

var conditions = map[string]Condition{
	"autoscaled": referredTo(scaleTargets),
	"flux-not-applied": switchedBy(
		toggle{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"},
		toggle{"kustomize.toolkit.fluxcd.io/ssa", "ifnotpresent"},
		toggle{"kustomize.toolkit.fluxcd.io/ssa", "ignore"},
	),
	"flux-drift-detection-disabled": switchedBy(toggle{"helm.toolkit.fluxcd.io/driftDetection", "disabled"}),
}

func filter(objects []*unstructured.Unstructured, keep func(*unstructured.Unstructured) bool) []*unstructured.Unstructured {
	var kept []*unstructured.Unstructured
	for _, object := range objects {
		if keep(object) {
			kept = append(kept, object)
		}
	}
	return kept
}
