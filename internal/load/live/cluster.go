package live

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/base/kube"
)

const (
	parallelRequests  = 16
	requestsPerSecond = 100
	requestTimeout    = 30 * time.Second
)

// A Cluster is a connection to a Kubernetes API server. It changes nothing there, and is safe for concurrent use.
type Cluster struct {
	client client.Client
	host   string
	// crds has the definition of each kind that was asked for, or nil.
	crds sync.Map
}

// Connect fails unless the cluster answers.
func Connect(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(requestsPerSecond, requestsPerSecond)
	config.Timeout, config.WarningHandler = requestTimeout, rest.NoWarnings{}
	cluster, err := client.New(config, client.Options{})
	if err == nil {
		// In its first lookup the mapper cannot tell a broken API from an absent one, so that is for a kind that every cluster has.
		_, err = cluster.RESTMapper().RESTMapping(schema.GroupKind{Kind: "Namespace"}, "v1")
	}
	if err != nil {
		return nil, explainCluster(config.Host, err)
	}
	return &Cluster{client: cluster, host: config.Host}, nil
}

// Objects returns the cluster's copies of the desired objects, each in the desired API version. Objects that
// name no namespace are in the given one.
func (c *Cluster) Objects(
	ctx context.Context, desired []*unstructured.Unstructured, namespace string,
) ([]*unstructured.Unstructured, error) {
	live := make([]*unstructured.Unstructured, len(desired))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, object := range kube.InNamespace(desired, namespace) {
		group.Go(func() (err error) {
			live[i], err = getCopy(ctx, c.client, object)
			return err
		})
	}
	err := explainCluster(c.host, group.Wait())
	return slices.DeleteFunc(live, func(object *unstructured.Unstructured) bool { return object == nil }), err
}

// getCopy returns nil if the cluster lacks the object, or its kind.
func getCopy(ctx context.Context, cluster client.Reader, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if object.GroupVersionKind().Version == "" {
		return nil, fmt.Errorf("%s has no valid apiVersion", kube.KeyOf(object))
	}
	if object.GetName() == "" || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	err := cluster.Get(ctx, client.ObjectKeyFromObject(object), live)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	return live, err
}

func explainCluster(host string, err error) error {
	switch failed, isTransport := errors.AsType[*url.Error](err); {
	case isTransport && !errors.Is(err, context.Canceled):
		return fmt.Errorf("cannot reach the cluster at %s: %w", host, failed.Err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("not logged in to the cluster at %s: the kubeconfig's credentials have expired, or are wrong", host)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: %w", ErrPermission, err)
	}
	return err
}
