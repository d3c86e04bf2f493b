package apiserver

import (
	"cmp"
	"sync"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/base/kube"
)

// A kind is what the server knows of one version of one.
type kind struct {
	schema.GroupVersionKind
	// scheme is set for a built-in kind and custom for a custom one. Neither is for an unknown one.
	scheme *runtime.Scheme
	custom *structural.Structural
	// keepsStatus says that the status is a subresource, which no apply changes.
	keepsStatus bool
	// keepsUnknown is for a cluster whose schema is newer than the one at hand.
	keepsUnknown bool
	types        typed.ParseableType

	// lenient is the same kind with keepsUnknown.
	lenient func() (*kind, error)
}

// kindFor returns the kind by which to treat an object. If the live one has fields that the schema lacks, it is
// the schema that is out of date.
func (s *Server) kindFor(gvk schema.GroupVersionKind, live *unstructured.Unstructured) (*kind, error) {
	if !s.Knows(gvk) {
		return &kind{GroupVersionKind: gvk, types: inferredTypes(live)}, nil
	}
	k, err := s.serving(gvk.GroupKind()).strictKind(gvk)
	if err != nil || live == nil || fits(k.types, live, typed.AllowDuplicates) == nil {
		return k, err
	}
	if k, err = k.lenient(); err != nil {
		return nil, err
	}
	if rejection, ok := AsRejection(fits(k.types, live, typed.AllowDuplicates)); ok {
		rejection.Reason += ", in the live object"
		return nil, rejection
	}
	return k, nil
}

func (s *Server) strictKind(gvk schema.GroupVersionKind) (_ *kind, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := s.kinds[gvk]; k != nil {
		return k, nil
	}
	k := &kind{GroupVersionKind: gvk, scheme: schemeOf(gvk), keepsStatus: true}
	if k.scheme == nil {
		k.custom, k.keepsStatus, err = s.versionOf(gvk)
	}
	if err != nil {
		return nil, err
	}
	lenient := *k
	lenient.keepsUnknown = true
	k.lenient = sync.OnceValues(func() (*kind, error) { return &lenient, lenient.loadTypes() })
	if err := k.loadTypes(); err != nil {
		return nil, err
	}
	s.kinds[gvk] = k
	return k, nil
}

func (k *kind) loadTypes() (err error) {
	if k.custom == nil {
		k.types = builtinTypes(k.scheme, k.GroupVersionKind, k.keepsUnknown)
		return nil
	}
	k.types, err = customTypes(k.custom, k.keepsUnknown)
	return err
}

// OwnMetadata are the keys that a server sets itself, whatever a manifest says.
var OwnMetadata = []string{"uid", "resourceVersion", "creationTimestamp", "generation"}

// store returns an object as the server keeps it, when a request would put it in the place of the live one.
func (k *kind) store(object, live *unstructured.Unstructured, method Method) (_ *unstructured.Unstructured, err error) {
	old := cmp.Or(live, &unstructured.Unstructured{Object: map[string]any{
		"metadata": map[string]any{"uid": "00000000-0000-0000-0000-000000000000", "resourceVersion": "1"},
	}}).DeepCopy()
	restore := func(keys ...string) {
		unstructured.RemoveNestedField(object.Object, keys...)
		if value := kube.ValueAt(old.Object, keys...); value != nil {
			_ = kube.SetAt(object.Object, value, keys...) // malformed metadata is refused below
		}
	}
	for _, key := range OwnMetadata {
		restore("metadata", key)
	}
	if k.keepsStatus {
		restore("status")
	}
	if err := validation.ValidateAnnotationsSize(kube.Texts(object, "metadata", "annotations")); err != nil {
		reason := err.Error()
		if method == ClientSide {
			reason += ", since client-side apply keeps a copy of the manifest there; use the sync option ServerSideApply=true"
		}
		return nil, &Rejection{Field: "metadata.annotations", Reason: reason}
	}
	switch {
	case k.scheme != nil:
		return k.storeBuiltin(object, old)
	case k.custom != nil:
		return object, k.storeCustom(object, method)
	}
	return object, coerceMetadata(object, nil)
}
