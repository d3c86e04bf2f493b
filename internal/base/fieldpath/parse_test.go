package fieldpath

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		kind, text, want, pointer string
	}{
		{"", "spec.replicas", "spec.replicas", "/spec/replicas"},
		{"", ".spec.replicas", "spec.replicas", "/spec/replicas"},
		{"", "/spec/a~1b/c~0d/e~f", `spec["a/b"]["c~d"]["e~f"]`, "/spec/a~1b/c~0d/e~0f"},
		{"", `spec["x.y/z"].b`, `spec["x.y/z"].b`, "/spec/x.y~1z/b"},
		{"", `.spec."x.y".['z']`, `spec["x.y"].z`, "/spec/x.y/z"},
		{"", "a[0].b", "a[0].b", "/a/0/b"},
		{"", `a["0"]`, `a["0"]`, "/a/0"},
		{"", "/a/0", "a.0", "/a/0"},
		{"", "/a/01", `a["01"]`, "/a/01"},
		{"", "/a/*/b", "a[*].b", ""},
		{"", "a[].b[]?.c.*", "a[*].b[*].c[*]", ""},
		{"", "a[name=app]", "a[name=app]", ""},
		{"", `a[ name = "x y]" ].b`, `a[name="x y]"].b`, ""},
		{"", "a[metadata.name=data-*]", "a[metadata.name=data-*]", ""},
		{"", "a[key=kubernetes.azure.com/managedby]", "a[key=kubernetes.azure.com/managedby]", ""},
		{"", `a.b*c`, `a["b*c"]`, ""},
		{"", `a.b\*c`, `a["b\*c"]`, "/a/b*c"},
		{"", "/a/b*c", `a["b\*c"]`, "/a/b*c"},
		{"", "/metadata/annotations/a.io/b/c", `metadata.annotations["a.io/b/c"]`, "/metadata/annotations/a.io~1b~1c"},
		{"", "/metadata/annotations/a~1b/c", `metadata.annotations["a/b/c"]`, "/metadata/annotations/a~1b~1c"},
		{"", "spec.template.metadata.labels.a.io/b", `spec.template.metadata.labels["a.io/b"]`, "/spec/template/metadata/labels/a.io~1b"},
		{"", "metadata.annotations.a.io/*", `metadata.annotations["a.io/*"]`, ""},
		{"", "/metadata/labels/*", `metadata.labels["*"]`, ""},
		{"", `metadata.labels["a"].b`, `metadata.labels["a"].b`, "/metadata/labels/a/b"},
		{"", "c[0].resources.limits.nvidia.com/gpu", `c[0].resources.limits["nvidia.com/gpu"]`, "/c/0/resources/limits/nvidia.com~1gpu"},
		{"", "spec.nodeSelector.kubernetes.io/os", `spec.nodeSelector["kubernetes.io/os"]`, "/spec/nodeSelector/kubernetes.io~1os"},
		{"", "/spec/nodeSelector/matchLabels/a/b", `spec.nodeSelector.matchLabels["a/b"]`, "/spec/nodeSelector/matchLabels/a~1b"},
		{"", "spec.nodeSelector.matchExpressions[0].key", "spec.nodeSelector.matchExpressions[0].key",
			"/spec/nodeSelector/matchExpressions/0/key"},
		{"Secret", "data.tls.crt", `data["tls.crt"]`, "/data/tls.crt"},
		{"ConfigMap", "/binaryData/0", `binaryData["0"]`, "/binaryData/0"},
		{"Widget", "data.tls.crt", `data["tls"].crt`, "/data/tls/crt"},
		{"Service", "spec.selector.a.io/b", `spec.selector["a.io/b"]`, "/spec/selector/a.io~1b"},
	} {
		path, err := Parse(test.text, schema.GroupKind{Kind: test.kind})
		if err != nil {
			t.Errorf("%s: %v", test.text, err)
			continue
		}
		if pointer, _ := path.Pointer(); path.String() != test.want || pointer != test.pointer {
			t.Errorf("%s: got %s and %q, want %s and %q", test.text, path, pointer, test.want, test.pointer)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"/":                                    "all: true",
		".":                                    "all: true",
		"/spec/":                               "extra slash",
		"spec..a":                              "extra dot",
		"spec/replicas":                        "starts with a slash: /spec/replicas",
		"$.spec":                               "JSONPath",
		"a[-1]":                                "negative",
		"/a/-1":                                "negative",
		"a[b]":                                 `["b"] for a key`,
		"a[0":                                  `expected "]"`,
		`a["b`:                                 "not closed",
		`a["\."]`:                              "unknown escape",
		"a[name==app]":                         "one condition",
		"a[x=1,y=2]":                           "one condition",
		"a[name!=app]":                         "[name=app]",
		".a[] | select(.b)":                    "under jq",
		"/spec/containers[0]/image":            "no brackets",
		"/metadata/annotations/example.com/*":  `annotations: ["example.com/*"]`,
		"/spec/x/matchLabels/a*":               `spec.x.matchLabels["a*"]`,
		"metadata.annotations.checksum~1certs": "checksum/certs",
		strings.Repeat("a.", 300) + "a":        "limit of 200",
		strings.Repeat("/a", 300):              "limit of 200",
	} {
		if _, err := Parse(text, schema.GroupKind{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestFromJQ(t *testing.T) {
	for _, test := range []struct {
		expression           string
		paths                []string
		conditional, partial bool
	}{
		{`.spec.replicas`, []string{"spec.replicas"}, false, false},
		{`.a[]?.b, .["c/d"][0]`, []string{"a[*].b", `["c/d"][0]`}, false, false},
		{`.a[] | select(.name == "x") | .b`, []string{"a[name=x].b"}, false, false},
		{`.a[] | select(.name | test("x"))`, []string{"a[...]"}, true, false},
		{`select(.kind == "X") | (.a, .b) | .c`, []string{"a.c", "b.c"}, true, false},
		{`.a | .[keys[] | select(. != "x")]`, []string{`a["*"]`}, true, false},
		{`.a[-1].b`, []string{"a[...].b"}, true, false},
		{`.. | .a?`, nil, false, true},
		{`.a, (. as $x | $x.c)`, []string{"a"}, true, true},
		{`.a | keys[] as $k | .[$k]`, []string{`a["*"]`}, true, false},
		{`if .a then .b elif .c then .d else empty end`, []string{"b", "d"}, true, false},
		{`getpath(["a", 0]) | first`, []string{"a[0][0]"}, false, false},
		{`first(.a[]) | .b`, []string{"a[*].b"}, true, false},
		{`.a | tostring`, nil, false, true},
	} {
		reach, err := FromJQ(test.expression)
		var paths []string
		for _, path := range reach.Paths {
			paths = append(paths, path.String())
		}
		if err != nil || !slices.Equal(paths, test.paths) || reach.Conditional != test.conditional || reach.Partial != test.partial {
			t.Errorf("%s: got %+v, %v", test.expression, reach, err)
		}
	}
	for _, expression := range []string{`.a == 1`, `.a | with_entries(.)`, `del(.a)`, `.a |= 1`, `"a"`, `.a | fromjson | .b`, `.. | keys`} {
		if _, err := FromJQ(expression); !errors.Is(err, ErrNotAPath) {
			t.Errorf("%s: got %v, want ErrNotAPath", expression, err)
		}
	}
}
