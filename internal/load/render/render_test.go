package render_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestParameters(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, nil)
	root := files{
		"My Chart/Chart.yaml":          chart,
		"My Chart/crds/crd.yaml":       "kind: CustomResourceDefinition\nmetadata: {name: crd}",
		"My Chart/templates/it.yaml":   configMap("{{ .Release.Name }}", `"{{ .Values.a }}{{ .Values.b }}"`),
		"My Chart/templates/test.yaml": "kind: Pod\nmetadata: {name: test, annotations: {helm.sh/hook: test}}",
		"My Chart/one.yaml":            "{a: 1, b: 1}",
		"two.yaml":                     "b: 2",
		"overlay/kustomization.yaml":   "resources: [it.yaml]\nreplacements: []",
		"overlay/it.yaml":              "apiVersion: v1\nkind: Pod\nmetadata: {name: it}\nspec: {containers: [{name: c, image: c}]}",
		"plain/a.yaml":                 configMap("a", "x"),
		"plain/driftrules.yaml": "version: 1\nrules: [{target: {apiVersion: v1, kind: Pod}, reason: 'metadata: changes', " +
			"labels: [a]}]",
		"plain/skipped.yaml":        "# +argocd:skip-file-rendering\n" + configMap("skipped", "x"),
		"plain/sub/b.yaml":          configMap("b", "x"),
		"plain/sub/driftrules.yaml": configMap("manifest", "x"),
		"code/main.jsonnet": `function(name) {kind: "ConfigMap", metadata: {name: name}, data: {value: ` +
			`std.extVar("v") + import "lib.libsonnet"}}`,
		"vendor/lib.libsonnet": `"!"`,
	}.Write(t)
	used := map[string]bool{"rulesFile": true} // it has a test of its own
	for _, test := range []struct{ dir, parameters, want string }{
		{"My Chart", "", "crd my-chart= test"},
		{"My Chart", "helm.releaseName=web helm.skipCrds=True helm.skipTests=true", "web="},
		{"My Chart", "helm.valueFiles=one.yaml helm.valueFiles=../two.yaml helm.skipCrds=false", "crd my-chart=12 test"},
		{"My Chart", `helm.parameters=a=x=y helm.values={"a":3,"b":3} helm.valueFiles=one.yaml`, "crd my-chart=x=y3 test"},
		{"overlay", "kustomize.namePrefix=a- kustomize.nameSuffix=-z kustomize.namespace=ns kustomize.images=c:2", "a-it-z"},
		{"overlay", "helm.releaseName= directory.recurse=false", "it"},
		{"plain", "", "a=x"},
		{"plain", "directory.recurse=true", "a=x b=x manifest=x"},
		{"plain", "directory.recurse=true directory.include=sub/* directory.exclude=*rules*", "b=x"},
		{"code", "jsonnet.tlas=name=n jsonnet.extVars=v=1 jsonnet.libs=vendor", "n=1!"},
	} {
		var app render.Request
		for parameter := range strings.FieldsSeq(test.parameters) {
			must(t, app.Set(parameter))
			used[strings.Split(parameter, "=")[0]] = true
		}
		got, err := renderer.Directory(t.Context(), filepath.Join(root, test.dir), app)
		if err != nil || summary(got) != test.want {
			t.Errorf("%s with %q: got %q, %v; want %q", test.dir, test.parameters, summary(got), err, test.want)
		}
	}
	for _, parameter := range render.Parameters() {
		if !used[parameter.Name] {
			t.Errorf("no case sets %s", parameter.Name)
		}
	}
}

func TestSourcesThatCannotBeHonoured(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"{plugin: {name: driftrules}, helm: {skipCrds: true}}":                        "both Helm and a plugin",
		"kustomize: {ignoreMissingBases: true}":                                       `unknown field "ignoreMissingBases"`,
		"{helm: {skipCrds: true}, directory: {recurse: true}}":                        "both Helm and Directory",
		"plugin: {name: vault}":                                                       `the plugin "vault"`,
		"plugin: {name: driftrules, parameters: [{name: helm.value, string: a}]}":     `unknown parameter "helm.value"`,
		"plugin: {name: driftrules, parameters: [{name: helm.values, map: {a: b}}]}":  "cannot be a map",
		"plugin: {name: driftrules, parameters: [{name: helm.skipCrds, string: si}]}": "want true or false",
		"plugin: {name: driftrules, parameters: [{name: rulesFile, array: [a, b]}]}":  "want a string",
	} {
		_, err := parseApp(t, source)
		wantError(t, err, want)
	}
}

func TestBrokenApps(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, nil)
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: hunter2}\n"
	for name, test := range map[string]struct {
		files        files
		source, want string
	}{
		"a later document":       {files{"a.yaml": secret + "---\na: [\n"}, "", "a.yaml:6: invalid YAML"},
		"JSON without a kind":    {files{"a.json": `{"password": "hunter2"}`}, "", "a.json:1: not a Kubernetes object"},
		"a malformed glob":       {files{}, "directory: {include: '[a'}", "not a valid glob"},
		"a missing import":       {files{"a.jsonnet": "import 'b'"}, "", `cannot import "b"`},
		"a template":             {testutil.Template(`{{ required "set a" .Values.a }}`), "", "app/templates/it.yaml:1:3): set a"},
		"a template's output":    {testutil.Template(secret + "\tb: c"), "", "the output of app/templates/it.yaml:"},
		"a missing values file":  {testutil.Template(""), "helm: {valueFiles: [prod.yaml]}", "helm.valueFiles: prod.yaml: "},
		"another source's file":  {testutil.Template(""), "helm: {valueFiles: [$values/prod.yaml]}", "another source"},
		"values that are a list": {testutil.Template(""), "helm: {values: '[hunter2]'}", "helm.values: values must be a mapping"},
		"a release's name":       {testutil.Template(""), "helm: {releaseName: --debug}", "helm.releaseName"},
		"a schema":               {files{"Chart.yaml": chart, "values.schema.json": `{"required": ["a"]}`}, "", "a is required"},
		"a library chart":        {files{"Chart.yaml": chart + "type: library"}, "", "library chart"},
		"too old a cluster":      {files{"Chart.yaml": chart + "kubeVersion: '>=9'"}, "", "requires kubeVersion >=9"},
		"a missing dependency":   {files{"Chart.yaml": chart + "dependencies: [{name: db}]"}, "", "db has no repository"},
		"a circular dependency": {files{"Chart.yaml": chart + "dependencies: [{name: app, repository: 'file://.'}]"}, "",
			"depends on itself"},
		"a circular link":        {files{"Chart.yaml": chart, "templates/loop": "-> .."}, "", "leads back"},
		"a link to itself":       {files{"a.yaml": "-> a.yaml"}, "", "too many levels"},
		"no kustomization":       {files{}, "kustomize: {namespace: a}", "no kustomization.yaml"},
		"an empty kustomization": {files{"kustomization.yaml": ""}, "kustomize: {namespace: a}", "is empty"},
		"another kustomize":      {testutil.Kustomization(secret), "kustomize: {version: v3}", "DRIFTRULES_KUSTOMIZE"},
		"an image":               {testutil.Kustomization(secret), "kustomize: {images: [nginx]}", `"nginx" is not NAME:TAG`},
		"a missing resource":     {files{"kustomization.yaml": "resources: [gone.yaml]"}, "", "gone.yaml"},
		"a resource's kind":      {testutil.Kustomization(strings.Replace(secret, "kind", "Kind", 1)), "", "it.yaml"},
		"a repeated key":         {testutil.Kustomization(secret + "stringData: {}"), "", "already defined"},
		"a patch": {files{"kustomization.yaml": "patches: [{path: p.yaml}]",
			"p.yaml": "stringData: {password: hunter2}"}, "", "patch"},
		"an exec plugin": {files{
			"kustomization.yaml": "generators: [g.yaml]",
			"g.yaml": "{apiVersion: a/v1, kind: G, metadata: {name: g, annotations: {config.kubernetes.io/function: " +
				"'exec: {path: ./run}'}}}",
		}, "", "external plugins disabled"},
	} {
		t.Run(name, func(t *testing.T) {
			root := test.files.Write(t)
			_, err := renderer.Directory(t.Context(), root, appFor(t, test.source))
			wantError(t, err, test.want)
			if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), root) {
				t.Errorf("the error shows a secret or a path on this machine: %v", err)
			}
		})
	}
}

func TestLocate(t *testing.T) {
	root := files{
		"apps/overlays/prod/kustomization.yaml": "resources: [../common, ../../../notes]",
		"apps/overlays/common/Kustomization":    "components: [../../base]",
		"apps/base/kustomization.yaml":          "",
		"notes/plain.yaml":                      "",
		"_cmp_server/1234/app/plain.yaml":       "",
	}.Write(t)
	want := func(dir, path string) {
		t.Helper()
		got, err := render.Locate(filepath.Join(root, dir), testutil.Settings(t, nil).Limits)
		if err != nil || got.Path != path {
			t.Errorf("%s: got the path %q, %v; want %q", dir, got.Path, err, path)
		}
	}
	want("notes", "notes")
	want("_cmp_server/1234/app", "app")

	must(t, os.Remove(filepath.Join(root, ".git")))
	want("notes", ".")
	want("apps/overlays/prod", "overlays/prod")
	t.Chdir(root)
	want("notes", "notes")
}

func TestInterruptEndsAnEndlessRender(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, map[string]string{"DRIFTRULES_TIMEOUT": "1h"})
	interrupted := errors.New("interrupted")
	for _, app := range []files{
		testutil.Template("{{ range 100000 }}{{ range 100000 }}{{ range 100000 }}{{ end }}{{ end }}{{ end }}"),
		{"a.jsonnet": "local f(n) = if n == 0 then 0 else f(n-1) + f(n-1); f(60)"},
	} {
		ctx, cancel := context.WithTimeoutCause(t.Context(), 500*time.Millisecond, interrupted)
		if _, err := renderer.Directory(ctx, app.Write(t), render.Request{}); !errors.Is(err, interrupted) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}
