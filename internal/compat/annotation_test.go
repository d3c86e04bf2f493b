package compat_test

import (
	"encoding/json"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

func TestControllerKnowsWhatItAdded(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		var cases map[string]struct {
			Spec       map[string]any
			Entries    []v1alpha1.ResourceIgnoreDifferences
			Respect    bool
			AddedLater []any
		}
		testutil.Must(t, yaml.UnmarshalStrict([]byte(read(t, r.path("controller/cases.yaml"))), &cases))
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				original := &unstructured.Unstructured{Object: map[string]any{
					"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": c.Spec,
					"metadata": map[string]any{"name": name, "resourceVersion": "1", "annotations": map[string]any{"note": "kept"}},
				}}
				compiled := ignoredifferences.Spec{Entries: c.Entries, AddRespect: c.Respect}
				stored := testutil.Objects(t, r.recorded(t, "controller/"+name+".yaml", func() string {
					text, err := yaml.Marshal(reconcile(t, original, compiled))
					testutil.Must(t, err)
					return string(text)
				}))[0]

				if diff := cmp.Diff(stored, reconcile(t, stored, compiled)); diff != "" {
					t.Errorf("the same rules change the Application (-released +today):\n%s", diff)
				}
				appendEntries(t, stored, c.AddedLater)
				appendEntries(t, original, c.AddedLater)
				if diff := cmp.Diff(original, reconcile(t, stored, ignoredifferences.Spec{})); diff != "" {
					t.Errorf("without rules, the Application is not as people wrote it (-original +today):\n%s", diff)
				}
			})
		}
	})
}

// reconcile returns the Application after the controller's patch.
func reconcile(t *testing.T, object *unstructured.Unstructured, compiled ignoredifferences.Spec) *unstructured.Unstructured {
	app, err := managed.Read(object.DeepCopy())
	testutil.Must(t, err)
	change := app.Set(compiled)
	text, err := json.Marshal(object)
	if err == nil && change.Patch != nil {
		text, err = jsonpatch.MergePatch(text, change.Patch)
	}
	testutil.Must(t, err)
	return testutil.Objects(t, string(text))[0]
}

func appendEntries(t *testing.T, app *unstructured.Unstructured, entries []any) {
	if len(entries) > 0 {
		present, _, _ := unstructured.NestedSlice(app.Object, "spec", "ignoreDifferences")
		testutil.Must(t, unstructured.SetNestedSlice(app.Object, append(present, entries...), "spec", "ignoreDifferences"))
	}
}
