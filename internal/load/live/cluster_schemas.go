package live

import (
	"context"
	"sync"

	"github.com/argoproj/argo-cd/v2/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/base/kube"
)

// CRDs returns the cluster's definitions of the custom kinds among some objects, as far as the user may read them.
func CRDs(ctx context.Context, config *rest.Config, objects []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	cluster, err := connectCluster(config)
	if err != nil {
		return nil, explainCluster(config.Host, err)
	}
	var crds []*unstructured.Unstructured
	asked := map[schema.GroupKind]bool{}
	for _, object := range objects {
		kind := object.GroupVersionKind()
		if asked[kind.GroupKind()] || kube.IsBuiltin(kind.GroupKind()) {
			continue
		}
		asked[kind.GroupKind()] = true
		crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
		mapping, err := cluster.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err == nil {
			err = cluster.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd)
		}
		if err == nil {
			crds = append(crds, crd)
		} else if !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			return nil, explainCluster(config.Host, err)
		}
	}
	return crds, nil
}

// A DryRunner asks a cluster what it would store if Argo CD applied an object server-side. Nothing is written.
type DryRunner struct {
	cluster client.Client
	host    string
	// results are by request, since one comparison asks the same several times.
	results sync.Map
}

// NewDryRunner connects to a cluster. The user needs the verb patch.
func NewDryRunner(config *rest.Config) (*DryRunner, error) {
	cluster, err := connectCluster(config)
	return &DryRunner{cluster: cluster, host: config.Host}, explainCluster(config.Host, err)
}

// Apply returns the result of the dry run, which must not be changed.
func (d *DryRunner) Apply(ctx context.Context, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	request, err := desired.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if known, ok := d.results.Load(string(request)); ok {
		return known.(*unstructured.Unstructured), nil
	}
	result := desired.DeepCopy()
	err = d.cluster.Patch(ctx, result, client.Apply, client.DryRunAll, client.ForceOwnership, client.FieldOwner(common.ArgoCDSSAManager))
	if err != nil {
		return nil, explainCluster(d.host, err)
	}
	d.results.Store(string(request), result)
	return result, nil
}
