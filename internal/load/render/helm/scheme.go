package helm

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Helm's chartutil adds CustomResourceDefinition to client-go's scheme as it starts, only to list the API versions.
// Argo CD's diff code reads the same scheme, and would then drop a CRD's zero values, which Argo CD does not.
func init() {
	maps.DeleteFunc(scheme.Scheme.AllKnownTypes(), func(kind schema.GroupVersionKind, _ reflect.Type) bool {
		return kind.Group == "apiextensions.k8s.io"
	})
}
