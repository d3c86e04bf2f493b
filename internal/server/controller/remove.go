package controller

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// Remove takes all that the controller added off every Application, and calls removed with each one's name and what
// it lost. It goes on past an Application that fails, and returns the errors of all.
func Remove(ctx context.Context, c Cluster, removed func(name, what string)) error {
	cluster, err := client.New(c.connect(), client.Options{})
	if err != nil {
		return err
	}
	apps, err := c.listMetadata(ctx, cluster, applicationKind)
	errs := []error{err}
	for _, app := range apps {
		if !metav1.HasAnnotation(app.ObjectMeta, managed.Annotation) {
			continue
		}
		key := client.ObjectKeyFromObject(&app)
		switch change, err := c.release(ctx, cluster, key); {
		case client.IgnoreNotFound(err) != nil:
			errs = append(errs, fmt.Errorf("%s: %w", key, err))
		case err == nil && change.Patch != nil:
			removed(key.String(), describeChange(change))
		}
	}
	return errors.Join(errs...)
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
		if change = current.Set(ignoredifferences.Spec{}); change.Patch != nil && !c.DryRun {
			_, err = patch(ctx, cluster, app, change.Patch)
		}
		return err
	})
	return change, err
}
