package compare

import (
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
)

// FromServer returns an Application as Argo CD last compared it. Rules then apply on top of what it has stored.
func FromServer(state *argoapp.State, settings *argoapp.Settings, crds ...*unstructured.Unstructured) (*App, error) {
	desired, err := state.App(settings)
	if err != nil && len(state.Resources) == 0 {
		return nil, err
	}
	if err != nil {
		desired.Objects = []*unstructured.Unstructured{} // all is to be pruned
	}
	desired.CRDs = crds
	status := state.Application.Status
	app := &App{
		App: desired, Title: settings.NameOf(state.Application), APIServer: apiserver.New(slices.Concat(crds, desired.Objects)),
		served: settings, compared: status.Sync.ComparedTo.IgnoreDifferences,
		viaPlugin: slices.Contains(append(slices.Clip(status.SourceTypes), status.SourceType), v1alpha1.ApplicationSourceTypePlugin),
	}
	for i, r := range state.Resources {
		p := Pair{Key: r.Key, Desired: r.Desired, Live: r.Live, served: &state.Resources[i]}
		if !p.isHook() && (p.Desired != nil || p.Live != nil && r.Status != "" && !isExtraneous(p.Live)) {
			app.Pairs = append(app.Pairs, p)
		}
	}
	return app, nil
}

// verdict compares a pair. Where the server has done that, the ignores that it does not have yet go on top of its outcome.
func (e engine) verdict(p Pair, stored, compiled []*ignore) (outcome, error) {
	if p.served == nil {
		return e.compare(p, slices.Concat(compiled, without(stored, compiled)))
	}
	if p.served.Status == v1alpha1.SyncStatusCodeSynced {
		return outcome{}, nil
	}
	if p.served.Normalized == nil || p.served.Predicted == nil {
		return outcome{modified: true}, nil
	}
	reported, err := newOutcome(p.GroupKind, p.served.Predicted, p.served.Normalized)
	reported.modified = p.served.Status == v1alpha1.SyncStatusCodeOutOfSync || len(reported.changes) > 0
	fresh := without(compiled, stored)
	if err != nil || len(fresh) == 0 || len(reported.changes) == 0 {
		return reported, err
	}
	// A rule changes what a sync would patch, and with that the prediction. So where the diff code at hand
	// reproduces the server's result, it is run again in full.
	if replay, err := e.predict(p, stored); err == nil && sameChanges(replay.changes, reported.changes) {
		return e.predict(p, slices.Concat(stored, fresh))
	}
	live := p.served.Normalized.DeepCopy()
	live.SetManagedFields(p.Live.GetManagedFields())
	return e.compareStates(Pair{Key: p.Key, Desired: p.served.Predicted, Live: live}, fresh)
}

func sameChanges(a, b []Change) bool {
	return slices.EqualFunc(a, b, func(a, b Change) bool { return a.likeness() == b.likeness() })
}
