package compare

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// isUnchanged reports whether the patch of a client-side sync would leave a built-in object exactly as it is.
// Argo CD's diff makes the same patch. Then it spends ten times as long on putting both sides through the Go types and
// their defaults, which cannot part two objects that are equal. Most objects of a prediction are such. A Secret is not, since
// the diff rewrites its data first.
func (e engine) isUnchanged(p Pair, ignores []*ignore) bool {
	if !e.app.LiveIsSimulated || e.app.StrategyFor(p.Desired) != argoapp.ClientSide || !kube.IsMergedStrategically(p.GroupKind) ||
		isSecret(p.GroupKind) || slices.ContainsFunc(ignores, (*ignore).isManager) {
		return false
	}
	typed, err := scheme.Scheme.New(p.Desired.GroupVersionKind())
	applied := kube.LastApplied(p.Live)
	if err != nil || applied == nil {
		return false
	}
	meta, metaErr := strategicpatch.NewPatchMetaFromStruct(typed)
	normalizer, err := e.normalizer(ignores, true)
	if err != nil || metaErr != nil {
		return false
	}
	live := p.Live.DeepCopy()
	live.SetManagedFields(nil)
	var texts [3][]byte
	for i, object := range []*unstructured.Unstructured{live, p.Desired.DeepCopy(), applied} {
		if object == applied && reflect.DeepEqual(applied, p.Desired) {
			texts[i] = texts[i-1]
			continue
		}
		if normalizer.Normalize(object) != nil {
			return false
		}
		if texts[i], err = json.Marshal(object.Object); err != nil {
			return false
		}
	}
	text, err := strategicpatch.CreateThreeWayMergePatch(texts[2], texts[1], texts[0], meta, true)
	if err != nil || string(text) == "{}" {
		return err == nil
	}
	// A patch may only delete what is absent, or order what is in order.
	var patch map[string]any
	if json.Unmarshal(text, &patch) != nil {
		return false
	}
	patched, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(live.DeepCopy().Object, patch, meta)
	return err == nil && reflect.DeepEqual(map[string]any(patched), live.Object)
}
