package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	synccommon "github.com/argoproj/gitops-engine/pkg/sync/common"
	"github.com/argoproj/gitops-engine/pkg/sync/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/base/argoversion"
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
		stamped = a.withFirstStamp(p)
	}
	live, err := a.APIServer.Apply(stamped, p.Live, a.MethodFor(p.Desired))
	return Pair{Key: p.Key, Desired: p.Desired, Live: live}, err
}

// withFirstStamp returns a desired object with the label or the annotation by which Argo CD tracks it.
func (a *App) withFirstStamp(p Pair) *unstructured.Unstructured {
	stamped, name := p.Desired.DeepCopy(), cmp.Or(a.Name, "app")
	method := a.ConfigMap["application.resourceTrackingMethod"]
	if method == "" && cmp.Or(a.Version, a.DefaultVersion).Has(argoversion.TracksByAnnotation) {
		method = "annotation"
	}
	if method != "annotation" {
		setMetadataKey(stamped, "labels", chartLabel, name)
	}
	if method == "annotation" || method == "annotation+label" {
		id := fmt.Sprintf("%s:%s/%s:%s/%s", name, p.Group, p.Kind, cmp.Or(p.Namespace, a.Destination.Namespace), p.Name)
		setMetadataKey(stamped, "annotations", common.AnnotationKeyAppInstance, id)
	}
	return stamped
}

// PairUp returns other desired objects of the app, each in its namespace and without a live object.
func (a *App) PairUp(desired []*unstructured.Unstructured) []Pair {
	return pairUp(desired, nil, a.Destination.Namespace, a.CRDs)
}
