package ignoredifferences_test

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftrules/driftrules/internal/base/kube"
)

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
