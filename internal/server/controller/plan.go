package controller

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/job/plan"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Plan returns what a controller that started now with these options would do. It writes nothing.
func Plan(ctx context.Context, o Options) (*plan.Plan, error) {
	file, err := rulesfile.Load(o.Limits, o.Rules...)
	if err != nil {
		return nil, err
	}
	mgr, err := newManager(Options{Cluster: o.Cluster})
	if err != nil {
		return nil, err
	}
	if _, err := o.prepareCache(ctx, mgr); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() { _ = mgr.GetCache().Start(ctx) }() // it fails only if it is started twice
	if !mgr.GetCache().WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	r := &reconciler{cache: mgr.GetCache(), maxRemovals: o.MaxRemovals}
	r.argoCD = &argoCD{client: o.ArgoCD, errors: newMetrics(nil).argoErrors}
	return r.plan(ctx, file)
}

// A planned Application would change, unless its outcome has a message.
type planned struct {
	decision
	outcome outcome
	app     plan.Application
}

func (r *reconciler) plan(ctx context.Context, file *rules.File) (*plan.Plan, error) {
	list := newList(applicationKind)
	if err := r.cache.List(ctx, list); err != nil {
		return nil, err
	}
	apps := slices.DeleteFunc(list.Items, func(app unstructured.Unstructured) bool { return app.GetDeletionTimestamp() != nil })
	slices.SortFunc(apps, func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	results := make([]planned, len(apps))
	workqueue.ParallelizeUntil(ctx, Workers, len(apps), func(i int) { results[i] = r.planFor(ctx, file, &apps[i]) })

	p := &plan.Plan{Applications: []plan.Application{}, Warnings: fileWarnings(file, r.maxRemovals)}
	v := review{file: file, unmatched: unmatchedBlocks(file, apps), losing: sets.New[client.ObjectKey]()}
	for i, result := range results {
		v.count(&apps[i], result.decision, removalOf(result.change))
		result.addTo(p, client.ObjectKeyFromObject(&apps[i]))
	}
	if v.losing.Len() > 0 {
		p.Holds = v.reasons(nil, r.maxRemovals)
	} else {
		p.Warnings = append(p.Warnings, v.reasons(nil, nil)...)
	}
	p.Warnings = check.Distinct(p.Warnings)
	return p, ctx.Err()
}

func (result planned) addTo(p *plan.Plan, key client.ObjectKey) {
	for _, warning := range ofSeverity(result.diagnostics, rules.Warning) {
		p.Warnings = append(p.Warnings, warning.String())
	}
	o := result.outcome
	note := compare.Failure{Application: key.String(), Message: o.message}
	if o.cause != nil {
		note.Message += ": " + o.cause.Error()
	}
	switch {
	case o.state == refused || o.cause != nil:
		p.Failures = append(p.Failures, note)
	case result.app.Name != "":
		p.Applications = append(p.Applications, result.app)
		if o.message != "" {
			p.Warnings = append(p.Warnings, note.Application+": "+note.Message)
		}
	case o.message != "":
		p.Skipped = append(p.Skipped, note)
	default:
		p.Unchanged++
	}
}

func (r *reconciler) planFor(ctx context.Context, file *rules.File, app *unstructured.Unstructured) planned {
	d, err := decide(file, app, r.argoCD.reader(ctx, app))
	if err != nil {
		return planned{outcome: refusal(err)}
	}
	d.compiled = nil // a fleet's would fill the memory
	result := planned{decision: d}
	if d.waiting != nil {
		result.outcome = awaiting(d.waiting)
	}
	if d.change.Patch == nil {
		return result
	}
	if o, reverts := r.checkOwner(ctx, app, d); reverts {
		result.outcome = o
		return result
	}
	result.app = plan.Application{
		Name: app.GetName(), Namespace: app.GetNamespace(), Added: plannedIgnores(d.change.Gained), Removed: plannedIgnores(d.change.Lost),
	}
	lost := removalOf(d.change)
	if lost.respect {
		result.app.Respect = "removed"
	} else if d.change.Respect && !d.change.HadRespect {
		result.app.Respect, result.app.RespectRule = "added", d.onSync.String()
	}
	if !lost.isEmpty() {
		automated, _ := kube.ValueAt(app.Object, "spec", "syncPolicy", "automated").(map[string]any)
		result.app.SelfHeal = automated["selfHeal"] == true && automated["enabled"] != false
		result.app.Overwritten, result.app.OverwrittenUnknown = r.overwritten(ctx, app, d.change)
	}
	return result
}

// overwritten returns the live values that a removal exposes, and why any are unknown.
func (r *reconciler) overwritten(ctx context.Context, app *unstructured.Unstructured, change managed.Change) ([]plan.Overwrite, string) {
	if r.argoCD.client == nil {
		return nil, "that takes the Argo CD API, so add --server or --core"
	}
	var found []plan.Overwrite
	settings, state, err := r.argoCD.read(ctx, app)
	if err == nil {
		before := stored.Read(kube.ValueAt(app.Object, "spec", "ignoreDifferences"))
		found, err = plan.Overwritten(state, settings, before, change.After, removalOf(change).respect)
	}
	if err != nil {
		return found, err.Error()
	}
	return found, ""
}

func plannedIgnores(ignores []managed.Ignore) (list []plan.Ignore) {
	for _, i := range ignores {
		list = append(list, plan.Ignore{
			Group: i.Scope.Group, Kind: i.Scope.Kind, Namespace: i.Scope.Namespace, Name: i.Scope.Name,
			List: i.List, Expression: i.Text, Rules: i.Rules,
		})
	}
	return list
}
