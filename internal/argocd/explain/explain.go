// Package explain gives each change that a comparison shows its cause and its cures. It runs the comparison again with
// a cure before it offers it, and offers no rule for what looks like tampering, a mistake or a pending release.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An Explainer explains the drift that one rules file, which may be empty, leaves. It is safe for concurrent use.
type Explainer struct{ comparer *compare.Comparer }

// New compiles a file's defaults. If a check refuses, the error is a [rules.Diagnostics].
func New(file *rules.File) (*Explainer, error) {
	comparer, err := compare.NewComparer(file)
	return &Explainer{comparer}, err
}

// Compare gives the verdicts on an app, and explains nothing.
func (e *Explainer) Compare(app *compare.App) (*compare.Report, error) {
	return e.comparer.Compare(app)
}

// An Explanation is the comparison of one app, explained.
type Explanation struct {
	App *compare.App
	// Report has a cause, cures and advice on each visible change. Drifts are the same changes.
	Report *compare.Report
	Drifts []Drift
	// Proposals hide as many of them as may be hidden, and have been tried all together. Presets come first.
	Proposals []*Proposal

	comparer *compare.Comparer
	// objects are the drifted ones, in order.
	objects []*object
	byKey   map[kube.Key]*object
	// refusals say why a rule for a change was given up.
	refusals map[location]string
}

// Explain compares an app, and explains each change that no rule hides.
func (e *Explainer) Explain(ctx context.Context, app *compare.App) (*Explanation, error) {
	report, err := e.comparer.Compare(app)
	if err != nil {
		return nil, err
	}
	x := &Explanation{App: app, Report: report, comparer: e.comparer, byKey: map[kube.Key]*object{}, refusals: map[location]string{}}
	if err := x.examine(); err != nil || len(x.objects) == 0 {
		return x, err
	}
	x.Drifts = x.visibleIn(report)
	noteSpreads(x.Drifts)
	ruleCures, err := x.tryRules(ctx)
	if err != nil {
		return nil, err
	}
	editCures, strategyCures := x.tryEdits(), x.tryServerSide()
	for i := range x.Drifts {
		d := &x.Drifts[i]
		for _, cure := range []compare.Cure{editCures[d.location()], strategyCures[d.Pair.Key], ruleCures[d.location()]} {
			// A sync is the cure for the last two.
			if cure.Kind == compare.RuleCure || cure.Kind != "" && d.Cause != compare.Pending && d.Cause != compare.Manual {
				d.Cures = append(d.Cures, cure)
			}
		}
		if ruleCures[d.location()].Kind == "" {
			d.Refusal = x.refusalOf(*d)
		}
		d.Advice = d.advice()
		*d.inReport = d.Change
	}
	return x, ctx.Err()
}

// compare judges other pairs in the place of the app's own.
func (x *Explanation) compare(pairs []compare.Pair, more ...rules.Rule) (*compare.Report, error) {
	app := *x.App
	app.Pairs = pairs
	return x.comparer.Compare(&app, more...)
}

// compareSimulated is for live objects that no cluster holds, so none is asked for a dry run.
func (x *Explanation) compareSimulated(pairs []compare.Pair) (*compare.Report, error) {
	app := *x.App
	app.Pairs, app.DryRun = pairs, nil
	return x.comparer.Compare(&app)
}

func (x *Explanation) driftedPairs() []compare.Pair {
	pairs := make([]compare.Pair, len(x.objects))
	for i, o := range x.objects {
		pairs[i] = o.Pair
	}
	return pairs
}

// tryServerSide returns the cure for each object that shows no drift under server-side diff.
func (x *Explanation) tryServerSide() map[kube.Key]compare.Cure {
	if x.App.Strategy() == argoapp.ServerSide {
		return nil
	}
	application, app := *x.App.App, *x.App
	application.SetStrategy(argoapp.ServerSide)
	app.App, app.Pairs = &application, nil
	for _, o := range x.objects {
		app.Pairs = append(app.Pairs, compare.Pair{Key: o.Key, Desired: o.Desired, Live: o.Live})
	}
	report, err := x.comparer.Compare(&app)
	if err != nil {
		return nil // a check refuses the rules under that strategy
	}
	cures := map[kube.Key]compare.Cure{}
	for _, object := range report.Objects {
		if object.Status == compare.Synced {
			cures[object.Key()] = compare.Cure{Kind: compare.StrategyCure, Strategy: argoapp.ServerSide}
		}
	}
	return cures
}

// visibleIn returns the changes to the drifted objects that a report shows, each with its cause.
func (x *Explanation) visibleIn(report *compare.Report) []Drift {
	var visible []Drift
	for _, verdict := range report.Objects {
		o := x.byKey[verdict.Key()]
		for i, change := range verdict.Changes {
			if change.IgnoredBy == "" && o != nil {
				d := Drift{Pair: o.Pair, Change: change, object: o, inReport: &verdict.Changes[i]}
				d.Cause = d.cause()
				visible = append(visible, d)
			}
		}
	}
	return visible
}

// hiddenIn returns those of some changes that a report no longer shows. A default that showed only because another
// item of its list had changed is not among them: no rule has hidden it.
func hiddenIn(report *compare.Report, drifts []Drift) []Drift {
	ignored := map[location]bool{}
	for _, object := range report.Objects {
		for _, change := range object.Changes {
			ignored[location{object.Key(), change.Field}] = change.IgnoredBy != ""
		}
	}
	return slices.DeleteFunc(slices.Clone(drifts), func(d Drift) bool {
		isIgnored, isListed := ignored[d.location()]
		return !isIgnored && (isListed || d.Desired == nil)
	})
}

// Verify compares the app under another rules file, and returns that report with the changes that still show, each
// with its Refusal. It is an error if the file hides one that must stay visible.
func (x *Explanation) Verify(comparer *compare.Comparer) (*compare.Report, []Drift, error) {
	report, err := comparer.Compare(x.App)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range hiddenIn(report, x.Drifts) {
		if d.mustShow() != "" {
			return nil, nil, fmt.Errorf("it hides %s of %s", d.Field, d.Pair.Key)
		}
	}
	left := x.visibleIn(report)
	for i, d := range left {
		left[i].Refusal, left[i].Advice = x.refusalOf(d), d.advice()
	}
	return report, left, nil
}

func (x *Explanation) refusalOf(d Drift) string {
	return cmp.Or(d.whyVisible(), x.refusals[d.location()], noRuleHelps)
}
