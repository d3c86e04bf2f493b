// Package audit says what the ignore rules of a running Argo CD hide right now. It needs no rules file, and only reads.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Run audits a fleet. The CRDs give the schemas of custom kinds, beside those that an Application defines itself.
func Run(ctx context.Context, client *live.Client, fleet live.Fleet, crds []*unstructured.Unstructured) (*Report, error) {
	auditor, err := New(crds)
	if err != nil {
		return nil, err
	}
	apps, err := live.Each(ctx, client, fleet, func(reading live.Reading) Application { return auditor.Audit(ctx, reading) })
	if err != nil {
		return nil, err
	}
	return Join(apps), nil
}

// An Auditor audits the Applications of one Argo CD. It is safe for concurrent use.
type Auditor struct {
	explainer *explain.Explainer
	crds      []*unstructured.Unstructured
}

// New returns an auditor that knows the schemas of some custom kinds.
func New(crds []*unstructured.Unstructured) (*Auditor, error) {
	explainer, err := explain.New(&rules.File{})
	return &Auditor{explainer, crds}, err
}

// Audit judges one Application. What fails is among its failures.
func (a *Auditor) Audit(ctx context.Context, reading live.Reading) Application {
	stored := reading.Application
	desired, _ := reading.App(reading.Settings) // an Application without objects still has entries
	desired.CRDs = a.crds
	app := Application{
		Name: reading.Settings.NameOf(stored), Project: stored.Spec.GetProject(),
		Status: cmp.Or(string(stored.Status.Sync.Status), "Unknown"), Respect: desired.HasRespect(), settings: reading.Settings,
	}
	err := reading.Err
	if err == nil && len(reading.Resources) > 0 {
		err = a.compare(ctx, &app, reading)
	}
	app.Entries = app.judgeEntries(desired, reading.Resources)
	if err != nil {
		app.Failures = []compare.Failure{{Application: app.Name, Message: err.Error()}}
		// Without a comparison, only a dead entry's state is known.
		app.Entries = InState(app.Entries, Dead)
	}
	return app
}

func (a *Auditor) compare(ctx context.Context, app *Application, reading live.Reading) (err error) {
	// Kubernetes' and Argo CD's libraries trust objects to be well formed, and one odd object must not end the audit.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("an object is malformed; to see which, run: driftrules diff --app %s", app.Name)
		}
	}()
	compared, err := compare.FromServer(reading.State, reading.Settings, a.crds...)
	if err != nil {
		return err
	}
	explained, err := a.explainer.Explain(ctx, compared)
	if err != nil {
		return err
	}
	app.Failures, app.notes, app.hides = explained.Report.Failures, explained.Report.Notes, map[held]int{}
	app.unexamined = explained.Report.Unexamined
	pairs := compared.PairsByKey()
	for _, object := range explained.Report.Objects {
		if object.Status == compare.Synced && len(object.Changes) == 0 {
			continue
		}
		for i, change := range object.Changes {
			app.Findings = append(app.Findings, findingsOf(object, pairs[object.Key()], change, app.Respect)...)
			object.Changes[i] = change.ForSharing(pairs[object.Key()])
			for _, entry := range check.Distinct(heldAs(change.HiddenBy...)) {
				app.hides[entry]++
			}
		}
		app.Objects = append(app.Objects, object)
	}
	return nil
}

// Join makes one report of the Applications of one Argo CD.
func Join(apps []Application) *Report {
	r := &Report{Entries: []Entry{}, Findings: []Finding{}, Drift: groupDrift(apps), Failures: []compare.Failure{}, Applications: apps}
	for _, app := range apps {
		r.Entries = append(r.Entries, app.Entries...)
		r.Findings = append(r.Findings, app.Findings...)
		r.Failures = append(r.Failures, app.Failures...)
		r.Notes = append(r.Notes, app.notes...)
	}
	r.Entries, r.Notes = append(r.Entries, judgeOverrides(apps)...), check.Distinct(r.Notes)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) }) // "error" < "warning"
	return r
}
