package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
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
	if err := c.checkLeases(ctx, cluster); err != nil {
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

// checkLeases fails while a controller is at work, since that would put everything back. A dry run only warns.
func (c Cluster) checkLeases(ctx context.Context, reader client.Reader) error {
	for _, lease := range c.leases(ctx, reader) {
		spec := lease.Spec
		lifetime := time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second
		if ptr.Deref(spec.HolderIdentity, "") == "" || spec.RenewTime == nil || time.Since(spec.RenewTime.Time) > lifetime {
			continue
		}
		err := fmt.Errorf("the controller %s holds the Lease %s/%s, and would put the entries back at once; stop it first: "+
			"kubectl -n %[2]s scale deployment/%[3]s --replicas=0", *spec.HolderIdentity, lease.Namespace, lease.Name)
		if !c.DryRun {
			return err
		}
		c.Log.Warn(err.Error())
	}
	return nil
}

// leases returns the controllers' Leases in the namespaces, as far as they may be read.
func (c Cluster) leases(ctx context.Context, reader client.Reader) []coordinationv1.Lease {
	var all coordinationv1.LeaseList
	everywhere := slices.Contains(c.Namespaces, metav1.NamespaceAll)
	if everywhere && reader.List(ctx, &all, client.MatchingFields{"metadata.name": leaseName}) == nil {
		return all.Items
	}
	for _, namespace := range c.Namespaces {
		var lease coordinationv1.Lease
		switch err := reader.Get(ctx, client.ObjectKeyFromObject(leaseIn(cmp.Or(namespace, c.Home))), &lease); {
		case err == nil:
			all.Items = append(all.Items, lease)
		case !apierrors.IsNotFound(err):
			c.Log.Warn("cannot tell whether a controller is running", "error", err)
		}
	}
	return all.Items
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
