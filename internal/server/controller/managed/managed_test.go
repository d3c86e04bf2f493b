package managed

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expand writes out the entries A and B, and R for Respect.
var expand = strings.NewReplacer(
	"$A", "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}",
	"$B", "{kind: Secret, jsonPointers: [/data/token]}",
	"$R", ignoredifferences.Respect,
).Replace

func application(t failer, spec string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	const head = "apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, resourceVersion: '7'}"
	must(t, yaml.Unmarshal([]byte("{"+head+", spec: "+expand(spec)+"}"), object))
	return object
}

func compiled(t failer, entries string, respect bool) ignoredifferences.Spec {
	t.Helper()
	spec := ignoredifferences.Spec{AddRespect: respect}
	must(t, yaml.Unmarshal([]byte(expand(entries)), &spec.Entries))
	return spec
}

// merge patches with the API server's own library.
func merge(t failer, object *unstructured.Unstructured, patch []byte) {
	t.Helper()
	text, err := object.MarshalJSON()
	must(t, err)
	text, err = jsonpatch.MergePatch(text, patch)
	must(t, err)
	must(t, object.UnmarshalJSON(text))
	if len(object.GetAnnotations()) == 0 {
		object.SetAnnotations(nil)
	}
}

func set(t failer, object *unstructured.Unstructured, spec ignoredifferences.Spec) Change {
	t.Helper()
	app, err := Read(object)
	must(t, err)
	change := app.Set(spec)
	if change.Patch != nil {
		merge(t, object, change.Patch)
	}
	return change
}

func wantSpec(t *testing.T, object *unstructured.Unstructured, spec string) {
	t.Helper()
	if diff := cmp.Diff(application(t, spec).Object["spec"], object.Object["spec"]); diff != "" {
		t.Errorf("spec (-want +got):\n%s", diff)
	}
}

func annotate(object *unstructured.Unstructured, key, value string) {
	_ = unstructured.SetNestedField(object.Object, value, "metadata", "annotations", key)
}

func TestReleaseRestoresTheOriginal(t *testing.T) {
	const added = "ignoreDifferences: [$A], syncPolicy: {syncOptions: [$R]}"
	for original, want := range map[string]string{
		"{}":                                     "{" + added + "}",
		"{ignoreDifferences: []}":                "{" + added + "}",
		"{syncPolicy: {}}":                       "{" + added + "}",
		"{syncPolicy: {syncOptions: []}}":        "{" + added + "}",
		"{sourceHydrator: {new: 1}}":             "{sourceHydrator: {new: 1}, " + added + "}",
		"{syncPolicy: {automated: {}}}":          "{ignoreDifferences: [$A], syncPolicy: {automated: {}, syncOptions: [$R]}}",
		"{syncPolicy: {syncOptions: [X=1]}}":     "{ignoreDifferences: [$A], syncPolicy: {syncOptions: [X=1, $R]}}",
		"{ignoreDifferences: [{new: [{a: 1}]}]}": "{ignoreDifferences: [{new: [{a: 1}]}, $A], syncPolicy: {syncOptions: [$R]}}",
	} {
		t.Run(original, func(t *testing.T) {
			object := application(t, original)
			set(t, object, compiled(t, "[$B]", false))
			set(t, object, compiled(t, "[$A]", true))
			wantSpec(t, object, want)
			set(t, object, ignoredifferences.Spec{})
			if diff := cmp.Diff(application(t, original), object); diff != "" {
				t.Errorf("-original +released:\n%s", diff)
			}
		})
	}
}

// Each case starts from an Application on which A and Respect are managed, and which someone then gives another spec.
func TestOthersEdits(t *testing.T) {
	const written = "{ignoreDifferences: [$A], syncPolicy: {syncOptions: [$R]}}"
	const padded = `{group: apps, kind: Deployment, name: "", jsonPointers: [/spec/replicas], jqPathExpressions: []}`
	const edited = "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas], new: true}"
	for name, test := range map[string]struct{ edit, released string }{
		"a copy of the entry":  {"{ignoreDifferences: [$A, $B, $A]}", "{ignoreDifferences: [$A, $B]}"},
		"a copy of Respect":    {"{syncPolicy: {syncOptions: [$R, $R]}}", "{syncPolicy: {syncOptions: [$R]}}"},
		"a field added to it":  {"{ignoreDifferences: [" + edited + "]}", "{ignoreDifferences: [" + edited + "]}"},
		"empty fields written": {"{ignoreDifferences: [" + padded + "]}", "{}"},
		"a policy added":       {"{syncPolicy: {automated: {}, syncOptions: [$R]}}", "{syncPolicy: {automated: {}}}"},
		"both deleted":         {"{ignoreDifferences: [], syncPolicy: {}}", "{ignoreDifferences: [], syncPolicy: {}}"},
	} {
		t.Run(name, func(t *testing.T) {
			object := application(t, "{}")
			set(t, object, compiled(t, "[$A]", true))
			wantSpec(t, object, written)
			object.Object["spec"] = application(t, test.edit).Object["spec"]
			set(t, object, ignoredifferences.Spec{})
			wantSpec(t, object, test.released)
			if annotations := object.GetAnnotations(); annotations != nil {
				t.Errorf("annotations are left: %v", annotations)
			}
		})
	}
}

func TestManagedEntriesStandLastAndInOrder(t *testing.T) {
	object := application(t, "{}")
	set(t, object, compiled(t, "[$A, $B]", true))
	object.Object["spec"] = application(t, "{ignoreDifferences: [$B, $A, {kind: X}], syncPolicy: {syncOptions: [$R, X=1]}}").Object["spec"]
	if change := set(t, object, compiled(t, "[$A, $B]", true)); change.Adds() {
		t.Errorf("moving counts as adding: %+v", change)
	}
	wantSpec(t, object, "{ignoreDifferences: [{kind: X}, $A, $B], syncPolicy: {syncOptions: [$R, X=1]}}")
}

func TestAppliedManifestTakesItsEntriesOver(t *testing.T) {
	const written = "{ignoreDifferences: [$A], syncPolicy: {syncOptions: [$R]}}"
	object := application(t, "{}")
	set(t, object, compiled(t, "[$A]", true))
	for name, test := range map[string]struct {
		applied  *unstructured.Unstructured
		released string
	}{
		"written in Git":            {application(t, written), written},
		"exported from the cluster": {object, "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := test.applied.MarshalJSON()
			must(t, err)
			live := object.DeepCopy()
			annotate(live, corev1.LastAppliedConfigAnnotation, string(text))
			set(t, live, ignoredifferences.Spec{})
			wantSpec(t, live, test.released)
		})
	}
}

// Applications in clusters carry this. If the test fails, fix the code. The digest was worked out apart from it.
func TestStoredFormat(t *testing.T) {
	object := application(t, "{ignoreDifferences: [], syncPolicy: {}}")
	change := set(t, object, compiled(t, "[$A]", true))
	const want = `{"version":1,"entries":["yNL1WFaHMcyk"],"respect":true,"empty":["ignoreDifferences","syncPolicy"]}`
	if got := object.GetAnnotations()["driftrules.io/managed"]; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var patch struct {
		Metadata struct{ ResourceVersion string }
	}
	must(t, json.Unmarshal(change.Patch, &patch))
	if patch.Metadata.ResourceVersion != "7" {
		t.Errorf("the patch holds no lock: %s", change.Patch)
	}
}

func TestUnreadableRecords(t *testing.T) {
	for record, want := range map[string]string{
		``:                                   "corrupt",
		`null`:                               "corrupt",
		`{}`:                                 "corrupt",
		`{"version":1,"entries":["abc`:       "corrupt",
		`{"version":1,"entries":["short"]}`:  "corrupt",
		`{"version":1,"entires":[]}`:         "corrupt",
		`{"version":1,"respect":"yes"}`:      "corrupt",
		`{"version":1} {"version":1}`:        "corrupt",
		`{"version":2,"entries":{"new":[]}}`: "has version 2",
	} {
		object := application(t, "{}")
		annotate(object, Annotation, record)
		if _, err := Read(object); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", record, err, want)
		}
	}
}

// An Application holds each entry twice, so etcd's limit of 1.5 MB is met before this.
func TestRecordOfManyEntriesFits(t *testing.T) {
	var spec ignoredifferences.Spec
	for i := range 15000 {
		entry := v1alpha1.ResourceIgnoreDifferences{Kind: "ConfigMap", Name: fmt.Sprint(i), JSONPointers: []string{"/data/x"}}
		spec.Entries = append(spec.Entries, entry)
	}
	object := application(t, "{}")
	set(t, object, spec)
	must(t, validation.ValidateAnnotationsSize(object.GetAnnotations()))
	if change := set(t, object, ignoredifferences.Spec{}); change.Removed != len(spec.Entries) {
		t.Errorf("%d were removed", change.Removed)
	}
}
