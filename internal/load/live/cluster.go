package live

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/driftrules/driftrules/internal/base/kube"
)

const (
	parallelRequests  = 16
	requestsPerSecond = 100
	requestTimeout    = 30 * time.Second
)

// Objects returns the cluster's copies of the desired objects, each in the desired API version. Objects that
// name no namespace are in the given one.
func Objects(ctx context.Context, config *rest.Config, desired []*unstructured.Unstructured, namespace string) ([]*unstructured.Unstructured, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst, config.Timeout, config.WarningHandler = requestsPerSecond, requestsPerSecond, requestTimeout, rest.NoWarnings{}
	live, err := getObjects(ctx, config, kube.InNamespace(desired, namespace))
	if failed, ok := errors.AsType[*url.Error](err); ok && ctx.Err() == nil {
		return nil, fmt.Errorf("cannot reach the cluster at %s: %w", config.Host, failed.Err)
	}
	if apierrors.IsUnauthorized(err) {
		return nil, fmt.Errorf("not logged in to the cluster at %s: the kubeconfig's credentials have expired, or are wrong", config.Host)
	}
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("permission denied: %w", err)
	}
	return live, err
}

func getObjects(ctx context.Context, config *rest.Config, desired []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	resources, err := discover(ctx, config, desired)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	live := make([]*unstructured.Unstructured, len(desired))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, object := range desired {
		kind := object.GroupVersionKind()
		resource, served := resources[kind]
		if !served || object.GetName() == "" {
			continue
		}
		namespace := ""
		if resource.Namespaced {
			namespace = object.GetNamespace()
		}
		group.Go(func() (err error) {
			live[i], err = client.Resource(kind.GroupVersion().WithResource(resource.Name)).Namespace(namespace).Get(ctx, object.GetName(), metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				return nil
			}
			return err
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(live, func(object *unstructured.Unstructured) bool { return object == nil }), err
}

// discover asks only for the API versions in use, so that a broken API which the app does not need stops nothing.
func discover(ctx context.Context, config *rest.Config, desired []*unstructured.Unstructured) (map[schema.GroupVersionKind]metav1.APIResource, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	resources, asked := map[schema.GroupVersionKind]metav1.APIResource{}, map[schema.GroupVersion]bool{}
	for _, object := range desired {
		version := object.GroupVersionKind().GroupVersion()
		if version.Version == "" {
			return nil, fmt.Errorf("%s has no valid apiVersion", kube.KeyOf(object))
		}
		if asked[version] {
			continue
		}
		asked[version] = true
		list, err := client.ServerResourcesForGroupVersion(version.String())
		if apierrors.IsNotFound(err) {
			continue
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				resources[version.WithKind(resource.Kind)] = resource
			}
		}
	}
	return resources, nil
}
