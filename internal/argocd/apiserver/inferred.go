package apiserver

import (
	"bytes"

	enginescheme "github.com/argoproj/gitops-engine/pkg/utils/kube/scheme"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	smd "sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	smdschema "sigs.k8s.io/structured-merge-diff/v4/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"
)

// inferredTypes stands in for a missing schema: managedFields show which lists are keyed, and by what.
func inferredTypes(live *unstructured.Unstructured) typed.ParseableType {
	all := &smd.Set{}
	if live != nil {
		for _, entry := range live.GetManagedFields() {
			if fields := new(smd.Set); entry.FieldsV1 != nil && fields.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)) == nil {
				all = all.Union(fields)
			}
		}
	}
	return typesOf(withMetadata(inferredMap(all, nil)), false)
}

func inferredType(fields *smd.Set) smdschema.TypeRef {
	var sample smd.PathElement
	items := &smd.Set{}
	fields.Members.Iterate(func(element smd.PathElement) { sample = element })
	fields.Children.Iterate(func(element smd.PathElement) {
		if sample = element; element.Key != nil {
			items = items.Union(fields.WithPrefix(element))
		}
	})
	// The desired value may have another shape than the live one.
	anything, _ := enginescheme.StaticParser().Schema.Resolve(deduced)
	list := &smdschema.List{ElementRelationship: smdschema.Associative}
	switch {
	case sample.Key != nil:
		for _, field := range *sample.Key {
			list.Keys = append(list.Keys, field.Name)
		}
		list.ElementType.Inlined.Map, anything.List = inferredMap(items, list.Keys), list
	case sample.Value != nil:
		list.ElementType.Inlined.Scalar, anything.List = ptr.To(smdschema.Untyped), list
	case sample.FieldName != nil:
		anything.Map = inferredMap(fields, nil)
	}
	return smdschema.TypeRef{Inlined: anything}
}

// inferredMap returns the type of a map, which is a list's item if it has keys.
func inferredMap(fields *smd.Set, keys []string) *smdschema.Map {
	inferred := &smdschema.Map{ElementType: deduced}
	for _, key := range keys {
		inferred.Fields = append(inferred.Fields, smdschema.StructField{Name: key, Type: deduced, Default: absentKey})
	}
	fields.Children.Iterate(func(element smd.PathElement) {
		if name := element.FieldName; name != nil {
			inferred.Fields = append(inferred.Fields, smdschema.StructField{Name: *name, Type: inferredType(fields.WithPrefix(element))})
		}
	})
	return inferred
}
