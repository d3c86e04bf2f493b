package render_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

const forbidden = "forbidden-content"

// TestNothingOutsideIsReached tries each way out of a repository, against files and a server of its own.
func TestNothingOutsideIsReached(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, configMap(forbidden, forbidden))
	}))
	t.Cleanup(server.Close)
	outside := files{
		"it.yaml":                 configMap(forbidden, forbidden),
		"schema.json":             `{"required": ["` + forbidden + `"]}`,
		"base/kustomization.yaml": "resources: [it.yaml]",
		"base/it.yaml":            configMap(forbidden, forbidden),
		"chart/Chart.yaml":        chart,
		"chart/templates/it.yaml": configMap(forbidden, forbidden),
	}.Write(t)
	climb := strings.Repeat("../", 30) + outside[1:]
	schema := func(text string) files { return files{"Chart.yaml": chart, "values.schema.json": text} }
	dependency := func(repository string) files {
		return files{"Chart.yaml": chart + "dependencies: [{name: app, version: 1.0.0, repository: '" + repository + "'}]"}
	}
	kustomization := func(text string) files { return files{"kustomization.yaml": text} }
	const leaves, remote = "leads outside", settings.AllowRemoteName

	cases := map[string]struct {
		files        files
		source, want string
	}{
		"an absolute link":      {files{"a.yaml": "-> " + outside + "/it.yaml"}, "", leaves},
		"a relative link":       {files{"a.yaml": "-> " + climb + "/it.yaml"}, "", leaves},
		"a link through a link": {files{"a.yaml": "-> up/../it.yaml", "up": "-> ."}, "", leaves},
		"Git's own files":       {files{"a.jsonnet": "error importstr '.git/config'", ".git/config": forbidden}, "", "cannot import"},
		"import":                {files{"a.jsonnet": "import '" + climb + "/schema.json'"}, "", leaves},
		"importstr":             {files{"a.jsonnet": "error importstr '" + outside + "/it.yaml'"}, "", leaves},
		"importbin": {files{"a.jsonnet": "error std.decodeUTF8(importbin 'link')", "link": "-> " + outside +
			"/it.yaml"}, "", leaves},
		"an import in a variable": {files{"a.jsonnet": "error std.extVar('v')"},
			`directory: {jsonnet: {extVars: [{name: v, code: true, value: "importstr '` + climb + `/it.yaml'"}]}}`, leaves},
		"a Jsonnet library": {files{"a.jsonnet": "error importstr 'it.yaml'"}, "directory: {jsonnet: {libs: [" + climb + "]}}",
			leaves},
		"a link in a chart": {files{"Chart.yaml": chart, "templates": "-> " + outside + "/chart/templates"}, "", leaves},
		"a values file":     {testutil.Template(""), "helm: {valueFiles: [" + climb + "/it.yaml]}", leaves},
		"a values URL":      {testutil.Template(""), "helm: {valueFiles: ['" + server.URL + "']}", remote},
		"a file parameter":  {testutil.Template(""), "helm: {fileParameters: [{name: a, path: " + climb + "/it.yaml}]}", leaves},
		"a file in a name": {testutil.Template(""), "helm: {fileParameters: [{name: 'a=" + outside +
			"/it.yaml,b', path: Chart.yaml}]}", "holds ="},
		"a file dependency":      {dependency("file://" + climb + "/chart"), "", leaves},
		"an absolute dependency": {dependency("file://" + outside + "/chart"), "", leaves},
		"a remote dependency":    {dependency(server.URL), "", remote},
		"a schema's URL":         {schema(`{"$ref": "` + server.URL + `"}`), "", remote},
		"a schema's file":        {schema(`{"allOf": [{"\u0024ref": "file://` + outside + `/schema.json"}]}`), "", leaves},
		"a schema's base":        {schema(`{"$id": "FILE://` + outside + `/schema.json", "$ref": "#/a"}`), "", leaves},
		"a schema's dialect":     {schema(`{"$schema": "` + server.URL + `", "$ref": "` + server.URL + `"}`), "", remote},
		"a subchart's schema": {files{
			"Chart.yaml": chart, "charts/sub/Chart.yaml": chart, "charts/sub/values.schema.json": `{"$ref": "file://` + outside +
				`/schema.json"}`,
		}, "", leaves},
		"a base":           {kustomization("resources: [" + climb + "/base]"), "", leaves},
		"a linked base":    {files{"kustomization.yaml": "resources: [base]", "base": "-> " + outside + "/base"}, "", leaves},
		"a generated file": {kustomization("configMapGenerator: [{name: a, files: [" + outside + "/it.yaml]}]"), "", leaves},
		"an HTTP resource": {kustomization("resources: ['" + server.URL + "/it.yaml']"), "", remote},
		"an HTTP patch":    {kustomization("patches: [{path: '" + server.URL + "/it.yaml'}]"), "", remote},
		"a Git base":       {kustomization("resources: ['" + server.URL + "/org/repo.git//base']"), "", remote},
		"a local Git base": {kustomization("resources: ['file://" + outside + "//base']"), "", leaves},
		"a chart's home":   {kustomization("helmGlobals: {chartHome: " + climb + "}\nhelmCharts: [{name: base}]"), "", leaves},
		"a chart's values": {files{"kustomization.yaml": "helmCharts: [{name: app, valuesFile: " + climb + "/it.yaml}]",
			"charts/app/Chart.yaml": chart}, "", leaves},
		"helmCharts": {kustomization("helmCharts: [{name: app, repo: '" + server.URL + "'}]"), "", remote},
	}
	for mode, env := range map[string]map[string]string{"libraries": nil,
		"programs": {settings.HelmName: "helm", settings.KustomizeName: "kustomize"}} {
		t.Run(mode, func(t *testing.T) {
			if env != nil {
				testutil.Need(t, "helm", "kustomize")
			}
			renderer := newRenderer(t, env)
			for name, test := range cases {
				t.Run(name, func(t *testing.T) {
					_, err := renderer.Directory(t.Context(), test.files.Write(t), appFor(t, test.source))
					wantError(t, err, test.want)
					if strings.Contains(err.Error(), forbidden) {
						t.Errorf("the content arrived: %v", err)
					}
					if n := requests.Swap(0); n > 0 {
						t.Errorf("the server got %d requests", n)
					}
				})
			}
		})
	}
}

func TestTemplatesSeeNoClusterNoDNSAndNoEnvironment(t *testing.T) {
	t.Setenv("TOKEN", forbidden)
	app, err := render.RequestFromEnv(os.Environ())
	must(t, err)
	must(t, app.Set("helm.parameters=token=$TOKEN"))
	template := configMap("it", `"[{{ getHostByName "localhost" }}] {{ lookup "v1" "Secret" "" "" }} [{{ .Values.token }}]"`)
	renderer := newRenderer(t, nil)
	got, err := renderer.Directory(t.Context(), testutil.Template(template).Write(t), app)
	if want := "it=[] map[] []"; err != nil || summary(got) != want {
		t.Errorf("got %q, %v; want %q", summary(got), err, want)
	}
	_, err = renderer.Directory(t.Context(), testutil.Template(`{{ env "TOKEN" }}`).Write(t), app)
	wantError(t, err, `"env" not defined`)
}

// serveRemotes serves /it.yaml, /schema.json, a Git repository at /org/repo.git, and two versions of a chart.
func serveRemotes(t *testing.T) string {
	t.Helper()
	served := files{
		"it.yaml":                              configMap("file", "x"),
		"schema.json":                          `{"required": ["remote"]}`,
		"org/repo.git/base/kustomization.yaml": "resources: [it.yaml]",
		"org/repo.git/base/it.yaml":            configMap("git", "x"),
	}.Write(t)
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir = filepath.Join(served, "org/repo.git")
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		must(t, cmd.Run())
	}
	for _, version := range []string{"1.0.0", "1.1.0"} {
		_, err := chartutil.Save(&helmchart.Chart{
			Metadata:  &helmchart.Metadata{APIVersion: "v2", Name: "db", Version: version},
			Templates: []*helmchart.File{{Name: "templates/it.yaml", Data: []byte(configMap("db", "v{{ .Chart.Version }}"))}},
			Raw:       []*helmchart.File{{Name: "values.yaml", Data: []byte("a: b")}},
		}, served)
		must(t, err)
	}
	must(t, exec.Command("helm", "repo", "index", served).Run())
	git, err := exec.LookPath("git")
	must(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(served)))
	mux.Handle("/org/", &cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: io.Discard})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheOperatorCanAllowRemotes(t *testing.T) {
	testutil.Need(t, "git", "helm", "kustomize")
	t.Setenv("HOME", t.TempDir())
	url := serveRemotes(t)
	umbrella := chart + "dependencies: [{name: db, version: 1.x, repository: '" + url + "'}]"
	for _, program := range []string{"", "kustomize"} {
		renderer := newRenderer(t, map[string]string{settings.AllowRemoteName: "true", settings.KustomizeName: program})
		for want, app := range map[string]files{
			"file=x":    {"kustomization.yaml": "resources: ['" + url + "/it.yaml']"},
			"git=x":     {"kustomization.yaml": "resources: ['" + url + "/org/repo.git//base']"},
			"db=v1.1.0": {"Chart.yaml": umbrella},
			"db=v1.0.0": {"Chart.yaml": umbrella, "Chart.lock": "dependencies: [{name: db, version: 1.0.0}]"},
			"a-db=v1.0.0": {
				"kustomization.yaml": "namePrefix: a-\nhelmCharts: [{name: db, version: 1.0.0, repo: '" + url + "'}]",
			},
		} {
			got, err := renderer.Directory(t.Context(), app.Write(t), render.Request{})
			if err != nil || summary(got) != want {
				t.Errorf("got %q, %v; want %q", summary(got), err, want)
			}
		}
		_, err := renderer.Directory(t.Context(),
			files{"Chart.yaml": chart, "values.schema.json": `{"$ref": "` + url + `/schema.json"}`}.Write(t), render.Request{})
		wantError(t, err, "remote is required")
		outside := files{"kustomization.yaml": ""}.Write(t)
		_, err = renderer.Directory(t.Context(), files{"kustomization.yaml": "resources: ['file://" + outside + "']"}.Write(t),
			render.Request{})
		wantError(t, err, "transport 'file' not allowed")
	}
}
