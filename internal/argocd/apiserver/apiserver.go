// Package apiserver works out, without a cluster, what a Kubernetes API server stores when an object is applied. It
// prunes, defaults and respells as the server does, and runs Kubernetes' own field manager. It runs no admission and
// no controller, and validates no more than the names and types of fields.
package apiserver

import (
	"cmp"
	"maps"
	"sync"

	"github.com/argoproj/argo-cd/v2/common"
	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgo "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A Server knows the built-in kinds and some custom ones. It holds no objects, and is safe for concurrent use.
type Server struct {
	crds map[schema.GroupKind]func() (*crd, error)
	// parent, if set, answers for every other kind.
	parent *Server

	mu        sync.Mutex
	kinds     map[schema.GroupVersionKind]*kind
	published map[publication]typed.ParseableType
}

// New returns a server with the CustomResourceDefinitions among some objects. Of several for one kind, the last counts.
func New(objects []*unstructured.Unstructured) *Server {
	s := &Server{
		crds:      map[schema.GroupKind]func() (*crd, error){},
		kinds:     map[schema.GroupVersionKind]*kind{},
		published: map[publication]typed.ParseableType{},
	}
	for _, object := range objects {
		if defined, ok := Defines(object); ok {
			s.crds[defined] = sync.OnceValues(func() (*crd, error) { return readCRD(object) })
		}
	}
	return s
}

// With returns a server that has the CustomResourceDefinitions among some objects too. The two share every other schema,
// so that it is parsed once.
func (s *Server) With(objects []*unstructured.Unstructured) *Server {
	child := New(objects)
	child.parent = s
	return child
}

// serving returns the server that holds a kind's schema, if any does.
func (s *Server) serving(kind schema.GroupKind) *Server {
	if s.parent != nil && s.crds[kind] == nil {
		return s.parent.serving(kind)
	}
	return s
}

// Knows reports whether the server has a kind's schema. For any other kind it keeps every field, adds no default,
// and takes the keys of lists from the live object's managedFields.
func (s *Server) Knows(kind schema.GroupVersionKind) bool {
	return s.serving(kind.GroupKind()).crds[kind.GroupKind()] != nil || schemeOf(kind) != nil
}

// CheckCRD returns a [*Rejection] if an object is a malformed CustomResourceDefinition, or is defined by one. Malformed is
// one with a field of the wrong type, or with a schema that is not structural.
func (s *Server) CheckCRD(object *unstructured.Unstructured) (err error) {
	if _, isCRD := Defines(object); isCRD {
		_, err = readCRD(object)
		if rejection, ok := AsRejection(err); ok {
			rejection.CRD = ""
		}
	} else if kind := object.GroupVersionKind().GroupKind(); s.serving(kind).crds[kind] != nil {
		_, err = s.serving(kind).crds[kind]()
	}
	return err
}

// A Method is a way to apply.
type Method int

// The methods.
const (
	// ClientSide is kubectl apply: a three-way patch, and the last-applied annotation.
	ClientSide Method = iota
	// ServerSide is server-side apply, which Argo CD forces past every conflict.
	ServerSide
	// Replace is kubectl create or replace, which keeps no record of the manifest.
	Replace
)

// Apply returns what the server stores when Argo CD applies an object. Live is nil if there is none yet. Neither is
// changed. If the server would refuse the object or its CRD, the error is a [*Rejection].
func (s *Server) Apply(desired, live *unstructured.Unstructured, method Method) (*unstructured.Unstructured, error) {
	return s.write(desired, live, method, common.ArgoCDSSAManager)
}

// Update is Apply for a controller, which replaces the live object.
func (s *Server) Update(object, live *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	return s.write(object, live, Replace, manager)
}

func (s *Server) write(desired, live *unstructured.Unstructured, method Method, writer string) (*unstructured.Unstructured, error) {
	k, err := s.kindFor(desired.GroupVersionKind(), live)
	if err != nil {
		return nil, err
	}
	manager, err := k.fieldManager()
	if err != nil {
		return nil, err
	}
	before := &unstructured.Unstructured{}
	before.SetGroupVersionKind(k.GroupVersionKind)
	before = cmp.Or(live, before).DeepCopy()
	if method != ServerSide {
		if desired = desired.DeepCopy(); method == ClientSide {
			if desired, err = patchClientSide(desired, live); err != nil {
				return nil, reject(err)
			}
		}
		stored, err := k.store(desired, live, method)
		if err != nil {
			return nil, err
		}
		return asUnstructured(manager.Update(before, stored, writer))
	}
	if err := cmp.Or(fits(k.types, desired), k.checkExtensionFields(desired)); err != nil {
		return nil, err
	}
	merged, err := asUnstructured(manager.Apply(before, desired.DeepCopy(), writer, true))
	if err != nil {
		return nil, err
	}
	return k.store(merged, live, method)
}

// patchClientSide returns the object that kubectl apply sends, or that its patch makes of the live one. It changes desired.
func patchClientSide(desired, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	unstructured.RemoveNestedField(desired.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	// kubectl records an empty map where there are no annotations.
	annotations, _ := kube.ValueAt(desired.Object, "metadata", "annotations").(map[string]any)
	recorded := map[string]any{}
	maps.Copy(recorded, annotations)
	if err := kube.SetAt(desired.Object, recorded, "metadata", "annotations"); err != nil {
		return nil, err
	}
	recorded[corev1.LastAppliedConfigAnnotation] = string(kube.JSON(desired.Object)) + "\n"
	if live == nil {
		dropNulls(desired.Object)
		return desired, nil
	}
	original := []byte(kube.Texts(live, "metadata", "annotations")[corev1.LastAppliedConfigAnnotation])
	text, err := threeWayMerge(desired.GroupVersionKind(), original, kube.JSON(desired.Object), kube.JSON(live.Object))
	if err != nil {
		return nil, err
	}
	patched := &unstructured.Unstructured{}
	return patched, patched.UnmarshalJSON(text)
}

// dropNulls does what kubectl does before it creates an object, so that a null means the same as in a later patch.
func dropNulls(value any) {
	if fields, ok := value.(map[string]any); ok {
		maps.DeleteFunc(fields, func(_ string, child any) bool { return child == nil })
	}
	for _, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(value) {
		dropNulls(child)
	}
}

func threeWayMerge(kind schema.GroupVersionKind, original, desired, live []byte) ([]byte, error) {
	if !kube.IsMergedStrategically(kind.GroupKind()) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, desired, live)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(live, patch)
	}
	goType, err := clientgo.Scheme.New(kind)
	if err != nil {
		return nil, err
	}
	lookup, err := strategicpatch.NewPatchMetaFromStruct(goType)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, desired, live, lookup, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(live, patch, lookup)
}
