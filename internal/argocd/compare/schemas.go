package compare

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/util/proto"
)

// parserFor returns what Argo CD's controller builds from a cluster's OpenAPI document, and needs in order to follow
// field managers into lists. For a custom kind it is nil, under which every list is one value.
func parserFor(kind schema.GroupVersionKind) (*managedfields.GvkParser, error) {
	parser, err := builtinParser()
	if err != nil || parser.Type(kind) == nil {
		return nil, err
	}
	return parser, nil
}

// builtinParser holds no schemas, only their names: by those Argo CD finds the copies that it carries.
var builtinParser = sync.OnceValues(func() (*managedfields.GvkParser, error) {
	names := models{}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if pkg, ok := strings.CutPrefix(goType.PkgPath(), "k8s.io/api/"); ok {
			names["io.k8s.api."+strings.ReplaceAll(pkg, "/", ".")+"."+goType.Name()] = kind
		}
	}
	return managedfields.NewGVKParser(names, false)
})

// models is an OpenAPI document that says no more of each type than which kind it is.
type models map[string]schema.GroupVersionKind

func (m models) ListModels() []string { return slices.Sorted(maps.Keys(m)) }

func (m models) LookupModel(name string) proto.Schema {
	kind := map[any]any{"group": m[name].Group, "version": m[name].Version, "kind": m[name].Kind}
	return &proto.Arbitrary{BaseSchema: proto.BaseSchema{Extensions: map[string]any{"x-kubernetes-group-version-kind": []any{kind}}}}
}
