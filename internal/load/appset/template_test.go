package appset

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestTemplatesGiveWhatArgoCDGives(t *testing.T) {
	p := params{
		"s": "a b", "n": 1.5, "null": nil,
		"m": params{"k": params{"x": 1.0}}, "texts": map[string]string{"k": "v"}, "l": []any{"a", nil},
	}
	for _, options := range [][]string{nil, {"missingkey=zero"}, {"missingkey=error"}} {
		for _, text := range []string{
			`{{.absent}}`, `{{.null}} {{.l}} {{.m}} {{.n}}`, `{{.texts.absent}}`, `{{.absent.deeper}}`, `{{nil}}`, `{{.null | quote}}`,
			`{{/* nothing */}}`, `{{- .s | upper -}} {{ printf "%5s|%v" .s .null }} {{print .absent 1}} {{html "<" .null}}`,
			`{{define "d"}}<{{.}}>{{end}}{{range $i, $e := .l}}{{if $i}}{{break}}{{end}}{{template "d" $e}}{{else}}none{{end}}`,
			`{{template "d"}}`, `{{$x := 1}}{{with .null}}a{{else with .s}}{{$x = .}}{{end}}{{$x}}`, `{{range 3}}{{.}}{{end}}`,
			`{{dig "k" "x" 0 .m}} {{dig "k" "none" .texts}}`, `{{toYaml .m | nindent 2}}`,
			`{{(fromYaml "a: 1").a}} {{fromYamlArray "[1]"}}`,
			`{{fromYaml "["}}`, `{{fromYaml ""}}`, `{{merge (dict "a" 1) .m (dict "a" 2 "k" (dict "y" 2))}} {{.m}}`,
			`{{mustMergeOverwrite .m .m}}`,
			`{{merge .null .m}}`, `{{$_ := set .m "z" 1}}{{.m}}`,
			`{{seq 3}} {{untilStep 0 9 4}} {{until -2}} {{repeat 2 .s}}`, `{{fail "no"}}`,
			`{{slugify .s}} {{normalize .s}}`, `{{slugify 1}}`, `{{env "HOME"}}`,
			`{{expandenv "$HOME"}}`, `{{if false}}{{getHostByName ""}}{{end}}`,
			`{{semver "1.2.3"}} {{(semver "1.2.3").Minor}} {{toDate "2006" "2020" | date "06"}}`,
			`{{.s`, `{{default "d" .null}} {{coalesce .null}}`,
		} {
			r, err := newRenderer(t.Context(), true, options, settings.DefaultLimits())
			testutil.Must(t, err)
			want, wantErr := (&utils.Render{}).Replace(text, clone(p), true, options)
			for range 2 { // parsed, then kept
				if got, err := r.text(text, clone(p)); got != want || (err == nil) != (wantErr == nil) {
					t.Errorf("%s %v: got %q, %v; want %q, %v", text, options, got, err, want, wantErr)
				}
			}
		}
	}
}

func TestCostlyTemplatesAreRefused(t *testing.T) {
	limits := settings.DefaultLimits()
	limits.OutputSize = limits.OutputSize.At(1e6)
	const wide = `{{$s := repeat 30000 "a"}}`
	for _, text := range []string{
		`{{range 1000000000000}}{{end}}`,
		`{{range 1000000000000}}{{continue}}{{end}}`,
		`{{define "d"}}{{template "d"}}{{end}}{{template "d"}}`,
		`{{define "d"}}{{if .}}{{template "d" (rest .)}}{{template "d" (rest .)}}{{end}}{{end}}{{template "d" (until 90)}}`,
		`{{repeat 1000000000000 "a"}}`, `{{until 1000000000000}}`, `{{seq 1000000000000}}`, `{{randAlpha 1000000000000}}`,
		`{{untilStep 0 9223372036854775807 4611686018427387905}}`, `{{indent 1000000000000 "a"}}`,
		`{{$s := "a"}}{{range 99}}{{$s = print $s $s}}{{end}}`,
		`{{$l := list}}{{range 99}}{{$l = list $l $l}}{{end}}{{$l}}`,
		`{{$d := dict}}{{$_ := set $d "d" $d}}{{$d}}`,
		`{{$m := dict}}{{merge (dict "p" $m "q" $m) (dict "p" (dict "k" $m) "q" (dict "k" $m))}}{{range 99999}}{{end}}`,
		`{{printf "%999999v" (until 9999)}}`,
		wide + `{{replace "" $s $s}}`, wide + `{{mustRegexReplaceAll "" $s $s}}`,
		wide + `{{join $s (until 9999)}}`, wide + `{{wrapWith 1 $s $s}}`,
		wide + `{{range 99}}{{$s}}{{end}}`,
		strings.Repeat("{{if 1}}", 99999),
	} {
		r, err := newRenderer(t.Context(), true, nil, limits)
		testutil.Must(t, err)
		if _, err := r.text(text, params{}); !errors.Is(err, settings.ErrLimit) {
			t.Errorf("%.200s: got %.200v", text, err)
		}
	}
	r, err := newRenderer(t.Context(), false, nil, limits)
	testutil.Must(t, err)
	if _, err := r.text(strings.Repeat("{{a}}", 2000), params{"a": strings.Repeat("a", 2000)}); !errors.Is(err, settings.ErrLimit) {
		t.Errorf("without goTemplate: got %v", err)
	}
}

func costlySet(t *testing.T, annotation string) *unstructured.Unstructured {
	t.Helper()
	return testutil.Objects(t, `kind: ApplicationSet
spec:
  goTemplate: true
  generators: [{list: {elements: [{name: a}, {name: b}, {name: c}]}}]
  template: {metadata: {name: "{{.name}}", annotations: {a: '`+annotation+`'}}}`)[0]
}

func TestApplicationsShareTheMemory(t *testing.T) {
	limits := settings.DefaultLimits()
	limits.WorkerMemory = limits.WorkerMemory.At(5e5)
	_, err := Expand(t.Context(), costlySet(t, `{{repeat 100000 "a"}}`), Inputs{Limits: limits})
	testutil.WantError(t, err, "the memory that the ApplicationSet takes is past the limit of 500000 (DRIFTRULES_MAX_WORKER_MEMORY)")
}

func TestTemplatesEndWithTheContext(t *testing.T) {
	limits := settings.DefaultLimits()
	limits.OutputSize = limits.OutputSize.At(1 << 50)
	ctx, cancel := context.WithCancel(t.Context())
	r, err := newRenderer(ctx, true, nil, limits)
	testutil.Must(t, err)
	go cancel()
	if _, err := r.text(`{{range 1000000000000}}{{end}}`, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
