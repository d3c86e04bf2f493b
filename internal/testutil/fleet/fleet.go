// Package fleet makes up what the Argo CD API would say of Applications, for tests and for the manual's picture.
// The simulated API server stores the objects, and Argo CD's own diff code compares them.
package fleet

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/common"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"github.com/argoproj/argo-cd/v2/util/argo/normalizers"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// An App is an Application that has been synced once, and what has happened since.
type App struct {
	Name, Project string
	// Entries is the YAML of ignoreDifferences.
	Entries string
	Respect bool
	// Synced has the manifests of that sync. Commits has pairs of texts, of which Git has since replaced the first.
	Synced  string
	Commits []string
	Edits   []Edit
	// Sync, if set, returns what one more sync applies after all that.
	Sync func(t testing.TB, entries []stored.Entry, desired, live *unstructured.Unstructured) (*unstructured.Unstructured, error)
}

// An Edit sets fields of the live objects of one kind, which must not be applied server-side.
type Edit struct{ Manager, Kind, Fields string }

// Audit audits Applications under the data of argocd-cm.
func Audit(t testing.TB, configMap map[string]string, apps ...App) *audit.Report {
	t.Helper()
	settings := &argoapp.Settings{Overrides: testutil.Overrides(t, configMap)}
	delete(settings.Overrides, "apiextensions.k8s.io/CustomResourceDefinition") // only Argo CD 2 adds it
	auditor, err := audit.New(nil)
	testutil.Must(t, err)
	var audited []audit.Application
	for _, app := range apps {
		audited = append(audited, auditor.Audit(t.Context(), live.Reading{State: app.state(t, settings), Settings: settings}))
	}
	return audit.Join(audited)
}

func (a App) state(t testing.TB, settings *argoapp.Settings) *argoapp.State {
	t.Helper()
	app := &v1alpha1.Application{}
	app.Name, app.Spec.Project, app.Spec.Destination.Namespace = cmp.Or(a.Name, "shop"), a.Project, cmp.Or(a.Name, "shop")
	testutil.Must(t, yaml.Unmarshal([]byte(a.Entries), &app.Spec.IgnoreDifferences))
	if a.Respect {
		app.Spec.SyncPolicy = &v1alpha1.SyncPolicy{SyncOptions: []string{ignoredifferences.Respect}}
	}
	app.Status.Sync.Status, app.Status.Sync.ComparedTo.IgnoreDifferences = v1alpha1.SyncStatusCodeSynced, app.Spec.IgnoreDifferences

	state, server := &argoapp.State{Application: app}, apiserver.New(testutil.Objects(t, routeCRD))
	desired := kube.InNamespace(testutil.Objects(t, strings.NewReplacer(a.Commits...).Replace(a.Synced)), app.Name)
	for i, synced := range kube.InNamespace(testutil.Objects(t, a.Synced), app.Name) {
		r := argoapp.Resource{Key: kube.KeyOf(synced), Desired: desired[i], Status: v1alpha1.SyncStatusCodeSynced}
		method := apiserver.ClientSide
		if (&argoapp.App{}).StrategyFor(synced) == argoapp.StructuredMerge {
			method = apiserver.ServerSide
		}
		var err error
		r.Live, err = server.Apply(synced, nil, method)
		testutil.Must(t, err)
		for _, edit := range a.Edits {
			if edit.Kind == r.Kind {
				r.Live = edit.apply(t, server, r.Live)
			}
		}
		if a.Sync != nil {
			manifest, err := a.Sync(t, app.Spec.IgnoreDifferences, r.Desired, r.Live)
			testutil.Must(t, err)
			r.Live, err = server.Apply(manifest, r.Live, method)
			testutil.Must(t, err)
		}
		r.Live.SetUID("1")
		if compare(t, &r, server, app.Spec.IgnoreDifferences, settings) {
			r.Status, app.Status.Sync.Status = v1alpha1.SyncStatusCodeOutOfSync, v1alpha1.SyncStatusCodeOutOfSync
		}
		state.Resources = append(state.Resources, r)
	}
	return state
}

// compare fills in the two states that Argo CD compares, and reports whether they differ.
func compare(t testing.TB, r *argoapp.Resource, server *apiserver.Server, entries []stored.Entry, settings *argoapp.Settings) bool {
	t.Helper()
	parser, err := server.Parser(r.Live.GroupVersionKind(), r.Live, settings.Version)
	testutil.Must(t, err)
	config, err := argodiff.NewDiffConfigBuilder().WithLogger(logr.Discard()).WithNoCache().
		WithGVKParser(parser).WithManager(common.ArgoCDSSAManager).
		WithDiffSettings(entries, settings.Overrides, false, normalizers.IgnoreNormalizerOpts{JQExecutionTimeout: time.Hour}).Build()
	testutil.Must(t, err)
	result, err := argodiff.StateDiff(r.Live, r.Desired, config)
	testutil.Must(t, err)
	r.Normalized, r.Predicted = &unstructured.Unstructured{}, &unstructured.Unstructured{}
	testutil.Must(t, json.Unmarshal(result.NormalizedLive, &r.Normalized.Object))
	testutil.Must(t, json.Unmarshal(result.PredictedLive, &r.Predicted.Object))
	return result.Modified
}

// apply has the field manager work out who owns what. The server applies only in Argo CD's name, so that is changed afterwards.
func (e Edit) apply(t testing.TB, server *apiserver.Server, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(e.Fields))
	testutil.Must(t, err)
	fields := &unstructured.Unstructured{}
	testutil.Must(t, json.Unmarshal(text, &fields.Object))
	fields.SetGroupVersionKind(object.GroupVersionKind())
	fields.SetName(object.GetName())
	fields.SetNamespace(object.GetNamespace())
	object, err = server.Apply(fields, object, apiserver.ServerSide)
	testutil.Must(t, err)
	managers := object.GetManagedFields()
	i := slices.IndexFunc(managers, func(m metav1.ManagedFieldsEntry) bool { return m.Operation == metav1.ManagedFieldsOperationApply })
	managers[i].Manager, managers[i].Operation = e.Manager, metav1.ManagedFieldsOperationUpdate
	object.SetManagedFields(managers)
	return object
}
