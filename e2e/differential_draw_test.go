//go:build e2e

package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// A drawnKind is an item of testdata/differential-kinds.yaml.
type drawnKind struct {
	Base json.RawMessage
	// Fields has the values for each JSON pointer, where nil leaves the field out.
	Fields map[string][]any
}

// A drawer makes up objects and edits, the same ones for the same seed.
type drawer struct {
	*rand.Rand
	t     *testing.T
	kinds []drawnKind
}

// A drawnObject is one as Git has it.
type drawnObject struct {
	drawnKind
	name   string
	values map[string]any
}

func newDrawer(t *testing.T, seed uint64, kinds string) *drawer {
	t.Helper()
	d := &drawer{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
	if err := yaml.Unmarshal([]byte(kinds), &d.kinds); err != nil {
		t.Fatal(err)
	}
	for _, kind := range d.kinds {
		kind.Fields["/metadata/labels/tier"] = []any{nil, nil, "web", "db"}
		kind.Fields["/metadata/annotations/team"] = []any{nil, nil, "a", "b"}
	}
	return d
}

func pick[T any](d *drawer, items []T) T { return items[d.IntN(len(items))] }

func (o drawnObject) pointers() []string { return slices.Sorted(maps.Keys(o.Fields)) }

// objects takes the kinds in turn.
func (d *drawer) objects(count int) []drawnObject {
	objects := make([]drawnObject, count)
	for i := range objects {
		o := drawnObject{d.kinds[i%len(d.kinds)], fmt.Sprintf("o%d", i), map[string]any{}}
		for _, pointer := range o.pointers() {
			o.values[pointer] = pick(d, o.Fields[pointer])
		}
		objects[i] = o
	}
	return objects
}

// edit returns a new value for one field.
func (d *drawer) edit(o drawnObject) map[string]any {
	pointer := pick(d, o.pointers())
	return map[string]any{pointer: pick(d, o.Fields[pointer])}
}

// entry returns an item of ignoreDifferences for the object: a field that may be left out, or a manager.
func (d *drawer) entry(o drawnObject, manager string) map[string]any {
	kind := d.manifest(o).GroupVersionKind()
	entry := map[string]any{"group": kind.Group, "kind": kind.Kind, "name": o.name}
	optional := slices.DeleteFunc(o.pointers(), func(pointer string) bool { return o.Fields[pointer][0] != nil })
	switch d.IntN(3) {
	case 0:
		entry["managedFieldsManagers"] = []string{manager}
	case 1:
		entry["jsonPointers"] = []string{pick(d, optional)}
	default:
		entry["jqPathExpressions"] = []string{strings.NewReplacer("/0", "[]", "/", ".").Replace(pick(d, optional))}
	}
	return entry
}

func (d *drawer) manifest(o drawnObject) *unstructured.Unstructured {
	d.t.Helper()
	return d.patched(o.Base, o.values, map[string]any{"/metadata/name": o.name})
}

// patched returns an object with values put at their pointers.
func (d *drawer) patched(object any, edits ...map[string]any) *unstructured.Unstructured {
	d.t.Helper()
	var operations []map[string]any
	for _, values := range edits {
		for pointer, value := range values {
			if value == nil {
				operations = append(operations, map[string]any{"op": "remove", "path": pointer})
			} else {
				operations = append(operations, map[string]any{"op": "add", "path": pointer, "value": value})
			}
		}
	}
	patch, err := jsonpatch.DecodePatch([]byte(d.json(operations)))
	d.must(err)
	text, err := patch.ApplyWithOptions([]byte(d.json(object)),
		&jsonpatch.ApplyOptions{AllowMissingPathOnRemove: true, EnsurePathExistsOnAdd: true})
	d.must(err)
	result := &unstructured.Unstructured{}
	d.must(result.UnmarshalJSON(text))
	return result
}

func (d *drawer) json(value any) string {
	d.t.Helper()
	text, err := json.Marshal(value)
	d.must(err)
	return string(text)
}

func (d *drawer) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}
