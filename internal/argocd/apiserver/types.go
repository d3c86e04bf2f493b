package apiserver

import (
	"maps"
	"slices"
	"strings"

	enginescheme "github.com/argoproj/gitops-engine/pkg/utils/kube/scheme"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"
	smdschema "sigs.k8s.io/structured-merge-diff/v4/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"
)

// The types in this file are structured-merge-diff's: they say how lists and maps merge.

// rootName is the name of the object's own type.
const rootName = "root"

var (
	// deduced merges maps key by key, and takes each list for one value.
	deduced = smdschema.TypeRef{NamedType: ptr.To("__untyped_deduced_")}
	// metadata is the same in every kind.
	metadata = smdschema.StructField{
		Name: "metadata", Type: smdschema.TypeRef{NamedType: ptr.To("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")},
	}
)

// typesOf returns an object's type, with those of Kubernetes that it may refer to.
func typesOf(root smdschema.Atom, keepUnknown bool) typed.ParseableType {
	all := append(slices.Clone(enginescheme.StaticParser().Schema.Types), smdschema.TypeDef{Name: rootName, Atom: root})
	for i, def := range all {
		if fields := def.Map; keepUnknown && fields != nil && len(fields.Fields) > 0 {
			all[i].Map = &smdschema.Map{Fields: fields.Fields, ElementType: deduced, ElementRelationship: fields.ElementRelationship}
		}
	}
	return typed.ParseableType{Schema: &smdschema.Schema{Types: all}, TypeRef: smdschema.TypeRef{NamedType: ptr.To(rootName)}}
}

// withMetadata returns the type of an object that has the usual metadata, and otherwise is as in a type.
func withMetadata(object *smdschema.Map) smdschema.Atom {
	others := slices.DeleteFunc(slices.Clone(object.Fields), func(field smdschema.StructField) bool { return field.Name == metadata.Name })
	return smdschema.Atom{Map: &smdschema.Map{Fields: append(others, metadata), ElementType: object.ElementType}}
}

func builtinTypes(scheme *runtime.Scheme, kind schema.GroupVersionKind, keepUnknown bool) typed.ParseableType {
	goType := scheme.AllKnownTypes()[kind]
	name := "io.k8s." + strings.ReplaceAll(strings.TrimPrefix(goType.PkgPath(), "k8s.io/"), "/", ".") + "." + goType.Name()
	if def, ok := enginescheme.StaticParser().Schema.FindNamedType(name); ok {
		return typesOf(def.Atom, keepUnknown)
	}
	// CustomResourceDefinition and APIService are not among them, and have no keyed list outside of their status.
	return typesOf(withMetadata(&smdschema.Map{ElementType: deduced}), keepUnknown)
}

func customTypes(custom *structural.Structural, keepUnknown bool) (typed.ParseableType, error) {
	custom = custom.DeepCopy()
	custom.XEmbeddedResource = true
	visit(custom, func(node *structural.Structural) {
		if node.XEmbeddedResource && node.Type == "object" {
			text := structural.Structural{Generic: structural.Generic{Type: "string"}}
			properties := map[string]structural.Structural{"apiVersion": text, "kind": text}
			maps.Copy(properties, node.Properties)
			properties["metadata"], node.Properties = *anyObject(), properties
		}
	})
	converted, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{rootName: custom.ToKubeOpenAPI()}, keepUnknown)
	if err != nil {
		return typed.ParseableType{}, &Rejection{Reason: "the schema in its CustomResourceDefinition is malformed: " + err.Error()}
	}
	root, _ := converted.FindNamedType(rootName)
	return typesOf(withMetadata(root.Map), keepUnknown), nil
}

// visit lets a function change each node of a schema, parents first.
func visit(root *structural.Structural, change func(*structural.Structural)) {
	(&structural.Visitor{Structural: func(node *structural.Structural) bool {
		change(node)
		return true
	}}).Visit(root)
}
