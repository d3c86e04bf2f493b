package helm

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/internal/testutil"
)

// wantSameFromCache renders releases one after another, and holds each to what Helm alone makes of it.
func wantSameFromCache(t *testing.T, root, dir string, values ...string) (rendered int) {
	t.Helper()
	for i, text := range values {
		render := func(reuse bool) (source.Output, string) {
			in := source.Input{Dir: dir, Settings: testutil.Settings(t, nil), Downloads: &source.Downloads{}, Reuse: reuse}
			var err error
			in.Repo, err = source.Open(root, in.Settings.Limits)
			testutil.Must(t, err)
			defer in.Repo.Close()
			in.Repo.Trace()
			options := Options{Values: []ValuesFile{{"values", []byte(text)}}}
			options.ReleaseName = fmt.Sprint("release-", i)
			output, err := Render(in, options)
			return output, fmt.Sprint(err)
		}
		want, wantErr := render(false)
		got, err := render(true)
		if diff := cmp.Diff(want, got); diff != "" || err != wantErr {
			t.Errorf("%s with %q: Helm says %s, and the cache %s (-Helm +cache):\n%s", dir, text, wantErr, err, diff)
		}
		rendered += min(1, len(got.Objects))
	}
	return rendered
}

func TestCacheKeepsReleasesApart(t *testing.T) {
	const shown = `{{ dict "values" .Values "release" .Release "chart" .Chart "template" .Template "file" (.Files.Get "f.txt") ` +
		`"kube" .Capabilities.KubeVersion.Version "subcharts" (keys .Subcharts | sortAlpha) "mark" .mark | toJson | quote }}`
	root := testutil.Files{
		"app/Chart.yaml": testutil.Chart + `dependencies:
- {name: db, version: 1.0.0, repository: "file://../db", condition: db.enabled, import-values: [{child: shared, parent: imported}]}
- {name: db, version: 1.0.0, repository: "file://../db", alias: spare, condition: spare.enabled}
- {name: common, version: 1.0.0}`,
		"app/values.yaml":        "{count: 1, seen: {}, spare: {enabled: false}, global: {region: a}}",
		"app/values.schema.json": `{"properties": {"count": {"type": "integer"}}}`,
		"app/f.txt":              "app",
		"app/templates/a.yaml":   testutil.ConfigMap("a", shown),
		"app/templates/b.yaml": `{{ $_ := set .Values.seen .Release.Name 1 }}{{ $_ := set . "mark" .Release.Name }}` +
			testutil.ConfigMap("b", `"{{ .Values.absent }}{{ tpl "{{ include \"name\" . }}" . }}{{ lookup "v1" "Secret" "a" "b" }}"`),
		"app/templates/NOTES.txt":              `{{ if .Values.broken }}{{ fail "broken" }}{{ end }}`,
		"app/charts/common/Chart.yaml":         "{apiVersion: v2, name: common, version: 1.0.0, type: library}",
		"app/charts/common/templates/_all.tpl": `{{ define "name" }}{{ .Release.Name }}{{ end }}`,
		"app/charts/common/templates/it.yaml":  `{{ fail "a library's templates do not run" }}`,
		"db/Chart.yaml":                        "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/values.yaml":                       "{shared: {port: 1}}",
		"db/f.txt":                             "db",
		"db/templates/it.yaml":                 testutil.ConfigMap("{{ .Chart.Name }}", shown),
	}.Write(t)
	rendered := wantSameFromCache(t, root, "app", "", "count: 2", "db: {enabled: false}", "{spare: {enabled: true}, global: {region: b}}",
		"broken: true", "count: many", "db: {shared: {port: 2}}", "", "seen: null")
	if rendered != 6 {
		t.Errorf("%d releases were rendered, want 6", rendered)
	}
	if engines := cache.charts[len(cache.charts)-1].engines; len(engines) == 0 {
		t.Error("no engine was kept running")
	}
}

func TestCacheOnRealCharts(t *testing.T) {
	root, rendered := testutil.ArgoCDModule(t), 0
	testutil.Must(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ChartFile {
			dir, _ := filepath.Rel(root, filepath.Dir(file))
			rendered += wantSameFromCache(t, root, filepath.ToSlash(dir), "password: a", "password: b", "password: c")
		}
		return err
	}))
	if rendered < 30 {
		t.Errorf("only %d releases were rendered", rendered)
	}
}
