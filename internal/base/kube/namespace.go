package kube

import (
	"cmp"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// InNamespace returns the objects as Argo CD places them: one without a namespace gets the destination's
// (else default), and a cluster-scoped one loses its own. The results share all but their metadata with the input.
func InNamespace(objects []*unstructured.Unstructured, destination string) []*unstructured.Unstructured {
	isClusterScoped := clusterScoped(objects)
	placed := make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		key := KeyOf(object)
		namespace := key.Namespace
		if isClusterScoped(key.GroupKind) {
			namespace = ""
		} else if namespace == "" {
			namespace = cmp.Or(destination, "default")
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

// clusterScoped returns a test for the kinds without a namespace: the built-in ones, and those that a
// CustomResourceDefinition among the objects defines so.
func clusterScoped(objects []*unstructured.Unstructured) func(schema.GroupKind) bool {
	custom := map[schema.GroupKind]bool{}
	for _, object := range objects {
		if kind, ok := DefinedKind(object); ok {
			custom[kind] = ValueAt(object.Object, "spec", "scope") == "Cluster"
		}
	}
	return func(kind schema.GroupKind) bool { return custom[kind] || IsClusterScoped(kind) }
}
