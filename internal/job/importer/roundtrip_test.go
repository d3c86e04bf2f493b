package importer

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

const corpus = "../../../../shared/corpus"

func corpusFiles(t *testing.T, glob string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(corpus, glob))
	if len(paths) == 0 {
		t.Skip("the corpus of public files is not at " + corpus)
	}
	return paths
}

func TestRoundTripNamesTheSameFields(t *testing.T) {
	if probes := checkRoundTrip(t, "testdata/application.yaml"); probes != 10 {
		t.Errorf("%d probes lost a field, want one for each of the 10 paths", probes)
	}
}

func TestCleanCorpusRoundTrips(t *testing.T) {
	list, err := os.ReadFile(corpusFiles(t, "clean.txt")[0])
	if err != nil {
		t.Fatal(err)
	}
	files, probes := strings.Fields(string(list)), 0
	for _, name := range files {
		t.Run(name, func(t *testing.T) { probes += checkRoundTrip(t, filepath.Join(corpus, name)) })
	}
	t.Logf("%d files, and %d probes that lost a field", len(files), probes)
}

func TestCorpusImportsOrSaysWhyNot(t *testing.T) {
	for _, path := range corpusFiles(t, "*/*") {
		dialect := filepath.Base(filepath.Dir(path))
		text, notes, err := Import([]string{path}, nil, defaultLimits(t))
		if err == nil {
			compileImported(t, text, ignoredifferences.Application{})
		} else if dialect == "flux" || dialect == "terraform" || !strings.HasPrefix(err.Error(), "nothing to import") {
			t.Errorf("%s: %v\n%s", path, err, notes)
		}
	}
}

// A configuration is what Argo CD is told to ignore.
type configuration struct {
	entries   []v1alpha1.ResourceIgnoreDifferences
	overrides map[string]v1alpha1.ResourceOverride
}

func (c configuration) managers(object *unstructured.Unstructured) []string {
	key := kube.KeyOf(object)
	_, found := argodiff.NewIgnoreDiffConfig(c.entries, c.overrides).HasIgnoreDifference(key.Group, key.Kind, key.Name, key.Namespace)
	if found == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(found.ManagedFieldsManagers)))
}

func compileImported(t *testing.T, text []byte, app ignoredifferences.Application) configuration {
	t.Helper()
	file, err := rules.Parse("imported", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	app.Entries, app.Defaults = nil, file.Defaults
	spec, err := ignoredifferences.ForApplication(file.Set, app)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if spec.AddRespect && app.SyncOptions != nil {
		t.Errorf("the import adds %s:\n%s", ignoredifferences.Respect, text)
	}
	data, err := ignoredifferences.ForConfigMap(file, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return configuration{spec.Entries, overrides(t, data.Keys)}
}

func overrides(t *testing.T, data map[string]string) map[string]v1alpha1.ResourceOverride {
	if len(data) == 0 {
		return nil
	}
	// Argo CD adds the status fields by itself, in a way that depends on the other keys.
	data["resource.compareoptions"] = "ignoreResourceStatusField: none"
	return testutil.Overrides(t, data)
}

// checkRoundTrip has Argo CD's normalizer strip objects under a file's own rules, and under those that import and
// compile make of them. It returns how many of the objects the file's own rules took a field from.
func checkRoundTrip(t *testing.T, path string) int {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var original configuration
	var app ignoredifferences.Application
	var written []v1alpha1.ResourceIgnoreDifferences
	for _, object := range testutil.Objects(t, string(data)) {
		if found, ok := argoapp.Read(object); ok {
			app = ignoredifferences.Application{Entries: found.Entries, SyncOptions: found.SyncOptions}
			original.entries, written = found.Entries, append(written, found.Entries...)
		} else {
			entries, _ := ignoredifferences.Overrides(kube.Texts(object, "data")) // Argo CD's loader judges it next
			original.overrides, written = overrides(t, kube.Texts(object, "data")), append(written, entries...)
		}
	}
	text, notes, err := Import([]string{path}, nil, defaultLimits(t))
	if err != nil {
		t.Fatalf("%v\n%s", err, notes)
	}
	compiled := compileImported(t, text, app)
	before, after := testutil.Normalizer(t, original.entries, original.overrides),
		testutil.Normalizer(t, compiled.entries, compiled.overrides)
	stripped := 0
	for _, entry := range written {
		for _, probe := range probesFor(entry) {
			if !reflect.DeepEqual(before(probe), probe) {
				stripped++
			}
			for _, object := range withLookAlikes(probe) {
				if want, got := withoutEmptyMaps(before(object).Object),
					withoutEmptyMaps(after(object).Object); !reflect.DeepEqual(got, want) {
					t.Fatalf("of %v\nthe original leaves %v\nthe import leaves   %v\n%s", object.Object, want, got, text)
				}
				if want, got := original.managers(object), compiled.managers(object); !slices.Equal(got, want) {
					t.Fatalf("%s has the managers %v, want %v", kube.KeyOf(object), got, want)
				}
			}
		}
	}
	return stripped
}

// probesFor returns objects that an entry matches: a bare one, and one with each of its paths.
func probesFor(entry v1alpha1.ResourceIgnoreDifferences) []*unstructured.Unstructured {
	paths := []fieldpath.Path{fieldpath.Of("other")}
	for _, pointer := range entry.JSONPointers {
		path, _ := fieldpath.FromPointer(strings.ReplaceAll(pointer, "/-1/", "/1/"))
		paths = append(paths, path)
	}
	for _, expression := range entry.JQPathExpressions {
		reach, _ := fieldpath.FromJQ(expression)
		paths = append(paths, reach.Paths...)
	}
	instance := func(glob string) string {
		first, _, _ := strings.Cut(strings.TrimPrefix(glob, "{"), ",")
		return strings.ReplaceAll(first, "*", "any")
	}
	var probes []*unstructured.Unstructured
	for _, path := range paths {
		probe := &unstructured.Unstructured{Object: holding(path, 0).(map[string]any)}
		probe.SetAPIVersion(strings.TrimPrefix(instance(entry.Group)+"/v1", "/"))
		probe.SetKind(instance(entry.Kind))
		probe.SetName(cmp.Or(entry.Name, "any"))
		probe.SetNamespace(cmp.Or(entry.Namespace, "any"))
		probes = append(probes, probe)
	}
	return probes
}

// holding returns a value that has the rest of a path, with a neighbour at each step.
func holding(path fieldpath.Path, depth int) any {
	if depth == len(path) {
		return map[string]any{"inner": "value"}
	}
	step := path[depth]
	if !step.OnLists() {
		return map[string]any{step.Key: holding(path, depth+1), "neighbour": "value"}
	}
	items := make([]any, max(step.Index+2, 3))
	for i := range items {
		items[i] = holding(path, depth+1)
		if item, ok := items[i].(map[string]any); ok {
			item["position"] = float64(i)
			if i == 1 && len(step.Where) > 0 {
				_ = unstructured.SetNestedField(item, step.Where[0].Values[0].String(), step.Where[0].Field...) // the item is new
			}
		}
	}
	return items
}

func withLookAlikes(probe *unstructured.Unstructured) []*unstructured.Unstructured {
	objects := []*unstructured.Unstructured{probe, probe.DeepCopy(), probe.DeepCopy(), probe.DeepCopy(), probe.DeepCopy()}
	objects[1].SetName(probe.GetName() + "-2")
	objects[2].SetNamespace(probe.GetNamespace() + "-2")
	objects[3].SetKind(probe.GetKind() + "Set")
	objects[4].SetAPIVersion("other.example.org/v1")
	return objects
}

// withoutEmptyMaps allows for the one correction that probes show: a whole map of labels or annotations is
// ignored key by key, so as to spare Argo CD's own. It also evens out jq's turning of integers into floats.
func withoutEmptyMaps(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case []any:
		for i, item := range value {
			value[i] = withoutEmptyMaps(item)
		}
	case map[string]any:
		for key, child := range value {
			value[key] = withoutEmptyMaps(child)
			if keys, isMap := child.(map[string]any); isMap && len(keys) == 0 && (key == "labels" || key == "annotations") {
				delete(value, key)
			}
		}
	}
	return value
}
