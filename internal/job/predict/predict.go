// Package predict works out, without a cluster, the live objects that a first sync would leave, and compares them as
// Argo CD would.
package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Source is one app.
type Source struct {
	// Title is the name of an Application of a repository, and Position where it is declared. For any other app, Position
	// is where its manifests are.
	Title    string
	Position rules.Position
	// OneOfMany leaves out the rules file's own rules, which are for the one app that it belongs to.
	OneOfMany bool
	// Load returns the app with its objects. Unless edited is nil, it renders them anew, with that content in some files.
	Load func(ctx context.Context, edited render.Edited) (*argoapp.App, render.Trace, error)
}

// A Predictor predicts for one cluster. It is safe for concurrent use.
type Predictor struct {
	explainer *explain.Explainer
	server    *apiserver.Server
	limits    settings.Limits
	// crds and roles are those that the cluster has beside an app's own.
	crds  map[schema.GroupKind]*unstructured.Unstructured
	roles []rbacv1.ClusterRole
}

// New returns a Predictor for a cluster that has the CustomResourceDefinitions and the ClusterRoles among some objects.
func New(file *rules.File, installed []*unstructured.Unstructured, limits settings.Limits) (*Predictor, error) {
	explainer, err := explain.New(file)
	crds := map[schema.GroupKind]*unstructured.Unstructured{}
	for _, object := range installed {
		if kind, isCRD := apiserver.Defines(object); isCRD {
			crds[kind] = object
		}
	}
	return &Predictor{explainer, apiserver.New(installed), limits, crds, clusterRoles(installed)}, err
}

// A Prediction is the verdicts on some apps.
type Prediction struct {
	*compare.Report
	// Skipped are the Applications that need the network or a plugin and were not given either, or that are not known.
	Skipped []compare.Failure `json:"skipped,omitempty"`

	sources []Source
	// findings are the objects that are not synced, by source.
	findings [][]finding
}

// A finding is an object's verdict, with its manifest and the file that declares it, if there is one.
type finding struct {
	*compare.Object
	desired *unstructured.Unstructured
	origin  string
}

// Predict gives the verdicts on all sources. With several, one that cannot be loaded is among the report's failures.
func (p *Predictor) Predict(ctx context.Context, sources []Source) (*Prediction, error) {
	return p.predict(ctx, sources, nil)
}

func (p *Predictor) predict(ctx context.Context, sources []Source, edited render.Edited) (*Prediction, error) {
	prediction := &Prediction{sources: sources, findings: make([][]finding, len(sources))}
	reports, errs := make([]*compare.Report, len(sources)), make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range sources {
		group.Go(func() error {
			reports[i], prediction.findings[i], errs[i] = p.predictApp(ctx, source, edited)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var failures []compare.Failure
	for i, err := range errs {
		if err == nil {
			for j := range reports[i].Failures {
				reports[i].Failures[j].Position = sources[i].Position
			}
			continue
		}
		failure := compare.Failure{Application: sources[i].Title, Message: err.Error(), Position: sources[i].Position}
		switch problem, _ := errors.AsType[*repo.Problem](err); {
		case !sources[i].OneOfMany:
			return nil, err
		case problem != nil && !problem.Download && (problem.Reason == repo.Remote || problem.Reason == repo.Plugin):
			prediction.Skipped = append(prediction.Skipped, failure)
		default:
			failures = append(failures, failure)
		}
	}
	prediction.locate(p.limits)
	prediction.Report = join(slices.DeleteFunc(reports, func(r *compare.Report) bool { return r == nil }), failures)
	if len(sources) == 1 && !sources[0].OneOfMany {
		prediction.Applications = 0
	}
	return prediction, nil
}

func join(reports []*compare.Report, failures []compare.Failure) *compare.Report {
	joined := compare.Join(reports, failures, nil)
	// A rule for what a controller does may hide nothing here, and is still needed.
	joined.UnusedRules, joined.OutOfSync = nil, 0
	if len(reports) == 0 {
		joined.Strategy = argoapp.ClientSide
	}
	for _, report := range reports {
		if slices.ContainsFunc(report.Objects, willFail) {
			joined.OutOfSync++
		}
	}
	return joined
}

func willFail(o compare.Object) bool {
	return o.Status == compare.Drifted || o.Status == compare.Rejected
}

func (p *Predictor) predictApp(ctx context.Context, source Source, edited render.Edited) (*compare.Report, []finding, error) {
	loaded, trace, err := source.Load(ctx, edited)
	if err != nil {
		return nil, nil, err
	}
	application := *loaded
	application.CRDs = p.crdsFor(application.Objects)
	again, err := renderAgain(ctx, source, edited, trace)
	if err != nil {
		return nil, nil, err
	}
	if again == nil {
		again = application.Objects
	}
	app := compare.FromApplication(&application, nil)
	app.Title, app.OneOfMany, app.APIServer = source.Title, source.OneOfMany, p.server.With(application.Objects)
	app.RenderAgain = func() ([]*unstructured.Unstructured, error) { return again, nil }
	app.LiveIsSimulated = true
	all := app.PairUp(application.Objects)
	refused := firstSync(app, all, again)
	if err := aggregateRoles(app, p.roles); err != nil {
		return nil, nil, err
	}
	wasSynced, err := p.runControllers(app)
	if err != nil {
		return nil, nil, err
	}
	explanation, err := p.explainer.Explain(ctx, app)
	if err != nil {
		return nil, nil, err
	}
	report := explanation.Report
	for i := range report.Objects {
		hidePlaceholders(&report.Objects[i], wasSynced)
	}
	report.Objects, report.Failures = append(report.Objects, refused.Objects...), append(report.Failures, refused.Failures...)
	return report, finish(report, app, all, trace), nil
}

func (p *Predictor) crdsFor(objects []*unstructured.Unstructured) (crds []*unstructured.Unstructured) {
	for _, object := range objects {
		if crd := p.crds[object.GroupVersionKind().GroupKind()]; crd != nil {
			crds = append(crds, crd)
		}
	}
	return check.Distinct(crds)
}

// renderAgain returns a second render, or nil if it could not differ from the first.
func renderAgain(ctx context.Context, source Source, edited render.Edited, first render.Trace) ([]*unstructured.Unstructured, error) {
	if first.DiffersFrom.IsZero() {
		return nil, nil
	}
	time.Sleep(time.Until(first.DiffersFrom))
	if edited == nil {
		edited = render.Edited{}
	}
	again, _, err := source.Load(ctx, edited)
	if err != nil {
		return nil, err
	}
	return again.Objects, nil
}

// firstSync gives each pair the live object that another render has left, and takes out those that the server refuses.
// All has the hooks too. One of those has no sync status, so it gets a verdict only if it is refused.
func firstSync(app *compare.App, all []compare.Pair, rendered []*unstructured.Unstructured) (refused compare.Report) {
	synced, errs := app.SyncAll(app.PairUp(rendered))
	positions := map[kube.Key]int{}
	for i, p := range synced {
		positions[p.Key] = i
	}
	compared := app.PairsByKey()
	pairs := make([]compare.Pair, 0, len(app.Pairs))
	for _, p := range all {
		_, isCompared := compared[p.Key]
		var err error
		if i, ok := positions[p.Key]; ok {
			p.Live, err = synced[i].Live, cmp.Or(apiserver.CheckServed(p.Desired.GroupVersionKind()), errs[i])
		}
		rejection, isRejection := apiserver.AsRejection(err)
		switch object := app.ObjectFor(p); {
		case !isCompared && (!isRejection || hook.Skip(p.Desired)):
		case err == nil:
			pairs = append(pairs, p)
		case isRejection && rejection.CRD == "" && (rejection.Field != "" || p.GroupKind != fieldpath.Secret):
			object.Status, object.Field, object.Message = compare.Rejected, rejection.Field, whyRejected(app, p, rejection)
			refused.Objects = append(refused.Objects, object)
		default:
			refused.Failures = append(refused.Failures, compare.FailureOf(object, err))
		}
	}
	app.Pairs = pairs
	return refused
}

func whyRejected(app *compare.App, p compare.Pair, rejection *apiserver.Rejection) string {
	message := "the sync would fail: " + rejection.Error()
	path, err := fieldpath.Parse(rejection.Field, p.GroupKind)
	if err != nil {
		return message
	}
	if absence := kube.ReadSchemas(app.CRDs, app.Objects).Absence(p.GroupKind, path); absence != nil && absence.Likely != "" {
		return message + "; did you mean " + absence.Likely + "?"
	}
	return message
}

// finish puts the verdicts in the order of the manifests, gives them the statuses that only a prediction has, and returns
// those that are not synced.
func finish(report *compare.Report, app *compare.App, pairs []compare.Pair, trace render.Trace) (findings []finding) {
	positions := map[kube.Key]int{}
	for i, p := range pairs {
		positions[p.Key] = i
	}
	slices.SortStableFunc(report.Objects, func(a, b compare.Object) int { return positions[a.Key()] - positions[b.Key()] })
	for i := range report.Objects {
		object := &report.Objects[i]
		p := pairs[positions[object.Key()]]
		switch kind := p.Desired.GroupVersionKind(); {
		case object.Status == compare.Missing:
			object.Status, object.Changes = compare.Drifted, []compare.Change{madeUpName(object.Name)}
		case object.Status == compare.Synced && !app.APIServer.Knows(kind):
			object.Status, object.NoSchema, object.Message = compare.Unknown, true, whyUnknown(kind)
		}
		if object.Status != compare.Synced {
			findings = append(findings, finding{object, p.Desired, trace.Origins[p.Index]})
		}
	}
	return findings
}

func whyUnknown(kind schema.GroupVersionKind) string {
	message := fmt.Sprintf("the schema of %s (%s) was not found. ", kind.Kind, kind.GroupVersion())
	spelling, _ := kube.KindSpelling(kind.Kind)
	if group, isBuiltin := kube.GroupOf(spelling); isBuiltin && (group == kind.Group || !strings.Contains(kind.Group, ".")) {
		return message + "If you mean Kubernetes' own " + spelling + ", correct the kind or the apiVersion"
	}
	return message + "Name its CustomResourceDefinition with --crds: " +
		"take it from the operator's chart or release, or from kubectl get crd -o yaml"
}

func madeUpName(name string) compare.Change {
	return compare.Change{
		Path: "/metadata/name", Field: "metadata.name", Steps: fieldpath.Of("metadata", "name"), Desired: name, Cause: compare.Random,
		Advice: "The chart makes up a new name with each render, so the object is always missing. Give it a fixed name, or make it a hook.",
	}
}

// Fails reports whether an object is drifted or rejected or, if strict, whether anything is not known to be synced.
func (p *Prediction) Fails(strict bool) bool {
	return slices.ContainsFunc(p.Objects, willFail) || strict && (p.HasDrift() || len(p.Skipped) > 0)
}
