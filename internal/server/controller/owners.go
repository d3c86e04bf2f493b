package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

// The cache's indexes of Applications.
const (
	byInstanceName   = "instanceName"
	byParent         = "parent"
	byApplicationSet = "applicationSet"
)

var indexes = map[string]client.IndexerFunc{
	byInstanceName: func(app client.Object) []string {
		return []string{managed.InstanceName(app.(*unstructured.Unstructured))}
	},
	byParent:         func(app client.Object) []string { return managed.ParentNames(app) },
	byApplicationSet: func(app client.Object) []string { return []string{managed.ApplicationSetName(app)} },
}

// checkOwner returns the outcome for a change that an owner may revert.
func (r *reconciler) checkOwner(ctx context.Context, app *unstructured.Unstructured, d decision) (outcome, bool) {
	advice, err := r.ownerAdvice(ctx, app, d.change)
	if err != nil {
		return outcome{state: failed, message: "cannot tell whether its owner would revert the change", cause: err, retry: true}, true
	}
	return outcome{state: skipped, reason: "OwnerWouldRevert", message: advice, retry: completed(d).retry}, advice != ""
}

// ownerAdvice says which owner would revert a change, and what to do about it. It is empty if none would.
func (r *reconciler) ownerAdvice(ctx context.Context, app *unstructured.Unstructured, change managed.Change) (string, error) {
	if change.Record == "" {
		return "", nil
	}
	if name := managed.ApplicationSetName(app); name != "" {
		set := newObject(applicationSetKind)
		if err := r.cache.Get(ctx, client.ObjectKey{Namespace: app.GetNamespace(), Name: name}, set); err != nil {
			return "", fmt.Errorf("reading its ApplicationSet: %w", err)
		}
		return patchAdvice(managed.ForApplicationSet(set, app, change)), nil
	}
	return r.parentAdvice(ctx, app, change)
}

func (r *reconciler) parentAdvice(ctx context.Context, app *unstructured.Unstructured, change managed.Change) (string, error) {
	watched := false
	for _, name := range managed.ParentNames(app) {
		candidates := newList(applicationKind)
		if err := r.cache.List(ctx, candidates, client.MatchingFields{byInstanceName: name}); err != nil {
			return "", err
		}
		for _, parent := range candidates.Items {
			if managed.IsParent(&parent, app) {
				return patchAdvice(managed.ForParent(&parent, app, change)), nil
			}
			watched = true
		}
	}
	if name, tracked := managed.TrackedBy(app); tracked && !watched && managed.Contested(app, change) {
		return fmt.Sprintf("skipped, since its parent Application %q may revert the change and is in no watched namespace; "+
			"add that namespace with -n, or if the parent is gone, delete the annotation argocd.argoproj.io/tracking-id", name), nil
	}
	return "", nil
}

func patchAdvice(patch *managed.OwnerPatch) string {
	if patch == nil {
		return ""
	}
	return fmt.Sprintf("skipped, since the %s would revert the change; give it this patch, in Git if it is kept there: %s",
		patch.Owner(), patch.Command())
}

func (r *reconciler) generatedBy(ctx context.Context, set client.Object) []reconcile.Request {
	return r.requests(ctx, client.InNamespace(set.GetNamespace()), client.MatchingFields{byApplicationSet: set.GetName()})
}

func (r *reconciler) childrenOf(ctx context.Context, parent client.Object) []reconcile.Request {
	return r.requests(ctx, client.MatchingFields{byParent: managed.InstanceName(parent.(*unstructured.Unstructured))})
}

// requests returns one for each cached Application that the options select.
func (r *reconciler) requests(ctx context.Context, options ...client.ListOption) []reconcile.Request {
	apps := newList(applicationKind)
	if err := r.cache.List(ctx, apps, append(options, client.UnsafeDisableDeepCopy)...); err != nil && ctx.Err() == nil {
		r.log.Error("cannot list Applications", "error", err)
	}
	requests := make([]reconcile.Request, len(apps.Items))
	for i := range apps.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&apps.Items[i])
	}
	return requests
}
