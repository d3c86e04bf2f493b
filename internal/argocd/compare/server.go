package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/load/live"
)

// fromServer returns an Application as Argo CD last compared it. Rules then apply on top of what it has stored.
func fromServer(state *live.State, settings *live.Settings) (*App, error) {
	desired, err := state.Desired()
	if err != nil && len(state.Resources) == 0 {
		return nil, err
	}
	if err != nil {
		desired.Objects = []*unstructured.Unstructured{} // all is to be pruned
	}
	// The checks are for our rules: lint judges the entries that people wrote.
	desired.Entries = nil
	status := state.Application.Status
	app := &App{
		Name: nameOf(state.Application, settings), Identity: state.Identity(), Desired: desired,
		strategy: Server, stored: storedIgnores(state.Application, settings),
		viaPlugin: slices.Contains(append(slices.Clip(status.SourceTypes), status.SourceType), v1alpha1.ApplicationSourceTypePlugin),
		engine: engine{
			appLabelKey: settings.AppLabelKey, trackingMethod: settings.TrackingMethod, knownTypes: knownTypes(settings),
			serverSideApply: slices.Contains(desired.SyncOptions, "ServerSideApply=true"),
		},
	}
	for i, r := range state.Resources {
		p := Pair{Key: r.Key, Desired: r.Desired, Live: r.Live, served: &state.Resources[i]}
		if !p.isHook() && (p.Desired != nil || p.Live != nil && r.Status != "" && !isExtraneous(p.Live)) {
			app.Pairs = append(app.Pairs, p)
		}
	}
	return app, nil
}

// nameOf names an Application as the argocd CLI takes it.
func nameOf(app *v1alpha1.Application, settings *live.Settings) string {
	if settings.Namespace == "" || app.Namespace == settings.Namespace {
		return app.Name
	}
	return app.QualifiedName()
}

func storedIgnores(app *v1alpha1.Application, settings *live.Settings) *ignoreIndex {
	index := &ignoreIndex{}
	// The spec may have changed since the comparison.
	for _, entry := range app.Status.Sync.ComparedTo.IgnoreDifferences {
		index.addStored(entry, "spec.ignoreDifferences")
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Overrides)) {
		lists := settings.Overrides[key].IgnoreDifferences
		entry := v1alpha1.ResourceIgnoreDifferences{Kind: key, JSONPointers: lists.JSONPointers, JQPathExpressions: lists.JQPathExpressions}
		if group, kind, ok := strings.Cut(key, "/"); ok {
			entry.Group, entry.Kind = group, kind
			// Argo CD looks managers up under the exact group/Kind and */* alone.
			if key == "*/*" || !isGlob(key) {
				entry.ManagedFieldsManagers = lists.ManagedFieldsManagers
			}
		}
		index.addStored(entry, "argocd-cm")
	}
	return index
}

func knownTypes(settings *live.Settings) map[string]v1alpha1.ResourceOverride {
	overrides := map[string]v1alpha1.ResourceOverride{}
	for key, override := range settings.Overrides {
		if len(override.KnownTypeFields) > 0 {
			overrides[key] = v1alpha1.ResourceOverride{KnownTypeFields: override.KnownTypeFields}
		}
	}
	return overrides
}

// served returns the server's outcome for a pair, with the ignores that it does not have yet on top.
func (e engine) served(p Pair, stored, ours []*ignore) (outcome, error) {
	if p.served.Status == v1alpha1.SyncStatusCodeSynced {
		return outcome{}, nil
	}
	if p.served.Normalized == nil || p.served.Predicted == nil {
		return outcome{modified: true}, nil
	}
	theirs, err := newOutcome(p.GroupKind, p.served.Predicted, p.served.Normalized)
	theirs.modified = p.served.Status == v1alpha1.SyncStatusCodeOutOfSync || len(theirs.changes) > 0
	fresh := without(ours, stored)
	if err != nil || len(fresh) == 0 || len(theirs.changes) == 0 {
		return theirs, err
	}
	// A rule changes what a sync would patch, and with that the prediction. So where the diff code at hand
	// reproduces the server's result, as it cannot for a server-side diff, it is run again in full.
	if replay, err := e.predict(p, stored); err == nil && sameChanges(replay.changes, theirs.changes) {
		return e.predict(p, slices.Concat(stored, fresh))
	}
	live := p.served.Normalized.DeepCopy()
	live.SetManagedFields(p.Live.GetManagedFields())
	return e.compareStates(Pair{Key: p.Key, Desired: p.served.Predicted, Live: live}, fresh)
}

func sameChanges(a, b []Change) bool {
	return slices.EqualFunc(a, b, func(a, b Change) bool { return a.likeness() == b.likeness() })
}
