package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/driftrules/driftrules/pkg/rules"
)

type reconciler struct {
	cache       client.Reader
	writer      client.Writer
	rules       func() *rules.File
	argoCD      *argoCD
	dryRun      bool
	maxRemovals *int

	log       *slog.Logger
	metrics   *metrics
	histories sync.Map // client.ObjectKey to *history
	reviewMu  sync.Mutex
	review    review
}

// Reconcile makes one Application match the rules in force.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	app := newObject(applicationKind)
	err := r.cache.Get(ctx, request.NamespacedName, app)
	if err != nil || app.GetDeletionTimestamp() != nil {
		r.forget(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	h := r.historyOf(app)
	if h.replaced == app.GetResourceVersion() {
		// The cache has yet to see the last patch.
		return reconcile.Result{Requeue: true}, nil
	}
	o := r.pass(ctx, app, h)
	if ctx.Err() == nil {
		r.report(ctx, app, h, o)
	}
	return reconcile.Result{Requeue: o.retry, RequeueAfter: o.retryAfter}, nil
}

func (r *reconciler) historyOf(app client.Object) *history {
	key := client.ObjectKeyFromObject(app)
	if h, ok := r.histories.Load(key); ok && h.(*history).uid == app.GetUID() {
		return h.(*history)
	}
	r.forget(key)
	h := newHistory(app.GetUID())
	r.histories.Store(key, h)
	return h
}

func (r *reconciler) forget(key client.ObjectKey) {
	if h, ok := r.histories.LoadAndDelete(key); ok {
		r.metrics.move(h.(*history).state, unselected)
	}
}

func (r *reconciler) pass(ctx context.Context, app *unstructured.Unstructured, h *history) outcome {
	d, err := r.decide(ctx, app, h)
	if err != nil {
		return refusal(err)
	}
	if d.change.Patch == nil {
		return completed(d)
	}
	if o, reverts := r.checkOwner(ctx, app, d); reverts {
		return o
	}
	if r.dryRun {
		return outcome{state: pending, message: preview(d), retry: completed(d).retry}
	}
	if wait := h.waitForRefresh(app); wait > 0 {
		return outcome{state: pending, retryAfter: wait}
	}
	if wait := h.waitAfterRevert(d.change); wait > 0 {
		const message = "something keeps reverting spec.ignoreDifferences or the sync options, so the controller is backing off; " +
			"the Application's managedFields name the writer"
		return outcome{state: reverted, reason: "Reverted", message: message, retryAfter: wait}
	}
	return r.write(ctx, app, h, d)
}

func (r *reconciler) decide(ctx context.Context, app *unstructured.Unstructured, h *history) (decision, error) {
	if change, err := h.lostRecord(app); err != nil || change.Patch != nil {
		return decision{selected: true, change: change}, err
	}
	file, baseline, read := r.rules(), h.baseline.Load(), r.argoCD.reader(ctx, app)
	d, err := decide(file, app, read)
	if err != nil || d.waiting != nil {
		return d, err
	}
	byEdit := removedByEdit(d, file, baseline, app, read)
	if byEdit.isEmpty() {
		h.baseline.Store(file)
	} else if reasons := r.holdReasons(ctx, file, baseline, client.ObjectKeyFromObject(app)); len(reasons) > 0 {
		return holding(byEdit, reasons, file, app, read), nil
	}
	return d, nil
}

// preview leaves out the patch's resourceVersion, so that it is the same for as long as the change is.
func preview(d decision) string {
	var patch struct{ Spec json.RawMessage }
	_ = json.Unmarshal(d.change.Patch, &patch) // managed made it
	return fmt.Sprintf("dry run: %s; would patch spec with %s", describe(d), patch.Spec)
}

func (r *reconciler) write(ctx context.Context, app *unstructured.Unstructured, h *history, d decision) outcome {
	version, err := patch(ctx, r.writer, app, d.change.Patch)
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return outcome{state: pending, retry: true}
	case err != nil:
		return outcome{state: failed, reason: "PatchFailed", message: "the patch failed, and will be tried again", cause: err, retry: true}
	}
	// An admission webhook that undoes the patch leaves the version as it was.
	if version != app.GetResourceVersion() {
		h.replaced = app.GetResourceVersion()
	}
	h.wrote(d.change)
	r.metrics.patches.Inc()
	r.logFor(app).Info(describe(d), "reason", "Updated")
	r.record(ctx, app, corev1.EventTypeNormal, "Updated", describe(d), version)
	return completed(d)
}

// patch returns the new resourceVersion. It asks for no more than the metadata back.
func patch(ctx context.Context, writer client.Writer, app *unstructured.Unstructured, content []byte) (string, error) {
	target := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: app.GetNamespace(), Name: app.GetName()}}
	target.SetGroupVersionKind(applicationKind)
	err := writer.Patch(ctx, target, client.RawPatch(types.MergePatchType, content), client.FieldOwner(component))
	return target.ResourceVersion, err
}

func (r *reconciler) logFor(app *unstructured.Unstructured) *slog.Logger {
	return r.log.With("application", client.ObjectKeyFromObject(app).String())
}
