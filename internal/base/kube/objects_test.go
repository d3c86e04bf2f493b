package kube

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftrules/driftrules/internal/base/settings"
)

const clean = "kind: A\nspec: {x: 1, s: \"---\"}\n---\nkind: B\nspec: {x: 1, s: \"---\"}\n"

func TestParseAsPeopleSave(t *testing.T) {
	want, err := ParseObjects("f", []byte(clean), settings.DefaultLimits())
	if err != nil || len(want) != 2 || want[0].Object["spec"].(map[string]any)["x"] != int64(1) {
		t.Fatalf("got %v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	const a, b = `{"kind": "A", "spec": {"x": 1, "s": "---"}}`, `{"kind": "B", "spec": {"x": 1, "s": "---"}}`
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"end markers":      strings.ReplaceAll(clean, "\n---\n", "\n...\n---\n"),
		"glued comment":    strings.ReplaceAll(clean, "\n---\n", "\n---# next\n"),
		"joined files":     strings.ReplaceAll(clean, "\n---\n", "\n---\n\ufeff"),
		"flow style":       "{kind: A, spec: {x: 1, s: '---'}}\n---\n" + b,
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(clean),
		"empty documents":  "---\n# a comment\n--- # another\n" + clean + "...\n---\n",
		"merge keys":       "kind: List\nitems:\n- &a {kind: A, spec: {x: 1, s: '---'}}\n- {<<: *a, kind: B}\n",
		"JSON list":        "{\n\t\"kind\": \"List\",\n\t\"items\": [" + a + "," + b + "]\n}",
		"JSON stream":      a + "\n" + b,
		"JSON documents":   a + "\n---\n" + b,
		"empty list":       "kind: List\nitems: null\n---\n" + clean,
	} {
		got, err := ParseObjects("f", []byte(text), settings.DefaultLimits())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestParseErrorsHaveALineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"kind: A\n---\nkind: B\n\tdata: hunter2\n":             "f:4: invalid YAML",
		"kind: A\n---\ndata: {a: hunter2}\n":                   "f:2: not a Kubernetes object: it has no kind",
		"kind:\u00a0A\ndata: hunter2":                          "no-break space",
		"kind: A\n---kind: B\ndata: hunter2\n":                 "f:2: invalid YAML: text follows ---",
		"kind: A\n---\n\n--- {a: hunter2}\n":                   "f:4: invalid YAML: text follows ---",
		"kind: A\n...\n# next\nkind: hunter2\n":                "f:2: Argo CD would not read the next document",
		"kind: A\r---\rkind: hunter2\r":                        "f:1: Argo CD would not read the next document",
		"%YAML 1.1\n---\nkind: hunter2\n":                      "cannot read a %YAML line",
		"kind: A\n\ufeff---\nkind: hunter2\n":                  "byte-order mark",
		"---\nkind: A\n---\n---\nb: &b hunter2\nc: *b\n\td: e": "f:7: invalid YAML",
		"hunter2":                                      "f:1: not a Kubernetes object",
		"kind: Secret\ndata: {a: *hunter2}\n":          "quote a value that starts with *",
		"kind: Secret\ndata: {a: !!int hunter2}\n":     "does not fit its tag",
		"kind: Secret\ndata:\n  a: {{ hunter2 }}\n":    "where a key belongs",
		"{\"kind\": \"A\",\n\"data\": \"hunter2\",\n":  "f:2: invalid YAML",
		"{\"kind\": \"A\"}\n{\"kind\": hunter2\"\"}\n": "f:2: invalid YAML",
	} {
		_, err := ParseObjects("f", []byte(text), settings.DefaultLimits())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestParseLimits(t *testing.T) {
	bomb := "kind: A\na0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for want, text := range map[string]string{
		"nodes is past the limit of 1000000": bomb,
		"text is past the limit of 32Mi":     "kind: A\na: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 900) + "]",
		"contains itself":                    "kind: A\na: &a [*a]",
		"nesting is past the limit of 200":   "kind: A\na: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"size is past the limit of 32Mi":     strings.Repeat(" ", 32<<20+1),
	} {
		if _, err := ParseObjects("f", []byte(text), settings.DefaultLimits()); !errors.Is(err, settings.ErrLimit) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestInNamespace(t *testing.T) {
	objects, err := ParseObjects("f", []byte(`
kind: List
items:
- {apiVersion: v1, kind: Service, metadata: {name: a}}
- {apiVersion: v1, kind: Service, metadata: {name: b, namespace: own}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: c, namespace: own}}
- {apiVersion: x.io/v1, kind: Pool, metadata: {name: d}}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: e},
  spec: {group: x.io, names: {kind: Pool}, scope: Cluster}}
`), settings.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, object := range InNamespace(objects, "shop") {
		got = append(got, object.GetNamespace())
	}
	if diff := cmp.Diff([]string{"shop", "own", "", "", ""}, got); diff != "" || objects[0].GetNamespace() != "" {
		t.Errorf("the input has namespace %q; the result differs:\n%s", objects[0].GetNamespace(), diff)
	}
}
