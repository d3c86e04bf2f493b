package controller

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// Remove takes all that is ours off every Application, and calls removed with each one's name and what it lost.
// It goes on past an Application that fails, and returns the errors of all.
func Remove(ctx context.Context, c Cluster, removed func(name, what string)) error {
	cluster, err := client.New(c.connect(), client.Options{})
	if err != nil {
		return err
	}
	return c.remove(ctx, cluster, removed)
}

func (c Cluster) remove(ctx context.Context, cluster client.Client, removed func(name, what string)) error {
	var errs []error
	for _, namespace := range c.Namespaces {
		keys, err := enrolledIn(ctx, cluster, namespace)
		errs = append(errs, err)
		for _, key := range keys {
			switch change, err := c.release(ctx, cluster, key); {
			case client.IgnoreNotFound(err) != nil:
				errs = append(errs, fmt.Errorf("%s: %w", key, err))
			case err == nil && change.Patch != nil:
				removed(key.String(), describeChange(change))
			}
		}
	}
	return errors.Join(errs...)
}

func enrolledIn(ctx context.Context, reader client.Reader, namespace string) ([]client.ObjectKey, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page := &metav1.PartialObjectMetadataList{}
		page.SetGroupVersionKind(newList(applicationKind).GroupVersionKind())
		return page, reader.List(ctx, page, client.InNamespace(namespace), client.Limit(options.Limit), client.Continue(options.Continue))
	})
	var keys []client.ObjectKey
	err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if app := item.(*metav1.PartialObjectMetadata); metav1.HasAnnotation(app.ObjectMeta, managed.Annotation) {
			keys = append(keys, client.ObjectKeyFromObject(app))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing Applications: %w", err)
	}
	return keys, nil
}

// conflictRetries outlast the status updates of a sync.
var conflictRetries = wait.Backoff{Duration: firstRetry, Factor: 1.5, Jitter: 1, Steps: 15}

func (c Cluster) release(ctx context.Context, cluster client.Client, key client.ObjectKey) (change managed.Change, err error) {
	err = retry.RetryOnConflict(conflictRetries, func() error {
		app := newObject(applicationKind)
		if err := cluster.Get(ctx, key, app); err != nil {
			return err
		}
		current, err := managed.Read(app)
		if err != nil {
			return err
		}
		if change, err = current.Set(ignoredifferences.Spec{}); err != nil || change.Patch == nil || c.DryRun {
			return err
		}
		_, err = patch(ctx, cluster, app, change.Patch)
		return err
	})
	return change, err
}
