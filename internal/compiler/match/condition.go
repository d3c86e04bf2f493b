package match

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// A Condition chooses among an app's desired objects.
type Condition struct {
	// Summary says when it is met.
	Summary string
	// Filter returns those that meet it, in their order. All have their final namespace.
	Filter func(objects []*unstructured.Unstructured) []*unstructured.Unstructured
	// JQ is the same test on one object. It is empty if the test needs the others.
	JQ string
	// Reads lists the fields that JQ looks at.
	Reads []fieldpath.Path
}

// LookupCondition returns the condition of that name.
func LookupCondition(name string) (Condition, bool) {
	condition, ok := conditions[name]
	return condition, ok
}

var conditions = map[string]Condition{
	"autoscaled": referredTo(scaleTargets).meaning("an autoscaler of the app targets the object"),
	"rolled-out": referredTo(trafficTargets).meaning("a Rollout of the app sends traffic through the object"),
	"ca-injected": annotatedWith(onObject,
		"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
	).meaning("the object has one of the CA injector's annotations"),
	"reloaded": annotatedWith(onObjectOrPods,
		"reloader.stakater.com/auto", "reloader.stakater.com/search", "*.reloader.stakater.com/auto", "*.reloader.stakater.com/reload",
	).meaning("the workload or its pod template has an annotation that opts into Reloader"),
	"flux-not-applied": switchedBy(
		toggle{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"},
		toggle{"kustomize.toolkit.fluxcd.io/ssa", "ifnotpresent"},
		toggle{"kustomize.toolkit.fluxcd.io/ssa", "ignore"},
	).meaning("the object carries reconcile: disabled, ssa: IfNotPresent or ssa: Ignore"),
	"flux-drift-detection-disabled": switchedBy(
		toggle{"helm.toolkit.fluxcd.io/driftDetection", "disabled"},
	).meaning("the object carries driftDetection: disabled"),
}

func (c Condition) meaning(summary string) Condition {
	c.Summary = summary
	return c
}
