package kube

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// CRD is the kind of a CustomResourceDefinition.
var CRD = schema.GroupKind{Group: apiextensionsv1.GroupName, Kind: "CustomResourceDefinition"}

// Schemas are those of custom kinds. The nil value has none.
type Schemas map[schema.GroupKind]*Schema

// ReadSchemas returns the schemas that the CRDs among some objects define. The last CRD of a kind counts. What a
// malformed one does not say clearly is Unknown.
func ReadSchemas(lists ...[]*unstructured.Unstructured) Schemas {
	schemas := Schemas{}
	for _, object := range slices.Concat(lists...) {
		kind, ok := DefinedKind(object)
		if !ok || IsBuiltin(kind) {
			continue
		}
		root := &Schema{isResource: true}
		versions, _ := ValueAt(object.Object, "spec", "versions").([]any)
		for _, version := range versions {
			content, _ := version.(map[string]any)
			root.addOpenAPI(ValueAt(content, "schema", "openAPIV3Schema"))
		}
		schemas[kind] = root
	}
	return schemas
}

// DefinedKind returns the kind that an object defines, if it is a CRD.
func DefinedKind(object *unstructured.Unstructured) (schema.GroupKind, bool) {
	if object.GetKind() != CRD.Kind {
		return schema.GroupKind{}, false
	}
	group, _ := ValueAt(object.Object, "spec", "group").(string)
	kind, _ := ValueAt(object.Object, "spec", "names", "kind").(string)
	return schema.GroupKind{Group: group, Kind: kind}, true
}

// extensionSchemas are those of the built-in kinds that client-go's scheme lacks.
var extensionSchemas = sync.OnceValue(func() Schemas {
	return Schemas{
		CRD: SchemaOfType[apiextensionsv1.CustomResourceDefinition](),
		{Group: apiregistrationv1.GroupName, Kind: "APIService"}: SchemaOfType[apiregistrationv1.APIService](),
	}
})

// SchemaOfType returns the schema of a Go type with JSON tags.
func SchemaOfType[T any]() *Schema {
	s := &Schema{}
	s.addType(reflect.TypeFor[T]())
	return s
}

// Of returns the schema of a custom or a built-in kind, or nil if there is none.
func (all Schemas) Of(kind schema.GroupKind) *Schema {
	return cmp.Or(SchemaOf(kind), extensionSchemas()[kind], all[kind])
}

// addOpenAPI adds what one version of a CRD says of the field. Where versions disagree on its shape, it is Unknown.
func (s *Schema) addOpenAPI(value any) {
	node, _ := value.(map[string]any)
	shape := Scalar
	switch {
	case node["x-kubernetes-int-or-string"] == true:
	case node["type"] == "array":
		shape = List
	case node["type"] == nil, node["x-kubernetes-preserve-unknown-fields"] == true:
		shape = Unknown
	case node["type"] != "object":
	case node["additionalProperties"] != nil:
		shape = Map
	case node["properties"] != nil:
		shape = Object
	default:
		shape = Unknown
	}
	if len(s.openAPI) > 0 && shape != s.shape {
		shape = Unknown
	}
	s.shape, s.openAPI = shape, append(s.openAPI, node)
	s.isResource = s.isResource || node["x-kubernetes-embedded-resource"] == true
}

func (s *Schema) addProperties(node map[string]any) {
	properties, _ := node["properties"].(map[string]any)
	for name, property := range properties {
		if s.fields[name] == nil {
			s.fields[name] = &Schema{}
		}
		s.fields[name].addOpenAPI(property)
	}
}

// addResourceFields adds what every resource has, whatever its CRD says.
func (s *Schema) addResourceFields() {
	s.fields["apiVersion"], s.fields["kind"] = SchemaOfType[string](), SchemaOfType[string]()
	s.fields["metadata"] = SchemaOfType[metav1.ObjectMeta]()
}

// IsAtomicList reports whether a CRD has server-side apply take a List as one value, and not merge its items by key.
// A sync under RespectIgnoreDifferences=true takes no notice of that: see Merge.
func (s *Schema) IsAtomicList() bool {
	isKeyed := func(node map[string]any) bool { return node["x-kubernetes-list-type"] == "map" }
	return s.Shape() == List && !slices.ContainsFunc(s.openAPI, isKeyed)
}
