package ignoredifferences_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless -rapid.seed or -rapid.checks ask for others.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// The model below says which fields a rule names without any of the compiler's code.

var awkwardKeys = []string{
	"a", "b", "name", "a/b", "a.b", "~", "~1", "~0x", "*", "a*", `"`, `\`, `\(1)`, "line\nbreak",
	"0", "-1", "é ü", "{{x}}", "", "[0]", "'",
}

func drawValue(t *rapid.T, depth int) any {
	switch shape := rapid.IntRange(0, min(depth, 1)*5).Draw(t, "shape"); {
	case shape >= 4:
		items := []any{}
		for range rapid.IntRange(0, 4).Draw(t, "items") {
			item := drawValue(t, depth-1)
			if content, ok := item.(map[string]any); ok {
				content["name"] = rapid.SampledFrom([]any{"x", "y", "a b]", int64(443), true}).Draw(t, "name")
			}
			items = append(items, item)
		}
		return items
	case shape >= 1:
		return drawMap(t, depth)
	}
	return rapid.SampledFrom([]any{"text", int64(1), false, nil}).Draw(t, "scalar")
}

func drawMap(t *rapid.T, depth int) map[string]any {
	content := map[string]any{}
	for range rapid.IntRange(1, 3).Draw(t, "keys") {
		content[rapid.SampledFrom(awkwardKeys).Draw(t, "key")] = drawValue(t, depth-1)
	}
	return content
}

// A step is written both as a user would, and as a test on a key or an item.
type step struct {
	text, segment string // in a field path; in a pointer, if it can be one
	key           func(key string) bool
	item          func(index int, item any) bool
}

func quoted(text string) string { return strings.ReplaceAll(strconv.Quote(text), "*", `\*`) }

func keyStep(key string) step {
	s := step{text: "[" + quoted(key) + "]", key: func(other string) bool { return other == key }}
	if _, err := strconv.Atoi(key); err != nil && key != "" && key != "*" {
		s.segment = strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return s
}

var everyStep = step{text: "[*]", segment: "*", key: func(string) bool { return true }, item: func(int, any) bool { return true }}

// drawSteps walks down from a value, so that the path names something.
func drawSteps(t *rapid.T, value any) []step {
	var next step
	switch content := value.(type) {
	case map[string]any:
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(content))).Draw(t, "key")
		prefix := step{text: `["a*"]`, key: func(other string) bool { return strings.HasPrefix(other, "a") }}
		next, value = rapid.SampledFrom([]step{keyStep(key), keyStep(key), keyStep(key), everyStep, prefix}).Draw(t, "step"), content[key]
	case []any:
		if len(content) == 0 {
			return nil
		}
		index := rapid.IntRange(0, len(content)-1).Draw(t, "index")
		// As Argo CD's pointers do, an index takes the key of the same digits too.
		digits := strconv.Itoa(index)
		byIndex := step{text: "." + digits, segment: digits, key: keyStep(digits).key, item: func(i int, _ any) bool { return i == index }}
		choices := []step{byIndex, everyStep}
		if item, ok := content[index].(map[string]any); ok {
			name := fmt.Sprint(item["name"])
			choices = append(choices, step{text: "[name=" + quoted(name) + "]", item: func(_ int, other any) bool {
				fields, _ := other.(map[string]any)
				return fmt.Sprint(fields["name"]) == name
			}})
		}
		next, value = rapid.SampledFrom(choices).Draw(t, "step"), content[index]
	default:
		return nil
	}
	if rapid.IntRange(0, 3).Draw(t, "stop") == 0 {
		return []step{next}
	}
	return append([]step{next}, drawSteps(t, value)...)
}

func spell(t *rapid.T, steps []step) string {
	var path, pointer string
	asPointer := rapid.Bool().Draw(t, "pointer")
	for _, s := range steps {
		path, pointer = path+s.text, pointer+"/"+s.segment
		asPointer = asPointer && s.segment != ""
	}
	if asPointer {
		return pointer
	}
	return path
}

// without returns a copy of a value that lacks what the paths name.
func without(value any, paths [][]step) any {
	inside := func(takes func(step) bool) (rests [][]step, gone bool) {
		for _, path := range paths {
			if takes(path[0]) {
				rests, gone = append(rests, path[1:]), gone || len(path) == 1
			}
		}
		return rests, gone
	}
	switch content := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, child := range content {
			if rests, gone := inside(func(s step) bool { return s.key != nil && s.key(key) }); !gone {
				kept[key] = without(child, rests)
			}
		}
		return kept
	case []any:
		kept := []any{}
		for i, item := range content {
			if rests, gone := inside(func(s step) bool { return s.item != nil && s.item(i, item) }); !gone {
				kept = append(kept, without(item, rests))
			}
		}
		return kept
	}
	return value
}

type object = *unstructured.Unstructured

type target struct {
	written map[string]any
	selects func(object) bool
}

var targets = []target{
	{map[string]any{}, func(object) bool { return true }},
	{map[string]any{"kind": "Widget"}, func(o object) bool { return o.GetKind() == "Widget" }},
	{map[string]any{"group": "example.com", "kind": "Widget"}, func(o object) bool { return o.GetKind() == "Widget" }},
	{map[string]any{"kind": "G*"}, func(o object) bool { return o.GetKind() == "Gadget" }},
	{map[string]any{"name": "one"}, func(o object) bool { return o.GetName() == "one" }},
	{map[string]any{"name": "t.*", "version": "v1"}, func(o object) bool { return o.GetName() == "two" }},
	{map[string]any{"namespace": "other"}, func(o object) bool { return o.GetNamespace() == "other" }},
	{map[string]any{"labelSelector": "red"}, func(o object) bool { return o.GetLabels()["red"] != "" }},
	{map[string]any{"labelSelector": "blue notin (1)"}, func(o object) bool { return o.GetLabels()["blue"] != "1" }},
	{map[string]any{"has": []string{"spec.a"}}, func(o object) bool { return o.Object["spec"].(map[string]any)["a"] != nil }},
}

func drawObjects(t *rapid.T) []object {
	spec := drawMap(t, 4)
	var objects []object
	for _, identity := range [][3]string{
		{"Widget", "demo", "one"}, {"Widget", "other", "one"}, {"Widget", "demo", "two"}, {"Gadget", "demo", "one"},
	} {
		if rapid.IntRange(0, 3).Draw(t, "fresh") == 0 {
			spec = drawMap(t, 4)
		}
		labels := rapid.SampledFrom([]map[string]any{
			{"red": "1", "keep": "1"}, {"blue": "1", "keep": "1"}, {"red": "1", "blue": "1", "keep": "1"},
		}).Draw(t, "labels")
		objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": identity[0], "spec": spec,
			"metadata": map[string]any{"namespace": identity[1], "name": identity[2], "labels": labels},
		}})
	}
	return objects
}

// drawRules returns rules as users write them, and the paths that they name on each object.
func drawRules(t *rapid.T, objects []object) ([]map[string]any, [][][]step) {
	var written []map[string]any
	named := make([][][]step, len(objects))
	for range rapid.IntRange(1, 6).Draw(t, "rules") {
		steps := append([]step{keyStep("spec")}, drawSteps(t, rapid.SampledFrom(objects).Draw(t, "example").Object["spec"])...)
		if rapid.IntRange(0, 4).Draw(t, "label") == 0 {
			steps = []step{keyStep("metadata"), keyStep("labels"), keyStep(rapid.SampledFrom([]string{"red", "blue"}).Draw(t, "key"))}
		}
		chosen, except := rapid.SampledFrom(targets).Draw(t, "target"), target{selects: func(object) bool { return false }}
		rule := map[string]any{"target": chosen.written, "paths": []string{spell(t, steps)}}
		if rapid.IntRange(0, 4).Draw(t, "except") == 0 {
			except = rapid.SampledFrom(targets[1:]).Draw(t, "exception")
			rule["except"] = []any{except.written}
		}
		written = append(written, rule)
		for i, o := range objects {
			if chosen.selects(o) && !except.selects(o) {
				named[i] = append(named[i], steps)
			}
		}
	}
	return written, named
}

// drawHandWritten returns pointers that people have put in the Application, and adds what they name to named.
// Each is for objects of its own, because two of them could shift each other's indexes.
func drawHandWritten(t *rapid.T, objects []object, named [][][]step) []v1alpha1.ResourceIgnoreDifferences {
	var entries []v1alpha1.ResourceIgnoreDifferences
	for _, kind := range []struct{ name, glob string }{{"Widget", "{Widget,Thing}"}, {"Gadget", "Gadge?"}} {
		steps := append([]step{keyStep("spec")}, drawSteps(t, rapid.SampledFrom(objects).Draw(t, "example").Object["spec"])...)
		if i := slices.IndexFunc(steps, func(s step) bool { return s.segment == "" || s.segment == "*" }); i >= 0 {
			steps = steps[:i]
		}
		if len(steps) < 2 || rapid.Bool().Draw(t, "none") {
			continue
		}
		pointer := ""
		for _, s := range steps {
			pointer += "/" + s.segment
		}
		entries = append(entries, v1alpha1.ResourceIgnoreDifferences{
			Group: "example.com", Kind: rapid.SampledFrom([]string{kind.name, kind.glob}).Draw(t, "kind"), JSONPointers: []string{pointer},
		})
		for i, o := range objects {
			if o.GetKind() == kind.name {
				named[i] = append(named[i], steps)
			}
		}
	}
	return entries
}

// Argo CD ignores what its normalizer removes. So if that is exactly what the rules name, a change inside a
// named field is hidden, and any other change is not.
func TestArgoCDRemovesExactlyTheNamedFields(t *testing.T) {
	for _, mode := range []string{"with manifests", "without manifests", "defaults"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(rt *rapid.T) {
				objects := drawObjects(rt)
				written, named := drawRules(rt, objects)
				allow := []string{check.FrozenList} // the draws are full of lists, and this test is about the diff
				text, err := json.Marshal(map[string]any{"version": 1, "allow": allow, "rules": written, "defaults": written})
				if err != nil {
					rt.Fatal(err)
				}
				file, err := rules.Parse("rules", text)
				if err != nil {
					rt.Fatalf("%v\n%s", err, text)
				}
				var handWritten []v1alpha1.ResourceIgnoreDifferences
				if mode != "defaults" {
					handWritten = drawHandWritten(rt, objects, named)
				}
				file.OnSync = rapid.SampledFrom([]rules.OnSync{"", rules.Keep}).Draw(rt, "onSync")
				entries := compileFor(rt, mode, file, application{Objects: objects, Entries: handWritten})
				normalize := testutil.Normalizer(t, entries, nil)
				for i, object := range objects {
					if diff := cmp.Diff(without(object.Object, named[i]), any(normalize(object).Object)); diff != "" {
						rt.Fatalf("object %d (-want +got):\n%s\nrules: %v\nentries: %+v", i, diff, written, entries)
					}
				}
			})
		})
	}
}

// skipIfRefused passes over a draw that one of the given checks refuses. Any other error fails the test.
func skipIfRefused(t *rapid.T, err error, checks ...string) {
	found, _ := errors.AsType[rules.Diagnostics](err)
	unexpected := func(d rules.Diagnostic) bool { return d.Severity == rules.Error && !slices.Contains(checks, d.Check) }
	if len(found) > 0 && !slices.ContainsFunc(found, unexpected) {
		t.Skip("refused")
	} else if err != nil {
		t.Fatal(err)
	}
}

// compileFor returns all the entries that Argo CD would apply.
func compileFor(t *rapid.T, mode string, file *rules.File, app application) []v1alpha1.ResourceIgnoreDifferences {
	if mode == "defaults" {
		data, err := ignoredifferences.ForConfigMap(file, nil)
		skipIfRefused(t, err, check.NoSoundForm, check.BreaksSync, check.FrozenType)
		entries, err := ignoredifferences.Overrides(data.Keys)
		if err != nil {
			t.Fatal(err)
		}
		// Argo CD takes them from a map.
		return rapid.Permutation(entries).Draw(t, "order")
	}
	if mode == "without manifests" {
		app.Objects = nil
	}
	spec, err := ignoredifferences.ForApplication(file.Set, app)
	skipIfRefused(t, err, check.ShiftedIndex, check.BreaksSync, check.FrozenType)
	return slices.Concat(app.Entries, spec.Entries)
}
