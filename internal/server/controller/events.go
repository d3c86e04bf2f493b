package controller

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// eventLifetime is how long an API server keeps an Event, unless told otherwise.
	eventLifetime = time.Hour
	// longestMessage leaves room for a dozen diagnostics.
	longestMessage = 4096
)

// report counts an outcome, and logs it once for as long as its Event lasts.
func (r *reconciler) report(ctx context.Context, app *unstructured.Unstructured, h *history, o outcome) {
	r.metrics.move(h.state, o.state)
	h.state = o.state
	if o.message == h.reported && time.Since(h.reportedAt) < eventLifetime {
		return
	}
	h.reported, h.reportedAt = o.message, time.Now()
	if o.message == "" {
		return
	}
	log := r.logFor(app).With("state", o.state)
	if o.cause != nil {
		log = log.With("error", o.cause)
	}
	if o.reason == "" {
		log.Info(o.message)
		return
	}
	log.Warn(o.message, "reason", o.reason)
	r.record(ctx, app, corev1.EventTypeWarning, o.reason, o.message, "")
}

// record creates an Event. Its name follows from its content and version, so a restart or a new leader repeats none.
// client-go's recorder would repeat them, drop some of a large fleet's, and need the right to patch Events.
func (r *reconciler) record(ctx context.Context, object *unstructured.Unstructured, kind, reason, message, version string) {
	if r.dryRun {
		return
	}
	now := metav1.Now()
	err := r.writer.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name:      fmt.Sprintf("%s.%.12x", component, sha256.Sum256(fmt.Appendln(nil, object.GetUID(), message, version))),
			Namespace: object.GetNamespace(),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: object.GetAPIVersion(), Kind: object.GetKind(),
			Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		},
		Type: kind, Reason: reason, Message: fmt.Sprintf("%.*s", longestMessage, message),
		Source: corev1.EventSource{Component: component}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	})
	if client.IgnoreAlreadyExists(err) != nil && ctx.Err() == nil {
		r.log.Error("cannot record an Event", "reason", reason, "object", object.GetName(), "error", err)
	}
}
