package apiserver

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// Defines returns the kind that an object defines, if it is a CustomResourceDefinition.
func Defines(object *unstructured.Unstructured) (schema.GroupKind, bool) {
	kind, isCRD := kube.DefinedKind(object)
	return kind, isCRD && object.GetAPIVersion() == apiextensionsv1.SchemeGroupVersion.String()
}

type crd struct {
	name     string
	versions map[string]crdVersion
}

type crdVersion struct {
	schema    *structural.Structural
	hasStatus bool
}

func readCRD(object *unstructured.Unstructured) (*crd, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	if rejection, ok := AsRejection(decode(object.Object, &definition)); ok {
		rejection.CRD = object.GetName()
		return nil, rejection
	}
	versions := map[string]crdVersion{}
	for i, version := range definition.Spec.Versions {
		read, fault := structuralOf(version.Schema, field.NewPath("spec", "versions").Index(i).Child("schema", "openAPIV3Schema"))
		if fault != nil {
			return nil, &Rejection{CRD: definition.Name, Field: fault.Field, Reason: fault.Detail}
		}
		written, _ := kube.ValueAt(object.Object, "spec", "versions").([]any)
		if content, _ := written[i].(map[string]any); content["served"] == false {
			continue
		}
		versions[version.Name] = crdVersion{read, version.Subresources != nil && version.Subresources.Status != nil}
	}
	return &crd{definition.Name, versions}, nil
}

func structuralOf(validation *apiextensionsv1.CustomResourceValidation, path *field.Path) (*structural.Structural, *field.Error) {
	if validation == nil || validation.OpenAPIV3Schema == nil {
		// A CRD from before Kubernetes 1.22 may have no schema, and then keeps every field.
		return anyObject(), nil
	}
	var props apiextensions.JSONSchemaProps
	if err := extensions().Convert(validation.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, field.Required(path, err.Error())
	}
	read, err := structural.NewStructural(&props)
	if err != nil {
		return nil, field.Required(path, err.Error())
	}
	if faults := structural.ValidateStructural(path, read); len(faults) > 0 {
		if faults[0].Detail == "" {
			faults[0].Detail = faults[0].Type.String()
		}
		return nil, faults[0]
	}
	return read, mergeFault(read, path)
}

// mergeFault finds what makes a structural schema useless for merging. Kubernetes' own validation would link the whole of CEL.
func mergeFault(node *structural.Structural, path *field.Path) *field.Error {
	if node == nil {
		return nil
	}
	isAbsent := func(key string) bool {
		_, isThere := cmp.Or(node.Items, anyObject()).Properties[key]
		return !isThere
	}
	switch listType := ptr.Deref(node.XListType, "atomic"); {
	case !slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean"}, node.Type):
		return field.Required(path.Child("type"), "must be object, array, string, integer, number or boolean")
	case listType != "atomic" && listType != "set" && listType != "map":
		return field.Required(path.Child("x-kubernetes-list-type"), "must be atomic, set or map")
	case listType == "map" && (len(node.XListMapKeys) == 0 || slices.ContainsFunc(node.XListMapKeys, isAbsent)):
		return field.Required(path.Child("x-kubernetes-list-map-keys"), "must name properties of the items")
	}
	fault := mergeFault(node.Items, path.Child("items"))
	if node.AdditionalProperties != nil {
		fault = cmp.Or(fault, mergeFault(node.AdditionalProperties.Structural, path.Child("additionalProperties")))
	}
	for _, name := range slices.Sorted(maps.Keys(node.Properties)) {
		fault = cmp.Or(fault, mergeFault(ptr.To(node.Properties[name]), path.Child("properties").Key(name)))
	}
	return fault
}

func anyObject() *structural.Structural {
	return &structural.Structural{Generic: structural.Generic{Type: "object"},
		Extensions: structural.Extensions{XPreserveUnknownFields: true}}
}

func (s *Server) versionOf(kind schema.GroupVersionKind) (_ *structural.Structural, hasStatus bool, _ error) {
	crd, err := s.crds[kind.GroupKind()]()
	if err != nil {
		return nil, false, err
	}
	version, ok := crd.versions[kind.Version]
	if !ok {
		err = &Rejection{Field: "apiVersion", Reason: "the CustomResourceDefinition " + crd.name + " serves no version " + kind.Version}
	}
	return version.schema, version.hasStatus, err
}

// storeCustom takes the server's steps on a custom resource, in place.
func (k *kind) storeCustom(object *unstructured.Unstructured, method Method) error {
	if !k.keepsUnknown {
		pruning.Prune(object.Object, k.custom, true)
	}
	if err := coerceMetadata(object, k.custom); err != nil {
		return err
	}
	// The server drops nulls as it decodes a request, which it does not do with the result of a server-side apply.
	if err := fillDefaults(nil, object.Object, k.custom, method != ServerSide); err != nil {
		return err
	}
	return fits(k.types, object, typed.AllowDuplicates)
}

func coerceMetadata(object *unstructured.Unstructured, custom *structural.Structural) error {
	if fault := objectmeta.Coerce(nil, object.Object, custom, true, false); fault != nil {
		return &Rejection{Field: fault.Field, Reason: "it is malformed"}
	}
	return nil
}

// fillDefaults puts a schema's defaults where a field is absent, or null though it may not be. Kubernetes' own package
// for this would link the whole of CEL.
func fillDefaults(path fieldpath.Path, value any, at *structural.Structural, dropNulls bool) error {
	keys, _ := value.(map[string]any)
	for key, property := range at.Properties {
		if _, isSet := keys[key]; !isSet && keys != nil && property.Default.Object != nil {
			keys[key] = runtime.DeepCopyJSONValue(property.Default.Object)
		}
	}
	for step, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(value) {
		inner := schemaAt(step, at)
		if inner == nil || len(path) == 0 && step.Key == "metadata" {
			continue
		}
		if child == nil && !inner.Nullable {
			switch child = runtime.DeepCopyJSONValue(inner.Default.Object); {
			case child != nil && keys != nil:
				keys[step.Key] = child
			case child != nil:
				value.([]any)[step.Index] = child
			case dropNulls && keys != nil:
				delete(keys, step.Key)
			case inner.Type != "":
				return &Rejection{Field: path.Append(step).String(), Reason: "expected " + inner.Type + ", and not null"}
			}
		}
		if err := fillDefaults(path.Append(step), child, inner, dropNulls); err != nil {
			return err
		}
	}
	return nil
}

func schemaAt(step fieldpath.Step, parent *structural.Structural) *structural.Structural {
	if step.Kind == fieldpath.Index {
		return parent.Items
	}
	if property, ok := parent.Properties[step.Key]; ok {
		return &property
	}
	if parent.AdditionalProperties != nil {
		return parent.AdditionalProperties.Structural
	}
	return nil
}
