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

// report counts an outcome, and says it once for as long as its Event lasts.
func (r *reconciler) report(ctx context.Context, app *unstructured.Unstructured, m *memory, o outcome) {
	r.metrics.move(m.state, o.state)
	m.state = o.state
	if o.message == m.said && time.Since(m.saidAt) < eventLifetime {
		return
	}
	m.said, m.saidAt = o.message, time.Now()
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

// record creates an Event. Its name follows from its content and occasion, so a restart or a new leader repeats none.
func (r *reconciler) record(ctx context.Context, app *unstructured.Unstructured, kind, reason, message, occasion string) {
	if r.dryRun {
		return
	}
	now := metav1.Now()
	err := r.writer.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name:      fmt.Sprintf("%s.%.12x", component, sha256.Sum256(fmt.Appendln(nil, app.GetUID(), message, occasion))),
			Namespace: app.GetNamespace(),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: app.GetAPIVersion(), Kind: app.GetKind(), Namespace: app.GetNamespace(), Name: app.GetName(), UID: app.GetUID(),
		},
		Type: kind, Reason: reason, Message: fmt.Sprintf("%.*s", longestMessage, message),
		Source: corev1.EventSource{Component: component}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	})
	if client.IgnoreAlreadyExists(err) != nil && ctx.Err() == nil {
		r.logFor(app).Error("cannot record an Event", "error", err)
	}
}
