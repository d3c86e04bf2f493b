package compare

import (
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgo "k8s.io/client-go/kubernetes/scheme"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// markWithheld names, on each visible change that a sync under RespectIgnoreDifferences=true would leave as it is, the
// stored entry that causes this.
func (j *judge) markWithheld(p Pair, changes []Change, stored []*ignore) {
	isVisible := func(c Change) bool { return c.IgnoredBy == "" }
	if !j.app.HasRespect() || !slices.ContainsFunc(stored, (*ignore).isWorthCrediting) || !slices.ContainsFunc(changes, isVisible) {
		return
	}
	now, err := j.engine.predict(p, stored)
	if err != nil {
		return
	}
	withheld := j.engine.unapplied(p, now.changes, stored, stored)
	for _, by := range stored {
		if withheld.Len() == 0 {
			return
		}
		byThis := j.engine.unapplied(p, now.changes, []*ignore{by}, stored).Intersection(withheld)
		for i, change := range changes {
			if isVisible(change) && byThis.Has(change.likeness()) {
				changes[i].WithheldBy = by.entry
			}
		}
		withheld = withheld.Difference(byThis)
	}
}

// unapplied returns the likenesses of the changes that a sync leaves out because it respects some of the stored ignores.
func (e engine) unapplied(p Pair, changes []Change, respected, stored []*ignore) sets.Set[string] {
	strippedDesired, strippedLive, err := e.normalize(p, respected)
	if err != nil {
		return nil
	}
	synced := p
	if synced.Desired, err = withLiveFields(strippedDesired, strippedLive, p.Live); err != nil {
		return nil
	}
	applied, err := e.predict(synced, stored)
	if err != nil {
		return nil
	}
	left, fields := sets.New[string](), Finder{}
	for _, change := range changes {
		// A list counts as one value.
		value := change.Steps
		if list := slices.IndexFunc(value, fieldpath.Step.OnLists); list >= 0 {
			value = value[:list]
		}
		untouched := reflect.DeepEqual(fields.valueAt(value, strippedDesired.Object), fields.valueAt(value, p.Desired.Object))
		if !untouched || !e.version.Has(argoversion.RespectRestoresOtherFields) {
			left.Insert(change.likeness())
		}
	}
	for _, change := range applied.changes {
		left.Delete(change.likeness())
	}
	return left
}

// withLiveFields returns the manifest that such a sync applies: the patch that gives the live object its ignored fields
// back, applied to the desired one. Argo CD does this in its controller, which cannot be linked without all of its servers.
func withLiveFields(strippedDesired, strippedLive, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var texts [3][]byte
	for i, object := range []*unstructured.Unstructured{strippedDesired, strippedLive, live} {
		var err error
		if texts[i], err = object.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	create, apply := jsonpatch.CreateMergePatch, jsonpatch.MergePatch
	if goType, err := clientgo.Scheme.New(live.GroupVersionKind()); err == nil && kube.IsMergedStrategically(kube.KeyOf(live).GroupKind) {
		lookup, err := strategicpatch.NewPatchMetaFromStruct(goType)
		if err != nil {
			return nil, err
		}
		create = func(from, to []byte) ([]byte, error) {
			return strategicpatch.CreateThreeWayMergePatch(to, to, from, lookup, true)
		}
		apply = func(object, patch []byte) ([]byte, error) {
			return strategicpatch.StrategicMergePatch(object, patch, goType)
		}
	}
	patch, err := create(texts[1], texts[2])
	if err != nil {
		return nil, err
	}
	text, err := apply(texts[0], patch)
	if err != nil {
		return nil, err
	}
	patched := &unstructured.Unstructured{}
	return patched, patched.UnmarshalJSON(text)
}
