package render_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

var programs = map[string]string{settings.HelmName: "helm", settings.KustomizeName: "kustomize"}

// withBothRenderers runs a test with the libraries, and with real programs.
func withBothRenderers(t *testing.T, test func(*testing.T, *render.Renderer)) {
	t.Run("libraries", func(t *testing.T) { test(t, newRenderer(t, nil)) })
	t.Run("programs", func(t *testing.T) {
		testutil.Need(t, "helm", "kustomize")
		test(t, newRenderer(t, programs))
	})
}

func generate(t *testing.T, renderer *render.Renderer, location render.Location, request render.Request) render.Result {
	t.Helper()
	result, err := renderer.Generate(t.Context(), location, request, render.RulesFiles{})
	must(t, err)
	return result
}

func wantSummary(t *testing.T, result render.Result, want string) {
	t.Helper()
	if got := summary(decode(t, result.Manifests)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

var tracedRepository = files{
	"plain/a.yaml":       configMap("a", "x") + "---\n" + configMap("b", "x"),
	"plain/link.yaml":    "-> ../shared/c.yaml",
	"plain/notes.yaml":   "no: manifest",
	"plain/z.jsonnet":    `{kind: "ConfigMap", metadata: {name: importstr "../shared/name.txt"}}`,
	"shared/c.yaml":      configMap("c", "x"),
	"shared/name.txt":    "z",
	"shared/values.yaml": "value: shared",

	"chart/Chart.yaml":        chart + "dependencies: [{name: sub, version: 1.0.0, repository: 'file://../sub', alias: db}]",
	"chart/values.yaml":       "value: default",
	"chart/application.yaml":  "kind: Application",
	"chart/crds/crd.yaml":     "apiVersion: a/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}",
	"chart/templates/it.yaml": configMap("it", "{{ .Values.value }}"),
	"sub/Chart.yaml":          "apiVersion: v2\nname: sub\nversion: 1.0.0",
	"sub/templates/it.yaml":   configMap("{{ .Chart.Name }}", "x"),

	"base/kustomization.yaml": "resources: [it.yaml]\nconfigMapGenerator: [{name: made, literals: [value=x]}]",
	"base/it.yaml":            configMap("base", "x"),
	"base/unused.yaml":        configMap("unused", "x"),
	"overlay/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\ngeneratorOptions: {disableNameSuffixHash: true}\n" +
		"helmGlobals: {chartHome: ..}\nhelmCharts: [{name: sub}]",
	"overlay/patch.yaml": configMap("base", "patched"),
}

func TestTrace(t *testing.T) {
	t.Parallel()
	root := tracedRepository.Write(t)
	withBothRenderers(t, func(t *testing.T, renderer *render.Renderer) {
		for dir, test := range map[string]struct{ source, origins, read string }{
			"plain": {"", "plain/a.yaml plain/a.yaml shared/c.yaml plain/z.jsonnet",
				"plain/a.yaml plain/z.jsonnet shared/c.yaml shared/name.txt"},
			"chart": {
				"helm: {valueFiles: [$values/shared/values.yaml]}",
				"chart/crds/crd.yaml sub/templates/it.yaml chart/templates/it.yaml",
				"chart/Chart.yaml chart/crds/crd.yaml chart/templates/it.yaml chart/values.yaml shared/values.yaml " +
					"sub/Chart.yaml sub/templates/it.yaml",
			},
			"overlay": {
				"", "base/it.yaml base/kustomization.yaml sub/templates/it.yaml",
				"base/it.yaml base/kustomization.yaml overlay/kustomization.yaml overlay/patch.yaml sub/Chart.yaml sub/templates/it.yaml",
			},
		} {
			request, location := appFor(t, test.source), render.Location{Root: root, Path: dir}
			request.Refs = map[string]string{"values": root}
			plain := generate(t, renderer, location, request)
			request.Trace = true
			want := render.Result{Type: plain.Type, Manifests: plain.Manifests}
			if diff := cmp.Diff(want, plain); diff != "" {
				t.Errorf("%s, not traced: %s", dir, diff)
			}
			want.Origins, want.Read = strings.Fields(test.origins), strings.Fields(test.read)
			if diff := cmp.Diff(want, generate(t, renderer, location, request)); diff != "" {
				t.Errorf("%s: %s", dir, diff)
			}
		}
	})
}

func TestTracingChangesNoObject(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, nil)
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: {a: 1}}\nspec: {}\n---\n" +
		"apiVersion: v1\nkind: Pod\nmetadata: {name: q, annotations: {}}"
	patch := func(operation string) string { return "patches: [{target: {name: p}, patch: '- " + operation + "'}]" }
	locations := []render.Location{{Root: testutil.ArgoCDModule(t), Path: "manifests/namespace-install"}}
	for _, more := range []string{
		"", "buildMetadata: [originAnnotations]", "buildMetadata: [transformerAnnotations]\nnamePrefix: a",
		patch("{op: copy, from: /metadata/annotations, path: /spec/copy}"), patch("{op: add, path: /metadata/annotations, value: {b: c}}"),
	} {
		locations = append(locations,
			render.Location{Root: files{"kustomization.yaml": "resources: [p.yaml]\n" + more, "p.yaml": pod}.Write(t)})
	}
	for _, location := range locations {
		want, got := generate(t, renderer, location, render.Request{}), generate(t, renderer, location, render.Request{Trace: true})
		if diff := cmp.Diff(want.Manifests, got.Manifests); diff != "" || len(got.Origins) != len(got.Manifests) {
			t.Errorf("%d origins: %s", len(got.Origins), diff)
		}
	}
}

func TestOverlay(t *testing.T) {
	t.Parallel()
	root := tracedRepository.Write(t)
	overlay := map[string][]byte{
		"plain/link.yaml":    []byte(configMap("c", "new")),
		"plain/new/d.yaml":   []byte(configMap("d", "new")),
		"shared/values.yaml": []byte("value: new"),
		"overlay/patch.yaml": []byte(configMap("base", "new")),
	}
	download := files{"Chart.yaml": chart, "templates/it.yaml": configMap("it", "{{ .Values.value }}")}.Write(t)
	withBothRenderers(t, func(t *testing.T, renderer *render.Renderer) {
		at := func(path string) render.Location { return render.Location{Root: root, Path: path, Overlay: overlay} }
		wantSummary(t, generate(t, renderer, at("plain"), appFor(t, "directory: {recurse: true}")), "a=x b=x c=new d=new z")
		wantSummary(t, generate(t, renderer, at("chart"), appFor(t, "helm: {valueFiles: [/shared/values.yaml]}")), "crd db=x it=new")
		if got := summary(decode(t, generate(t, renderer, at("overlay"), render.Request{}).Manifests)); !strings.HasPrefix(got,
			"base=new ") {
			t.Errorf("got %q", got)
		}

		request, location := appFor(t, "{chart: app, helm: {valueFiles: [$values/shared/values.yaml]}}"), at(".")
		request.Refs, request.Trace, location.Download = map[string]string{"values": root}, true, download
		result := generate(t, renderer, location, request)
		wantSummary(t, result, "it=new")
		if !slices.Equal(result.Read, []string{"shared/values.yaml"}) || !slices.Equal(result.Origins, []string{""}) {
			t.Errorf("a downloaded chart read %q, and has the origins %q", result.Read, result.Origins)
		}
	})
}

func TestValueFiles(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, nil)
	other := files{"env/shop.yaml": "last: ref", "text": "words", "out.yaml": "-> ../outside.yaml"}.Write(t)
	location := render.Location{Path: "app", Root: files{
		"app/Chart.yaml":        chart,
		"app/templates/it.yaml": configMap("it", `"{{ .Values.last }}{{ .Values.first }}"`),
		"app/prod/a.yaml":       "{last: a, first: '+a'}",
		"app/prod/b.yaml":       "last: b",
		"app/prod/eu/c.yaml":    "last: c",
	}.Write(t)}
	for options, want := range map[string]string{
		"valueFiles: ['prod/*.yaml']":                                 "it=b+a",
		"valueFiles: ['/app/prod/**/*.yaml']":                         "it=c+a",
		"valueFiles: [prod/b.yaml, 'prod/?.yaml']":                    "it=a+a",
		"valueFiles: [prod/a.yaml, prod/b.yaml, prod/a.yaml]":         "it=b+a",
		"valueFiles: ['dev/*.yaml'], ignoreMissingValueFiles: true":   "it=",
		"valueFiles: ['dev/*.yaml']":                                  "app/dev/*.yaml matches no file",
		"valueFiles: ['../../*.yaml']":                                "leads outside",
		"valueFiles: ['$other/env/$ARGOCD_APP_NAME.yaml']":            "it=ref",
		"valueFiles: ['$other/env/*']":                                "it=ref",
		"valueFiles: ['$other/../a.yaml']":                            "leads outside",
		"valueFiles: ['$other/out.yaml']":                             "leads outside",
		"fileParameters: [{name: last, path: $other/text}]":           "it=words",
		"parameters: [{name: last, value: $ARGOCD_APP_PROJECT_NAME}]": "it=team",
	} {
		request := appFor(t, "helm: {"+options+"}")
		request.Refs = map[string]string{"other": other}
		result, err := renderer.Generate(t.Context(), location, request, render.RulesFiles{})
		if !strings.HasPrefix(want, "it=") {
			wantError(t, err, want)
		} else if got := summary(decode(t, result.Manifests)); got != want {
			t.Errorf("%s: got %q, %v; want %q", options, got, err, want)
		}
	}
}

func TestBuildEnvironment(t *testing.T) {
	t.Parallel()
	template := configMap("{{ .Release.Name }}", `"{{ .Values.env }} {{ .Capabilities.KubeVersion.Minor }}`+
		`{{ range list "policy/v1/PodDisruptionBudget" "policy/v1beta1/PodSecurityPolicy" }} {{ $.Capabilities.APIVersions.Has `+
		`. }}{{ end }}"`)
	repo := testutil.Template(template)
	repo[".argocd-source-apps_shop.yaml"] = "helm: {parameters: [{name: env, value: $ARGOCD_APP_NAME/$ARGOCD_APP_REVISION_SHORT}]}"
	request, err := render.RequestFor(render.Build{Name: "shop", InstanceName: "apps_shop", Revision: "abcdef0123"}, nil)
	must(t, err)
	withBothRenderers(t, func(t *testing.T, renderer *render.Renderer) {
		wantSummary(t, generate(t, renderer, render.Location{Root: repo.Write(t)}, request), "shop=apps_shop/abcdef0 34 true false")
	})
}

func TestReasons(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, map[string]string{"DRIFTRULES_MAX_OBJECTS": "1"})
	root := files{
		"two/a.yaml":                   configMap("a", "x") + "---\n" + configMap("b", "x"),
		"remote/kustomization.yaml":    "resources: ['https://user:hunter2@git.example.com/a/b.git//c?ref=v1']",
		"both/kustomization.yaml":      "resources: [it.yaml]",
		"both/it.yaml":                 configMap("kustomize", "x"),
		"both/Chart.yaml":              chart,
		"both/templates/it.yaml":       configMap("helm", "x"),
		"switched/.argocd-source.yaml": "plugin: {name: vault}",
	}.Write(t)
	for _, test := range []struct {
		path, plugin string
		reason       error
		message      string
	}{
		{"tow", "", render.ErrMissingPath, "the app's path tow is not a directory of the repository; correct the source's path"},
		{"two/a.yaml", "", render.ErrMissingPath, "two/a.yaml is not a directory"},
		{"two", "", settings.ErrLimit, "DRIFTRULES_MAX_OBJECTS"},
		{"both", "vault", render.ErrPlugin, `the plugin "vault", which cannot be run here`},
		{"switched", "", render.ErrPlugin, `"vault"`},
		{"remote", "", render.ErrRemote, "the app needs the network for the Git repository https://git.example.com/a/b.git at v1; " +
			"pass --allow-remote"},
	} {
		request := appFor(t, "")
		if test.plugin != "" {
			request.Source.Plugin = &v1alpha1.ApplicationSourcePlugin{Name: test.plugin}
		}
		_, err := renderer.Generate(t.Context(), render.Location{Root: root, Path: test.path}, request, render.RulesFiles{})
		if wantError(t, err, test.message); !errors.Is(err, test.reason) {
			t.Errorf("%s: %v is not %v", test.path, err, test.reason)
		}
	}
	request, err := render.RequestFor(render.Build{}, map[string]any{"plugin": map[string]any{
		"name": "vault", "parameters": []any{map[string]any{"name": "role", "string": "a"}},
	}})
	must(t, err)
	for tool, want := range map[render.Tool]string{"helm": "helm=x", render.Kustomize: "kustomize=x"} {
		request.Renderer = tool
		wantSummary(t, generate(t, renderer, render.Location{Root: root, Path: "both"}, request), want)
	}
}

// wantKustomize compares an app's objects with those of real programs, which ran the commands in it first.
func wantKustomize(t *testing.T, repo files, source string, commands ...string) {
	t.Helper()
	testutil.Need(t, "helm", "kustomize")
	root := repo.Write(t)
	var printed []byte
	for _, args := range append(commands, "build --enable-helm --helm-kube-version=1.34.0 --load-restrictor=LoadRestrictionsNone") {
		cmd := exec.Command("kustomize", strings.Fields(args)...)
		cmd.Dir = filepath.Join(root, "app")
		var err error
		if printed, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("kustomize %s: %s", args, printed)
		}
	}
	want, err := kube.ParseObjects("kustomize", printed, settings.DefaultLimits())
	must(t, err)
	withBothRenderers(t, func(t *testing.T, renderer *render.Renderer) {
		got := generate(t, renderer, render.Location{Root: repo.Write(t), Path: "app"}, appFor(t, source))
		if diff := cmp.Diff(want, decode(t, got.Manifests)); diff != "" || len(want) == 0 {
			t.Errorf("(-kustomize +driftrules):\n%s", diff)
		}
	})
}

func TestVendoredChartsMatchKustomize(t *testing.T) {
	t.Parallel()
	repo := files{
		"app/kustomization.yaml": `
namespace: outer
resources: [../base]
patches: [{target: {name: one}, patch: '- {op: add, path: /data/patched, value: "yes"}'}]
helmGlobals: {chartHome: ../charts}
helmCharts:
  - {name: app, releaseName: one, namespace: own, includeCRDs: true, skipTests: true, valuesInline: {a: {b: inline, c: null}, list: [2]}}
  - {name: app, releaseName: two, skipHooks: true, valuesFile: file.yaml, valuesMerge: merge, valuesInline: {a: {b: inline, e: 1}}}
  - {name: app, releaseName: three, valuesFile: file.yaml, valuesMerge: replace, valuesInline: {f: 1}, additionalValuesFiles: [more.yaml]}
  - {name: app, version: 1.0.0, repo: "https://charts.example.com", nameTemplate: four, kubeVersion: 1.29.0, apiVersions: [a/v1]}`,
		"app/file.yaml":           "a: {b: file, d: 10000000}",
		"app/more.yaml":           "a: {b: more}",
		"base/kustomization.yaml": "namePrefix: p-\nhelmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: app}]",
	}
	for _, dir := range []string{"charts/app/", "charts/app-1.0.0/app/"} {
		repo[dir+"Chart.yaml"], repo[dir+"values.yaml"] = chart, "a: {b: 1, c: 2}\nlist: [1]"
		repo[dir+"crds/crd.yaml"] = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}"
		repo[dir+"templates/it.yaml"] = configMap("{{ .Release.Name }}", "{{ toJson .Values | quote }}") +
			`  seen: "{{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "a/v1" }}"` +
			"\n  text: |\n    on\n  word: 'on'\n  date: '2020-01-01'\n"
		repo[dir+"templates/hooks.yaml"] = `{{ range list "test" "pre-install" }}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ $.Release.Name }}-{{ . }}, annotations: {helm.sh/hook: {{ . }} } } }{{ end }}`
	}
	wantKustomize(t, repo, "")
}

func TestArgoCD3OptionsMatchKustomize(t *testing.T) {
	t.Parallel()
	repo := files{
		"app/kustomization.yaml":  "resources: [web.yaml]\nlabels: [{pairs: {old: a}}]",
		"app/web.yaml":            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {}}}",
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnamePrefix: part-",
	}
	wantKustomize(t, repo, `kustomize: {components: [../absent, ../part], ignoreMissingComponents: true,
  commonLabels: {team: a}, labelWithoutSelector: true, labelIncludeTemplates: true}`,
		"edit add label --without-selector --include-templates team:a", "edit add component ../part")
}
