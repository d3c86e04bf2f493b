package condition

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/manifest"
)

// referredTo is met by the objects that another object of the app refers to.
func referredTo(references func(*unstructured.Unstructured) []manifest.Key) Condition {
	return Condition{Filter: func(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
		referred := map[manifest.Key]bool{}
		for _, object := range objects {
			for _, key := range references(object) {
				referred[key] = true
			}
		}
		return filter(objects, func(object *unstructured.Unstructured) bool { return referred[manifest.KeyOf(object)] })
	}}
}

var (
	horizontalPodAutoscaler = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	scaledObject            = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}
)

// scaleTargets returns the workload that an autoscaler scales.
func scaleTargets(object *unstructured.Unstructured) []manifest.Key {
	key := manifest.KeyOf(object)
	if key.GroupKind != horizontalPodAutoscaler && key.GroupKind != scaledObject {
		return nil
	}
	field := func(name string) string {
		text, _, _ := unstructured.NestedString(object.Object, "spec", "scaleTargetRef", name)
		return text
	}
	// KEDA's defaults. An HPA must give the kind, and old charts leave out its apiVersion.
	kind := schema.FromAPIVersionAndKind(cmp.Or(field("apiVersion"), "apps/v1"), cmp.Or(field("kind"), "Deployment"))
	return []manifest.Key{{GroupKind: kind.GroupKind(), Namespace: key.Namespace, Name: field("name")}}
}
