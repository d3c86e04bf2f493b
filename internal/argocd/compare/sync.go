package compare

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	synccommon "github.com/argoproj/gitops-engine/pkg/sync/common"
	"github.com/argoproj/gitops-engine/pkg/sync/resource"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// MethodFor returns how a sync applies a desired object.
func (a *App) MethodFor(desired *unstructured.Unstructured) apiserver.Method {
	onObject := func(option string) bool {
		return resource.HasAnnotationOption(desired, synccommon.AnnotationSyncOptions, option)
	}
	switch {
	case slices.Contains(a.SyncOptions, synccommon.SyncOptionReplace) || onObject(synccommon.SyncOptionReplace):
		return apiserver.Replace
	case onObject(synccommon.SyncOptionDisableServerSideApply):
	case a.AppliesServerSide() || onObject(synccommon.SyncOptionServerSideApply):
		return apiserver.ServerSide
	}
	return apiserver.ClientSide
}

// Sync returns a pair, whose live object may be nil, as the simulated API server has it after a sync. No ignored field is kept.
func (a *App) Sync(p Pair) (Pair, error) {
	stamped := p.Desired
	if p.Live != nil {
		stamped = withTracking(p.Desired, p.Live)
	} else if p.GroupKind != kube.CRD {
		var err error
		if stamped, err = a.withFirstStamp(p); err != nil {
			return Pair{Key: p.Key, Desired: p.Desired}, err
		}
	}
	live, err := a.APIServer.Apply(stamped, p.Live, a.MethodFor(p.Desired))
	return Pair{Key: p.Key, Desired: p.Desired, Live: live}, err
}

// SyncAll is Sync for many pairs, on every core.
func (a *App) SyncAll(pairs []Pair) ([]Pair, []error) {
	synced, errs := make([]Pair, len(pairs)), make([]error, len(pairs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range pairs {
		group.Go(func() error {
			synced[i], errs[i] = a.Sync(p)
			return nil
		})
	}
	_ = group.Wait() // each has its own error
	return synced, errs
}

// withFirstStamp returns a desired object with the label or the annotation by which Argo CD tracks it.
func (a *App) withFirstStamp(p Pair) (*unstructured.Unstructured, error) {
	stamped, name := p.Desired.DeepCopy(), cmp.Or(a.Name, "app")
	method := a.ConfigMap["application.resourceTrackingMethod"]
	if method == "" && cmp.Or(a.Version, a.DefaultVersion).Has(argoversion.TracksByAnnotation) {
		method = "annotation"
	}
	var errs [2]error
	if method != "annotation" {
		errs[0] = stamp(stamped, "labels", chartLabel, name)
	}
	if method == "annotation" || method == "annotation+label" {
		id := fmt.Sprintf("%s:%s/%s:%s/%s", name, p.Group, p.Kind, cmp.Or(p.Namespace, a.Destination.Namespace), p.Name)
		errs[1] = stamp(stamped, "annotations", common.AnnotationKeyAppInstance, id)
	}
	return stamped, cmp.Or(errs[:]...)
}

// stamp fails where the repo-server does, which reads the whole map as text before it adds its key.
func stamp(object *unstructured.Unstructured, field, key, value string) error {
	values, _ := kube.ValueAt(object.Object, "metadata", field).(map[string]any)
	for _, other := range slices.Sorted(maps.Keys(values)) {
		if values[other] == nil {
			return &apiserver.Rejection{
				Field:  fieldpath.Of("metadata", field, other).String(),
				Reason: `it has no value, so Argo CD cannot render the app at all; write "", or drop the key`,
			}
		}
	}
	setMetadataKey(object, field, key, value)
	return nil
}

// PairsByKey finds the pair behind each object of a report.
func (a *App) PairsByKey() map[kube.Key]Pair {
	pairs := make(map[kube.Key]Pair, len(a.Pairs))
	for _, p := range a.Pairs {
		pairs[p.Key] = p
	}
	return pairs
}

// PairUp returns other desired objects of the app, each in its namespace and without a live object.
func (a *App) PairUp(desired []*unstructured.Unstructured) []Pair {
	return pairUp(desired, nil, a.Destination.Namespace, a.CRDs)
}
