// Package controller keeps the entries that a central rules file compiles to, and the sync option that they need,
// up to date on Argo CD's Applications.
//
// What to write is decided by pure code: decide, with the package managed. The rest watches, patches and reports.
package controller

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/live"
)

const (
	component = "driftrules"
	leaseName = "driftrules-controller"

	// Workers is how many Applications are worked on at once, and so the only limit on the rate of requests.
	Workers = 8
	// resyncPeriod catches manifests that change while the revision does not, as a plugin's can.
	resyncPeriod             = 15 * time.Minute
	firstRetry, longestRetry = 20 * time.Millisecond, 30 * time.Second
)

// Options configure Run.
type Options struct {
	Cluster
	// Rules are the paths of the rules files.
	Rules  []string
	Limits settings.Limits
	// ArgoCD gives the desired objects. Without it, rules are compiled without manifests.
	ArgoCD *live.Client
	// MaxRemovals is how many Applications an edit of the rules may take entries from. Nil is no limit.
	MaxRemovals *int
	LeaderElect bool
	// An empty address opens no listener.
	MetricsAddress, HealthAddress string
}

// Run works until ctx ends. It fails at once, and changes nothing, if the rules are bad or it may not list Applications.
func Run(ctx context.Context, o Options) error {
	r := &reconciler{dryRun: o.DryRun, maxRemovals: o.MaxRemovals, log: o.Log, metrics: newMetrics(runtimemetrics.Registry)}
	r.argoCD = &argoCD{client: o.ArgoCD, errors: r.metrics.argoErrors}
	files := &reloader{paths: o.Rules, limits: o.Limits, maxRemovals: o.MaxRemovals, log: o.Log, metrics: r.metrics}
	if err := files.start(ctx); err != nil {
		return err
	}
	mgr, err := newManager(o)
	if err != nil {
		return err
	}
	r.cache, r.writer, r.rules = mgr.GetCache(), mgr.GetClient(), files.current.Load
	files.warn = func(reason, message string) {
		r.record(ctx, leaseIn(o.Home), corev1.EventTypeWarning, reason, message, "")
	}

	reloads := make(chan event.GenericEvent, 1)
	if err := r.register(ctx, mgr, o.Cluster, reloads); err != nil {
		return err
	}
	o.Log.Info("watching Applications", "namespaces", o.Namespaces, "readsManifests", o.ArgoCD != nil, "dryRun", o.DryRun)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A replica that is not the leader reloads too, and nothing drains its channel.
	files.warnOfPaths()
	go files.watch(ctx, func() {
		select {
		case reloads <- event.GenericEvent{Object: newObject(applicationKind)}:
		default:
		}
	})
	return mgr.Start(ctx)
}

func newManager(o Options) (manager.Manager, error) {
	caching := cache.Options{DefaultNamespaces: map[string]cache.Config{}, NewInformer: newSlimInformer, SyncPeriod: new(resyncPeriod)}
	for _, namespace := range o.Namespaces {
		caching.DefaultNamespaces[namespace] = cache.Config{}
	}
	mgr, err := manager.New(o.connect(), manager.Options{
		Cache:                         caching,
		Metrics:                       server.Options{BindAddress: cmp.Or(o.MetricsAddress, "0")},
		HealthProbeBindAddress:        o.HealthAddress,
		LeaderElection:                o.LeaderElect && !o.DryRun,
		LeaderElectionNamespace:       o.Home,
		LeaderElectionID:              leaseName,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("cache", synced(mgr.GetCache())))
}

func synced(informers cache.Informers) healthz.Checker {
	return func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
		defer cancel()
		if !informers.WaitForCacheSync(ctx) {
			return errors.New("still listing Applications")
		}
		return nil
	}
}

// prepareCache finds a missing right or CRD now, where a cache would retry for ever, and adds the indexes.
func (c Cluster) prepareCache(ctx context.Context, mgr manager.Manager) (hasApplicationSets bool, err error) {
	if _, err := c.listMetadata(ctx, mgr.GetAPIReader(), applicationKind, client.Limit(1)); err != nil {
		return false, err
	}
	for name, index := range indexes {
		if err := mgr.GetFieldIndexer().IndexField(ctx, newObject(applicationKind), name, index); err != nil {
			return false, err
		}
	}
	if _, err = c.listMetadata(ctx, mgr.GetAPIReader(), applicationSetKind, client.Limit(1)); meta.IsNoMatchError(err) {
		return false, nil
	}
	return true, err
}

func (r *reconciler) register(ctx context.Context, mgr manager.Manager, c Cluster, reloads <-chan event.GenericEvent) error {
	hasApplicationSets, err := c.prepareCache(ctx, mgr)
	if err != nil {
		return err
	}
	everything := func(ctx context.Context, _ client.Object) []reconcile.Request { return r.requests(ctx) }
	b := builder.ControllerManagedBy(mgr).Named(component).
		For(newObject(applicationKind)).
		Watches(newObject(applicationKind), handler.EnqueueRequestsFromMapFunc(r.childrenOf)).
		WatchesRawSource(source.Channel(reloads, handler.EnqueueRequestsFromMapFunc(everything))).
		WithEventFilter(predicate.Funcs{UpdateFunc: matters}).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: Workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
		})
	if hasApplicationSets {
		b = b.Watches(newObject(applicationSetKind), handler.EnqueueRequestsFromMapFunc(r.generatedBy))
	}
	return b.Complete(r)
}
