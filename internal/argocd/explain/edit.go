package explain

import (
	"slices"
	"strings"

	"github.com/wI2L/jsondiff"
	corev1 "k8s.io/api/core/v1"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// tryEdits returns the edits that remove their change and bring no other. Those of one object are tried together, since
// Argo CD shows all of a list's defaults for as long as anything in the list differs.
func (x *Explanation) tryEdits() map[location]compare.Cure {
	type attempt struct {
		patch     kube.Patch
		keepsLive bool
	}
	cures, before, attempts := map[location]compare.Cure{}, map[location]bool{}, map[*object]attempt{}
	for _, d := range x.Drifts {
		before[d.location()] = true
		if patch := d.edit(); len(patch) > 0 {
			cures[d.location()] = compare.Cure{Kind: compare.EditCure, Patch: patch}
			attempts[d.object] = attempt{append(attempts[d.object].patch, patch...), attempts[d.object].keepsLive || !d.isServersDoing()}
		}
	}
	var pairs []compare.Pair
	for _, o := range x.objects {
		if a, ok := attempts[o]; ok {
			if pair, err := x.afterEdit(o, a.patch, a.keepsLive); err == nil {
				pairs = append(pairs, pair)
			}
		}
	}
	report, err := x.compareSimulated(pairs)
	if err != nil {
		return nil
	}
	works := map[kube.Key]bool{}
	for _, verdict := range report.Objects {
		works[verdict.Key()] = true
	}
	for _, d := range x.visibleIn(report) {
		delete(cures, d.location())
		works[d.Pair.Key] = works[d.Pair.Key] && before[d.location()]
	}
	for at := range cures {
		if !works[at.object] {
			delete(cures, at)
		}
	}
	return cures
}

// afterEdit returns an object once Git has been edited and synced. No controller is simulated, and no default of a kind
// without a schema, so there the live object keeps its values, and takes only the record of the sync.
func (x *Explanation) afterEdit(o *object, patch kube.Patch, keepsLive bool) (compare.Pair, error) {
	edited, err := patch.Apply(o.Desired)
	if err != nil {
		return compare.Pair{}, err
	}
	after, err := x.App.Sync(compare.Pair{Key: o.Key, Desired: edited, Live: o.Live})
	if err != nil || !keepsLive {
		return after, err
	}
	live, lastApplied := o.Live.DeepCopy(), []string{"metadata", "annotations", corev1.LastAppliedConfigAnnotation}
	if o.appliedServerSide {
		live.SetManagedFields(after.Live.GetManagedFields())
	} else {
		err = kube.SetAt(live.Object, kube.ValueAt(after.Live.Object, lastApplied...), lastApplied...)
	}
	after.Live = live
	return after, err
}

// edit returns the patch that writes in Git what the cluster stores, or nil if that is no cure.
func (d Drift) edit() kube.Patch {
	o := d.object
	// The path leads as far as Git has it.
	depth := len(d.Steps)
	exact, inGit := o.fields.Find(d.Steps, o.Desired.Object)
	for ; inGit == nil; exact, inGit = o.fields.Find(d.Steps[:depth], o.Desired.Object) {
		depth--
	}
	pointer, _ := exact.Pointer()
	_, isMap := inGit.(map[string]any)
	_, live := o.fields.Find(d.Steps[:depth], o.Live.Object)
	switch {
	case d.Cause == compare.Random, d.Cause == compare.Pending, d.Cause == compare.Manual:
		return nil
	case d.unknownField() != nil && kube.IsBuiltin(o.GroupKind):
		return nil // a newer Kubernetes may have the field
	case depth == len(d.Steps) && slices.ContainsFunc(apiserver.OwnMetadata, func(key string) bool { return d.Steps.Is("metadata", key) }):
		return kube.Patch{{Op: kube.Remove, Path: pointer}}
	case d.Cause == compare.Default && isNull(inGit) && live != nil && !kube.IsBuiltin(o.GroupKind):
		return kube.Patch{{Op: kube.Replace, Path: pointer, Value: kube.JSON(live)}} // in a list, an absent default would drift too
	case depth > 0 && !exact.Last().OnLists() && (live == nil && d.Cause == compare.Dropped || d.isPlaceholder(inGit)):
		return kube.Patch{{Op: kube.Remove, Path: pointer}}
	case d.Cause == compare.Controller, strings.EqualFold(o.Kind, fieldpath.Secret.Kind):
		return nil
	case d.isReordered():
		list, order := d.reorderedList()
		exact, _ = o.fields.Find(list, o.Desired.Object)
		if pointer, _ = exact.Pointer(); order.items == nil {
			return nil
		}
		return kube.Patch{{Op: kube.Replace, Path: pointer, Value: kube.JSON(order.items)}}
	case depth < len(d.Steps) && isMap:
		pointer, _ = exact.Append(d.Steps[depth]).Pointer()
		if _, live = o.fields.Find(d.Steps[:depth+1], o.Live.Object); live == nil {
			return nil
		}
		return kube.Patch{{Op: kube.Add, Path: pointer, Value: kube.JSON(live)}}
	}
	return patchBetween(pointer, inGit, live)
}

// isPlaceholder reports whether a value in Git only stands where the server or a controller puts its own.
func (d Drift) isPlaceholder(inGit any) bool {
	if !kube.IsZero(inGit) {
		return false
	}
	switch string(kube.JSON(inGit)) {
	case "0", "false":
		return d.Cause == compare.Default
	case "{}":
		return d.Cause == compare.Controller
	}
	return true
}

// patchBetween returns nil where an item would come or go, since that would shift those that other patches name.
func patchBetween(pointer string, inGit, live any) (patch kube.Patch) {
	operations, _ := jsondiff.Compare(inGit, live) // both have come from JSON
	for _, operation := range operations {
		path, _ := fieldpath.FromPointer(operation.Path)
		if live == nil || operation.Type != kube.Replace && len(path) > 0 && (path.Last().IsIndex() || path.HasSuffix("-")) {
			return nil
		}
		one := kube.Operation{Op: operation.Type, Path: pointer + operation.Path}
		if len(path) == 0 {
			one.Op = kube.Replace
		}
		if one.Op != kube.Remove {
			one.Value = kube.JSON(operation.Value)
		}
		patch = append(patch, one)
	}
	return patch
}
