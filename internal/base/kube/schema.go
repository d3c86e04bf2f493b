package kube

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/version"
	clientgo "k8s.io/client-go/kubernetes/scheme"
)

// A Shape is what sort of value a field holds.
type Shape uint8

// The shapes.
const (
	Unknown Shape = iota // free-form, or not in the schema
	Scalar
	Object // fixed fields
	Map    // any keys
	List
)

// A Schema describes a field of a kind, over all of the kind's versions. The nil Schema is Unknown.
type Schema struct {
	shape Shape

	// A built-in kind's fields are read from its Go types.
	types                        []reflect.Type // newest version first
	tag                          reflect.StructTag
	choice                       *choice
	required, pointer, omitEmpty bool

	// A custom kind's are read from its CRD.
	openAPI    []map[string]any
	isResource bool

	once   sync.Once
	fields map[string]*Schema
	elem   *Schema
}

type registration struct {
	root     *Schema
	versions []string // newest first
}

// registry has a scheme of its own, because other libraries add to client-go's while they run.
var registry = sync.OnceValue(func() map[schema.GroupKind]*registration {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgo.AddToScheme(scheme))
	known := scheme.AllKnownTypes()
	newestFirst := func(a, b schema.GroupVersionKind) int {
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	}
	kinds := map[schema.GroupKind]*registration{}
	for _, gvk := range slices.SortedFunc(maps.Keys(known), newestFirst) {
		kind := kinds[gvk.GroupKind()]
		if kind == nil {
			kind = &registration{root: &Schema{}}
			kinds[gvk.GroupKind()] = kind
		}
		kind.root.addType(known[gvk])
		kind.versions = append(kind.versions, gvk.Version)
	}
	return kinds
})

// IsMergedStrategically reports whether a sync patches the kind with a strategic merge patch, as it does those in client-go's
// scheme. All others, CustomResourceDefinition and APIService among them, get a JSON merge patch, whatever schema they have.
func IsMergedStrategically(kind schema.GroupKind) bool { return registry()[kind] != nil }

// SchemaOf returns the schema of a kind in client-go's scheme, else nil.
func SchemaOf(kind schema.GroupKind) *Schema {
	if found := registry()[kind]; found != nil {
		return found.root
	}
	return nil
}

// IsOnlyVersion reports whether a built-in kind has this stable version and no other.
func IsOnlyVersion(kind schema.GroupKind, version string) bool {
	found := registry()[kind]
	if found == nil {
		return IsBuiltin(kind) && version == "v1"
	}
	unstable := func(v string) bool { return strings.Contains(v, "alpha") || strings.Contains(v, "beta") }
	return slices.Equal(slices.DeleteFunc(slices.Clone(found.versions), unstable), []string{version})
}

// Shape returns what the field holds.
func (s *Schema) Shape() Shape {
	if s == nil {
		return Unknown
	}
	return s.shape
}

func marshals(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

func shapeOf(t reflect.Type) Shape {
	switch {
	case t.Name() == "RawExtension", t.Name() == "FieldsV1", t.Name() == "JSONSchemaProps":
		return Unknown
	case marshals(t):
		return Scalar // quantities, times and the like
	case t.Kind() == reflect.Struct:
		return Object
	case t.Kind() == reflect.Map:
		return Map
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return List
	}
	return Scalar
}

// Field returns an Object's field or a Map's value, and nil if there is none.
func (s *Schema) Field(name string) *Schema {
	if s.Shape() == Map {
		return s.Elem()
	}
	return s.expanded().fields[name]
}

// FieldNames lists an Object's fields in order.
func (s *Schema) FieldNames() []string { return slices.Sorted(maps.Keys(s.expanded().fields)) }

// Elem returns a List's item or a Map's value, and nil for other shapes.
func (s *Schema) Elem() *Schema { return s.expanded().elem }

// Merge reports whether a strategic patch merges a List item by item, and by which field of the items.
// Lists of plain values merge by value, with no key.
func (s *Schema) Merge() (key string, merges bool) {
	if s == nil {
		return "", false
	}
	return s.tag.Get("patchMergeKey"), s.hasStrategy("merge")
}

func (s *Schema) hasStrategy(name string) bool {
	return s != nil && strings.Contains(s.tag.Get("patchStrategy"), name)
}

var emptySchema = &Schema{}

// expanded builds the children on first use.
func (s *Schema) expanded() *Schema {
	if s == nil {
		return emptySchema
	}
	s.once.Do(func() {
		switch s.Shape() {
		case Object:
			s.fields = map[string]*Schema{}
			for _, t := range s.types {
				s.addFields(t)
			}
			for _, node := range s.openAPI {
				s.addProperties(node)
			}
			if s.isResource {
				s.addResourceFields()
			}
		case Map, List:
			s.elem = &Schema{}
			if s.RetainsKeys() {
				s.elem.tag = `patchStrategy:"retainKeys"` // a list's tag speaks of its items
			}
			for _, node := range s.openAPI {
				s.elem.addOpenAPI(node[map[Shape]string{Map: "additionalProperties", List: "items"}[s.shape]])
			}
			for _, t := range s.types {
				s.elem.addType(t.Elem())
			}
		}
	})
	return s
}

func (s *Schema) addFields(t reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			s.addFields(field.Type)
			continue
		}
		if s.fields[name] == nil {
			s.fields[name] = &Schema{
				tag: field.Tag, choice: cmp.Or(choices[t.Name()+"."+name], choices[t.Name()]),
				required: isRequired(t.Name()+"."+name, options),
				pointer:  field.Type.Kind() == reflect.Pointer, omitEmpty: strings.Contains(options, "omitempty"),
			}
		}
		s.fields[name].addType(field.Type)
	}
}

// addType keeps an older version's type only where it has the newest one's shape.
func (s *Schema) addType(t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if len(s.types) == 0 {
		s.shape = shapeOf(t)
	}
	if len(s.types) == 0 || s.types[0].Kind() == t.Kind() {
		s.types = append(s.types, t)
	}
}
