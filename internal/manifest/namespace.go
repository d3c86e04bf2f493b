package manifest

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/kinds"
)

// InNamespace returns the objects as Argo CD places them: one without a namespace gets the destination's,
// and a cluster-scoped one loses its own. The results share all but their metadata with the input.
func InNamespace(objects []*unstructured.Unstructured, destination string) []*unstructured.Unstructured {
	isClusterScoped := ClusterScoped(objects)
	placed := make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		key := KeyOf(object)
		namespace := key.Namespace
		if isClusterScoped(key.GroupKind) {
			namespace = ""
		} else if namespace == "" {
			namespace = destination
		}
		placed[i] = object
		if metadata, ok := object.Object["metadata"].(map[string]any); ok && namespace != key.Namespace {
			placed[i] = &unstructured.Unstructured{Object: maps.Clone(object.Object)}
			placed[i].Object["metadata"] = maps.Clone(metadata)
			placed[i].SetNamespace(namespace)
		}
	}
	return placed
}

// ClusterScoped returns a test for the kinds without a namespace: the built-in ones, and those that a
// CustomResourceDefinition among the objects defines so.
func ClusterScoped(objects []*unstructured.Unstructured) func(schema.GroupKind) bool {
	custom := map[schema.GroupKind]bool{}
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			continue
		}
		group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
		scope, _, _ := unstructured.NestedString(object.Object, "spec", "scope")
		custom[schema.GroupKind{Group: group, Kind: kind}] = scope == "Cluster"
	}
	return func(kind schema.GroupKind) bool { return custom[kind] || kinds.IsClusterScoped(kind) }
}

// Metadata returns an object's "labels" or "annotations". Unlike GetLabels and GetAnnotations, it does not
// lose them all to one value that is not a string.
func Metadata(object *unstructured.Unstructured, field string) map[string]string {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", field)
	content, _ := value.(map[string]any)
	texts := make(map[string]string, len(content))
	for key := range content {
		if text, ok := fieldpath.TextAt(content, key); ok {
			texts[key] = text
		}
	}
	return texts
}
