package controller

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A bench is a reconciler on controller-runtime's in-memory cluster. The end-to-end suite has a real one.
type bench struct {
	*reconciler
	t       *testing.T
	cluster client.WithWatch
	file    *rules.File
	// limit is --max-removals from the next restart on.
	limit *int
	// patchErr fails every patch by the reconciler.
	patchErr error
}

func newBench(t *testing.T, content string, objects ...client.Object) *bench {
	scheme := runtime.NewScheme()
	must(t, corev1.AddToScheme(scheme))
	builder := fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...)
	for name, index := range indexes {
		builder.WithIndex(newObject(applicationKind), name, index)
	}
	b := &bench{t: t, cluster: builder.Build(), file: parseRules(t, content)}
	b.restart()
	return b
}

func (b *bench) restart() {
	writer := interceptor.NewClient(b.cluster, interceptor.Funcs{Patch: b.patchWhole})
	b.reconciler = &reconciler{
		maxRemovals: b.limit,
		cache:       b.cluster, writer: writer, rules: func() *rules.File { return b.file },
		argoCD: &argoCD{}, log: slog.New(slog.DiscardHandler), metrics: newMetrics(nil),
	}
}

// patchWhole makes up for the in-memory cluster, which would store only the metadata of a patch that asks for no more back.
func (b *bench) patchWhole(ctx context.Context, c client.WithWatch, target client.Object, p client.Patch, _ ...client.PatchOption) error {
	if b.patchErr != nil {
		return b.patchErr
	}
	app := b.get(target.GetName())
	err := c.Patch(ctx, app, p)
	target.SetResourceVersion(app.GetResourceVersion())
	return err
}

func (b *bench) get(name string) *unstructured.Unstructured {
	app := newObject(applicationKind)
	must(b.t, b.cluster.Get(b.t.Context(), client.ObjectKey{Namespace: "argocd", Name: name}, app))
	return app
}

// edit patches an Application as someone else would.
func (b *bench) edit(name, patch string) {
	must(b.t, b.cluster.Patch(b.t.Context(), b.get(name), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (b *bench) reconcile(name string) reconcile.Result {
	result, err := b.Reconcile(b.t.Context(), reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "argocd", Name: name}})
	must(b.t, err)
	return result
}

// wantState wants one Application in the state, and none in any other.
func (b *bench) wantState(want state) {
	b.t.Helper()
	for _, s := range states {
		if got := valueOf(b.t, b.metrics.applications.WithLabelValues(string(s))); got != map[state]float64{want: 1}[s] {
			b.t.Errorf("%v Applications are %s, want one that is %q", got, s, want)
		}
	}
}

func (b *bench) events() []corev1.Event {
	var list corev1.EventList
	must(b.t, b.cluster.List(b.t.Context(), &list))
	return list.Items
}

// wantEvents takes the reasons in alphabetical order.
func (b *bench) wantEvents(reasons string) {
	b.t.Helper()
	var got []string
	for _, event := range b.events() {
		got = append(got, event.Reason)
	}
	if slices.Sort(got); strings.Join(got, " ") != reasons {
		b.t.Errorf("got the Events %q, want %q", got, reasons)
	}
}

const (
	keepReplicas = "applications: [{select: {name: shop}, onSync: keep, rules: [$RULE]}]"
	keptReplicas = "ignoreDifferences: [$ENTRY], $RESPECT"
)

func TestReconcileFollowsTheRules(t *testing.T) {
	b := newBench(t, keepReplicas, application(t, ""))
	b.reconcile("shop")
	b.reconcile("shop")
	wantSpec(t, b.get("shop"), keptReplicas)
	b.wantState(upToDate)
	b.wantEvents("Updated")

	b.file = parseRules(t, "")
	b.reconcile("shop")
	wantSpec(t, b.get("shop"), "")
	b.wantState(unselected)
	if got := valueOf(t, b.metrics.patches); got != 2 {
		t.Errorf("%v patches were counted", got)
	}
}

func TestDeletedApplicationIsNotCounted(t *testing.T) {
	b := newBench(t, keepReplicas, application(t, ""))
	b.reconcile("shop")
	must(t, b.cluster.Delete(t.Context(), b.get("shop")))
	b.reconcile("shop")
	b.wantState(unselected)
}

func TestDryRunWritesNothing(t *testing.T) {
	b := newBench(t, keepReplicas, application(t, ""))
	b.dryRun = true
	b.reconcile("shop")
	b.wantState(pending)
	b.file = parseRules(t, block("marks: true"))
	b.reconcile("shop")
	b.wantState(refused)
	wantSpec(t, b.get("shop"), "")
	b.wantEvents("")
}

func TestRestartRepeatsNoEvent(t *testing.T) {
	b := newBench(t, block("marks: true"), application(t, ""))
	b.reconcile("shop")
	b.restart()
	b.reconcile("shop")
	b.wantState(refused)
	b.wantEvents("RulesRefused")
}

func TestFailedPatchIsRetried(t *testing.T) {
	for _, test := range []struct {
		err    error
		state  state
		events string
	}{
		{apierrors.NewConflict(schema.GroupResource{}, "shop", errors.New("changed")), pending, ""},
		{apierrors.NewForbidden(schema.GroupResource{}, "shop", errors.New("denied")), failed, "PatchFailed"},
	} {
		b := newBench(t, keepReplicas, application(t, ""))
		b.patchErr = test.err
		if !b.reconcile("shop").Requeue {
			t.Errorf("%v: no retry", test.err)
		}
		b.wantState(test.state)
		b.wantEvents(test.events)
		b.patchErr = nil
		b.reconcile("shop")
		wantSpec(t, b.get("shop"), keptReplicas)
	}
}

func TestStaleCacheCausesNoSecondPatch(t *testing.T) {
	b := newBench(t, keepReplicas, application(t, ""))
	b.cache = newBench(t, "", application(t, "")).cluster
	b.reconcile("shop")
	b.patchErr = errors.New("a second patch")
	if !b.reconcile("shop").Requeue {
		t.Error("no retry")
	}
	b.wantEvents("Updated")
}

func TestApplicationSetMustAgree(t *testing.T) {
	app := application(t, "")
	app.SetOwnerReferences([]metav1.OwnerReference{{Kind: "ApplicationSet", Name: "fleet"}})
	b := newBench(t, keepReplicas, app)
	b.reconcile("shop")
	b.wantState(failed)

	set := parseObject(t, "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: fleet, namespace: argocd}, spec: {}}")
	must(t, b.cluster.Create(t.Context(), set))
	b.reconcile("shop")
	b.wantState(skipped)
	b.wantEvents("OwnerWouldRevert")
	wantSpec(t, b.get("shop"), "")

	put(set.Object, "create-only", "spec", "syncPolicy", "applicationsSync")
	must(t, b.cluster.Update(t.Context(), set))
	b.reconcile("shop")
	wantSpec(t, b.get("shop"), keptReplicas)
}

func TestRevertsAreRepairedEverMoreSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, keepReplicas, application(t, ""))
		b.reconcile("shop")
		revert := func() time.Duration {
			b.edit("shop", `{"spec": {"ignoreDifferences": null}}`)
			wait := b.reconcile("shop").RequeueAfter
			time.Sleep(wait / 2)
			if left := b.reconcile("shop").RequeueAfter; left != wait/2 {
				t.Errorf("halfway through %s, %s are left", wait, left)
			}
			time.Sleep(wait / 2)
			b.reconcile("shop")
			wantSpec(t, b.get("shop"), keptReplicas)
			return wait
		}
		var waits []time.Duration
		for range 20 {
			waits = append(waits, revert())
		}
		if !slices.Equal(waits[:4], []time.Duration{0, 5 * time.Second, 10 * time.Second, 20 * time.Second}) || waits[19] != time.Hour {
			t.Errorf("the waits are %v", waits)
		}
		time.Sleep(3 * time.Hour)
		if first, second := revert(), revert(); first != 0 || second != 5*time.Second {
			t.Errorf("after three quiet hours the waits are %s and %s", first, second)
		}

		b.edit("shop", `{"spec": {"ignoreDifferences": [{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}, {}]}}`)
		if wait := b.reconcile("shop").RequeueAfter; wait != 0 {
			t.Errorf("moving an entry waits %s", wait)
		}
		b.file = parseRules(t, strings.Replace(keepReplicas, "$RULE", "{target: {kind: Deployment}, paths: [spec.paused]}", 1))
		if wait := b.reconcile("shop").RequeueAfter; wait != 0 {
			t.Errorf("new rules wait %s", wait)
		}
	})
}

func TestWipedRecordIsRestored(t *testing.T) {
	b := newBench(t, keepReplicas, application(t, ""))
	b.reconcile("shop")
	record := b.get("shop").GetAnnotations()[managed.Annotation]
	b.edit("shop", `{"metadata": {"annotations": null}}`)
	b.reconcile("shop")
	if got := b.get("shop").GetAnnotations()[managed.Annotation]; got != record || got == "" {
		t.Errorf("got the record %q, want %q", got, record)
	}
}
