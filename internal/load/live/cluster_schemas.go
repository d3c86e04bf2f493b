package live

import (
	"context"
	"sync"

	"github.com/argoproj/argo-cd/v2/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/base/kube"
)

// CRDs returns the cluster's definitions of the custom kinds among some objects, as far as the user may read them.
func (c *Cluster) CRDs(ctx context.Context, objects []*unstructured.Unstructured) (crds []*unstructured.Unstructured, _ error) {
	asked := map[schema.GroupKind]bool{}
	for _, object := range objects {
		kind := object.GroupVersionKind().GroupKind()
		if asked[kind] || kube.IsBuiltin(kind) {
			continue
		}
		asked[kind] = true
		if crd, err := c.crd(ctx, kind); err != nil {
			return nil, err
		} else if crd != nil {
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

func (c *Cluster) crd(ctx context.Context, kind schema.GroupKind) (*unstructured.Unstructured, error) {
	if known, ok := c.crds.Load(kind); ok {
		return known.(*unstructured.Unstructured), nil
	}
	crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
	mapping, err := c.client.RESTMapper().RESTMapping(kind)
	if err == nil {
		err = c.client.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd)
	}
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		crd = nil
	} else if err != nil {
		return nil, explainCluster(c.host, err)
	}
	c.crds.Store(kind, crd)
	return crd, nil
}

// DryRun returns a function that asks what the cluster would store if Argo CD applied an object server-side. The user
// needs the verb patch. The function remembers its results, which must not be changed: one comparison asks several times.
func (c *Cluster) DryRun(ctx context.Context) func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var results sync.Map
	return func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		request, err := desired.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if known, ok := results.Load(string(request)); ok {
			return known.(*unstructured.Unstructured), nil
		}
		result := desired.DeepCopy()
		err = c.client.Patch(ctx, result, client.Apply, client.DryRunAll, client.ForceOwnership, client.FieldOwner(common.ArgoCDSSAManager))
		if err != nil {
			return nil, explainCluster(c.host, err)
		}
		results.Store(string(request), result)
		return result, nil
	}
}
