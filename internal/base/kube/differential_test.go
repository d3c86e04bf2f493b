package kube

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// libraryObjects makes the call with which Argo CD's repo-server and kubectl read a file.
func libraryObjects(text string) (objects []*unstructured.Unstructured, err error) {
	for decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

// drawFile joins documents in the ways in which people and tools do.
func drawFile(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if random.IntN(8) == 0 {
		value := pick(`"a\/b"`, `"\ud83d\ude80"`, `"\u00e9\u0000\n"`, `"\\/"`, "[1,\n\t2]")
		return pick("", " \n") + `{"kind": "A", "v": ` + value + "}" + pick("", "\n")
	}
	text := pick("", "", "---\n", "# top\n", "\n\n", "--- # top\n")
	for i := range 1 + random.IntN(3) {
		if i > 0 {
			text += pick("---\n", "---\n", "--- \n", "---\t\n", "--- # next\n", "---# next: one\n", "---\n\ufeff", "---\n---\n",
				"---\n# empty\n---\n", "...\n---\n", "---", "----\n")
		}
		text += "kind: " + pick("A", "B") + "\nv: " + pick(
			"|\n  x=1", "|+\n  x\n", "|-\n  x", ">\n  x\n  y", "|\n  ---\n  x", "'a\n  b'", "yes", "No", "010", "0x1F", "1_000", "~", `"é"`,
			"2024-01-02", "9007199254740993", "[a, {b: c}]", "&a {b: c}\nw: *a", "{<<: {a: b}, c: d}", "1\nv: 2", "!!str 1", "x # why",
		) + "\n"
	}
	text = strings.TrimSuffix(text, pick("", "\n")) + pick("", "", "", "\n---", "\n...\n")
	return strings.ReplaceAll(text, "\n", pick("\n", "\n", "\r\n"))
}

func TestReadersAgreeWithArgoCDsLibrary(t *testing.T) {
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		text := drawFile(random)
		want, wantErr := libraryObjects(text)
		got, err := ParseObjects("f", []byte(text), settings.DefaultLimits())
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%q: the library says %v, and ParseObjects %v", text, wantErr, err)
		}
		if err != nil {
			continue
		}
		read++
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%q (-library +ParseObjects):\n%s", text, diff)
		}
		// The reader that keeps positions, by which Applications are linted and edited.
		roots, err := yamlfile.Documents("f", []byte(text), settings.DefaultLimits())
		got = nil
		for _, root := range roots {
			content, _ := yamlfile.Value(root).(map[string]any)
			got = append(got, &unstructured.Unstructured{Object: content})
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			shown, _ := json.Marshal(got)
			t.Fatalf("%q: Documents gives %s, %v:\n%s", text, shown, err, diff)
		}
	}
	if read < 1200 {
		t.Errorf("only %d files were well formed", read)
	}
}
