package ignoredifferences_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"unsafe"

	"github.com/argoproj/argo-cd/v2/controller"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	gitopssync "github.com/argoproj/gitops-engine/pkg/sync"
	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
)

// normalizeTargetResources is the function with which Argo CD's controller patches what it syncs under Respect.
// Its argument is a *comparisonResult.
//
//go:linkname normalizeTargetResources github.com/argoproj/argo-cd/v2/controller.normalizeTargetResources
func normalizeTargetResources(comparison unsafe.Pointer) ([]object, error)

// respected returns what Argo CD would apply in place of a desired object.
func respected(t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences, desired, live object) (object, error) {
	// The type is unexported, but an exported method returns it.
	compare, _ := reflect.TypeFor[controller.AppStateManager]().MethodByName("CompareAppState")
	comparison := reflect.New(compare.Type.Out(0).Elem())
	for name, value := range map[string]any{
		"reconciliationResult": gitopssync.ReconciliationResult{Live: []object{live}, Target: []object{desired}},
		"diffConfig":           testutil.DiffConfig(t, entries, nil),
	} {
		field := comparison.Elem().FieldByName(name)
		reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
	}
	patched, err := normalizeTargetResources(comparison.UnsafePointer())
	if err != nil {
		return nil, err
	}
	return patched[0], nil
}

// applied returns the live object after a client-side apply: kubectl's three-way patch, applied as the API server does.
func applied(desired, live object) (object, error) {
	desired = withLastApplied(desired)
	last, modified, current := []byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), asJSON(desired), asJSON(live)
	var patch, result []byte
	typed, err := scheme.Scheme.New(desired.GroupVersionKind())
	if runtime.IsNotRegisteredError(err) {
		if patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(last, modified, current); err == nil {
			result, err = jsonpatch.MergePatch(current, patch)
		}
	} else {
		meta, _ := strategicpatch.NewPatchMetaFromStruct(typed)
		if patch, err = strategicpatch.CreateThreeWayMergePatch(last, modified, current, meta, true); err == nil {
			result, err = strategicpatch.StrategicMergePatch(current, patch, typed)
		}
	}
	if err != nil {
		return nil, err
	}
	after := &unstructured.Unstructured{}
	return after, after.UnmarshalJSON(result)
}

func withLastApplied(manifest object) object {
	annotated := manifest.DeepCopy()
	annotations := kube.Texts(manifest, "metadata", "annotations")
	annotations[corev1.LastAppliedConfigAnnotation] = string(asJSON(manifest))
	annotated.SetAnnotations(annotations)
	return annotated
}

func asJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
