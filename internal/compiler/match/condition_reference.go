package match

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/ordered"
)

// referredTo is met by the objects that another object of the app refers to.
func referredTo(references func(*unstructured.Unstructured) []kube.Key) Condition {
	return Condition{Filter: func(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
		referred := map[kube.Key]bool{}
		for _, object := range objects {
			for _, key := range references(object) {
				referred[key] = true
			}
		}
		return ordered.Filter(objects, func(object *unstructured.Unstructured) bool { return referred[kube.KeyOf(object)] })
	}}
}

var (
	horizontalPodAutoscaler = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	scaledObject            = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}
	rollout                 = schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}
	virtualService          = schema.GroupKind{Group: "networking.istio.io", Kind: "VirtualService"}
)

// scaleTargets returns the workload that an autoscaler scales.
func scaleTargets(object *unstructured.Unstructured) []kube.Key {
	key := kube.KeyOf(object)
	if key.GroupKind != horizontalPodAutoscaler && key.GroupKind != scaledObject {
		return nil
	}
	field := func(name string) string {
		text, _, _ := unstructured.NestedString(object.Object, "spec", "scaleTargetRef", name)
		return text
	}
	// KEDA's defaults. An HPA must give the kind, and old charts leave out its apiVersion.
	kind := schema.FromAPIVersionAndKind(cmp.Or(field("apiVersion"), "apps/v1"), cmp.Or(field("kind"), "Deployment"))
	return []kube.Key{{GroupKind: kind.GroupKind(), Namespace: key.Namespace, Name: field("name")}}
}

var (
	strategy = fieldpath.Of("spec", "strategy")
	istio    = strategy.Append(fieldpath.Of("canary", "trafficRouting", "istio")...)

	serviceNames = []fieldpath.Path{
		fieldpath.Of("blueGreen", "activeService"), fieldpath.Of("blueGreen", "previewService"),
		fieldpath.Of("canary", "stableService"), fieldpath.Of("canary", "canaryService"),
		fieldpath.Of("canary", "pingPong", "pingService"), fieldpath.Of("canary", "pingPong", "pongService"),
	}
	virtualServiceNames = []fieldpath.Path{
		fieldpath.Of("virtualService", "name"),
		fieldpath.Of("virtualServices").Append(fieldpath.Step{Kind: fieldpath.Every}).Append(fieldpath.Of("name")...),
	}
)

// trafficTargets returns the Services and VirtualServices that a Rollout edits.
func trafficTargets(object *unstructured.Unstructured) []kube.Key {
	key := kube.KeyOf(object)
	if key.GroupKind != rollout {
		return nil
	}
	var targets []kube.Key
	for _, name := range textsAt(object, strategy, serviceNames) {
		targets = append(targets, kube.Key{GroupKind: fieldpath.Service, Namespace: key.Namespace, Name: name})
	}
	for _, reference := range textsAt(object, istio, virtualServiceNames) {
		// One in another namespace is written name.namespace, or as a longer host name.
		name, rest, _ := strings.Cut(reference, ".")
		namespace, _, _ := strings.Cut(rest, ".")
		targets = append(targets, kube.Key{GroupKind: virtualService, Namespace: cmp.Or(namespace, key.Namespace), Name: name})
	}
	return targets
}

func textsAt(object *unstructured.Unstructured, parent fieldpath.Path, paths []fieldpath.Path) []string {
	var texts []string
	for _, path := range paths {
		for _, value := range parent.Append(path...).Find(object.Object) {
			if text, ok := value.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
