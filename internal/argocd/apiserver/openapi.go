package apiserver

import (
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	openapiv2 "k8s.io/apiextensions-apiserver/pkg/controller/openapi/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/util/proto"
	smdschema "sigs.k8s.io/structured-merge-diff/v4/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/base/argoversion"
)

// absentKey stands for a key field that a list item leaves out. Such an item is not the one that has the field.
const absentKey = "(absent)"

// Parser returns what a release of Argo CD builds for a kind from the server's OpenAPI document, and merges lists by.
// Live may be nil. If it does not fit the schema, or the CRD is malformed, the error is a [*Rejection].
func (s *Server) Parser(
	gvk schema.GroupVersionKind, live *unstructured.Unstructured, version argoversion.Version,
) (*managedfields.GvkParser, error) {
	k, err := s.kindFor(gvk, live)
	if err != nil {
		return nil, err
	}
	types := k.types
	if k.custom != nil {
		if types, err = s.serving(gvk.GroupKind()).publishedTypes(k, version.Has(argoversion.AllowsAbsentListKeys)); err != nil {
			return nil, err
		}
	}
	// A parser can be made only from an OpenAPI document. This one names the kind, and then gets the types.
	parser, err := managedfields.NewGVKParser(oneModel(gvk), false)
	if err != nil {
		return nil, err
	}
	parser.Type(gvk).Schema.Types = types.Schema.Types
	return parser, nil
}

type publication struct {
	kind            *kind
	allowAbsentKeys bool
}

// publishedTypes returns a custom kind's types as OpenAPI v2 has them: without defaults, and without any schema
// for what is nullable or keeps unknown fields.
func (s *Server) publishedTypes(k *kind, allowAbsentKeys bool) (types typed.ParseableType, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if types, ok := s.published[publication{k, allowAbsentKeys}]; ok {
		return types, nil
	}
	published := openapiv2.ToStructuralOpenAPIV2(k.custom)
	visit(published, func(node *structural.Structural) {
		if node.Default.Object = nil; node.Items == nil {
			node.XListType, node.XListMapKeys = nil, nil
		}
	})
	visit(published, func(list *structural.Structural) {
		for _, key := range list.XListMapKeys {
			if property, ok := list.Items.Properties[key]; ok && allowAbsentKeys {
				property.Default.Object = absentKey
				list.Items.Properties[key] = property
			}
		}
	})
	if published.XPreserveUnknownFields {
		types = typesOf(smdschema.Atom{Map: &smdschema.Map{ElementType: deduced}}, false)
	} else if types, err = customTypes(published, k.keepsUnknown); err != nil {
		return types, err
	}
	s.published[publication{k, allowAbsentKeys}] = types
	return types, nil
}

// oneModel is an OpenAPI document that says no more than that its one type is of a kind.
type oneModel schema.GroupVersionKind

func (oneModel) ListModels() []string { return []string{rootName} }

func (m oneModel) LookupModel(string) proto.Schema {
	kind := map[any]any{"group": m.Group, "version": m.Version, "kind": m.Kind}
	return &proto.Arbitrary{BaseSchema: proto.BaseSchema{Extensions: map[string]any{"x-kubernetes-group-version-kind": []any{kind}}}}
}
