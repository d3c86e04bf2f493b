package fieldpath

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/itchyny/gojq"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/jq"
)

// sample has every type where a path might expect another.
const sample = `{"a": [{"name": "x", "b": 1}, {"name": 443, "b": [1, 2]}, "text", null, [0], {"name": {"b": 1}}],
	"b": "text", "c": null, "d": {"0": 1, "a": {"b": 2}, "a*": 3, "": 4}, "metadata": {"labels": {"a/b": "c"}, "annotations": 7}}`

func decodeSample(t *testing.T) map[string]any {
	var content map[string]any
	if err := json.Unmarshal([]byte(sample), &content); err != nil {
		t.Fatal(err)
	}
	return content
}

// FuzzParse holds that what parses is printed so that it parses again, and that its jq never fails and removes
// just what Find finds.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a[name=x].b", "a[name=4*]", "a[name=443].b[1]", "/a/*/0", "b[0]", "b.c.d", "c[*].x", "c[2]", "d.a*", `d["a\*"]`, `d[""]`, "/d/0",
		"d[name=x]", "a[name.b=1]", "a[name=*]", "a[name=null]", "a[9].b", "metadata.labels.a/b", "metadata.annotations.*", `["*"].*`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = FromJQ(text) // must not panic
		path, err := Parse(text, schema.GroupKind{})
		if err != nil || len(path) == 0 || !utf8.ValidString(text) {
			return
		}
		if again, err := Parse(path.String(), schema.GroupKind{}); err != nil || again.String() != path.String() {
			t.Fatalf("%s parses again as %s, %v", path, again, err)
		}
		if again, err := Parse(path.String(), Secret); err != nil || len(again) != len(path) {
			t.Fatalf("%s parses for a Secret as %s, %v", path, again, err)
		}
		if err := jq.Check(path.JQ()); err != nil {
			t.Fatalf("%s: %v", path.JQ(), err)
		}
		query, _ := gojq.Parse("del(" + path.JQ() + ")")
		got, _ := query.Run(decodeSample(t)).Next()

		want := decodeSample(t)
		var found []Path
		for field := range path.Find(want) {
			found = append(found, field)
		}
		Remove(want, found)
		// Compared as JSON, which is what Argo CD makes of jq's result: a nil map is null again.
		gotJSON, gotErr := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		if gotErr != nil || string(gotJSON) != string(wantJSON) {
			t.Fatalf("%s\n got %s (%v)\nwant %s", path.JQ(), gotJSON, got, wantJSON)
		}
	})
}
