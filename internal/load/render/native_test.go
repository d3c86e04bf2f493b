package render_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v2/reposerver/repository"
	"github.com/argoproj/argo-cd/v2/util/git"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

// wantNative renders an app with each renderer, then with Argo CD's own code, which may change the files.
// All must give the same objects in the same order, or all must fail.
func wantNative(t *testing.T, root, dir, source string, renderers ...*render.Renderer) (rendered bool) {
	t.Helper()
	app := appFor(t, source)
	app.Env["KUBE_VERSION"], app.Env["KUBE_API_VERSIONS"] = "1.30+", "example.com/v1,example.com/v1/Widget"
	results, errs := make([]objects, len(renderers)), make([]error, len(renderers))
	for i, renderer := range renderers {
		var result render.Result
		result, errs[i] = renderer.Generate(t.Context(), render.Location{Root: root, Path: dir}, app, render.RulesFiles{})
		results[i] = decode(t, result.Manifests)
	}
	var nativeSource v1alpha1.ApplicationSource
	must(t, yaml.Unmarshal([]byte(source), &nativeSource))
	request := &apiclient.ManifestRequest{
		Repo: &v1alpha1.Repository{}, AppName: "shop", Namespace: "demo", ApplicationSource: &nativeSource,
		KubeVersion: "1.30+", ApiVersions: []string{"example.com/v1", "example.com/v1/Widget"},
	}
	native, nativeErr := repository.GenerateManifests(t.Context(), filepath.Join(root, dir), root, "", request, false,
		git.NoopCredsStore{}, resource.MustParse("0"), nil)
	for i, got := range results {
		if (errs[i] == nil) != (nativeErr == nil) {
			t.Fatalf("renderer %d: %v\nArgo CD: %v", i, errs[i], nativeErr)
		}
		if diff := cmp.Diff(decode(t, native.GetManifests()), got); diff != "" {
			t.Errorf("renderer %d (-Argo CD +driftrules):\n%s", i, diff)
		}
	}
	return nativeErr == nil
}

func decode(t *testing.T, manifests []string) objects {
	t.Helper()
	list, err := render.Result{Manifests: manifests}.Objects()
	must(t, err)
	return list
}

func TestDirectoriesMatchArgoCD(t *testing.T) {
	t.Parallel()
	renderer := newRenderer(t, nil)
	root := testutil.ArgoCDModule(t)
	const recurse = "directory: {recurse: true}"
	for _, test := range []struct {
		dir, source string
		fails       bool
	}{
		{dir: "app-include-exclude", source: `directory: {recurse: true, include: "subdir/*"}`},
		{dir: "app-include-exclude", source: `directory: {recurse: true, include: "{*.yaml,*.yml}", exclude: "subdir/*Sub.yaml"}`},
		{dir: "concatenated"},
		{dir: "empty-list"},
		{dir: "invalid-json", fails: true},
		{dir: "invalid-manifests", fails: true},
		{dir: "irrelevant-yaml"},
		{dir: "json-list", fails: true},
		{dir: "jsonnet", fails: true},
		{dir: "jsonnet-and-json"},
		{dir: "my-chart", source: `directory: {include: "values.yaml"}`},
		{dir: "non-manifest-file"},
		{dir: "null-list"},
		{dir: "partially-valid-yaml", fails: true},
		{dir: "recurse"},
		{dir: "recurse", source: recurse},
		{dir: "several-files"},
		{dir: "utf-16"},
		{dir: "valid-json"},
		{dir: "weird-list"},
		{dir: "yaml-with-empty-document"},
	} {
		t.Run(test.dir, func(t *testing.T) {
			if rendered := wantNative(t, root, "reposerver/repository/testdata/"+test.dir, test.source, renderer); rendered == test.fails {
				t.Errorf("rendered: %v", rendered)
			}
		})
	}
}

func TestLinksAndJsonnetMatchArgoCD(t *testing.T) {
	t.Parallel()
	root := files{
		"app/.hidden.yml":   configMap("hidden", "yes"),
		"app/My Notes.md":   "kind: none",
		"app/a/nested.yaml": configMap("nested", "010"),
		"app/a.yaml":        "-> ../shared/linked.yaml",
		"app/dangling.yaml": "-> missing.yaml",
		"app/folder":        "-> ../shared",
		"app/folder.yaml":   "-> ../shared",
		"app/z.jsonnet": `function(a, b) [{apiVersion: "v1", kind: "ConfigMap", metadata: {name: a}, data: {b: b, c: ` +
			`std.extVar("c"), lib: importstr "which.txt"}}, null]`,
		"first/which.txt":    "first",
		"second/which.txt":   "second",
		"shared/linked.yaml": configMap("linked", "&x 1") + "  <<: {merged: *x}\n",
	}.Write(t)
	if !wantNative(t, root, "app", `
directory:
  recurse: true
  jsonnet:
    libs: [first, /second]
    tlas: [{name: a, value: $ARGOCD_APP_NAME}, {name: b, value: 1 + 1, code: true}]
    extVars: [{name: c, value: $$5}]`, newRenderer(t, nil)) {
		t.Error("nothing was rendered")
	}
}

func TestHelmMatchesArgoCD(t *testing.T) {
	t.Parallel()
	testutil.Need(t, "helm")
	library, program := newRenderer(t, nil), newRenderer(t, map[string]string{settings.HelmName: "helm"})
	hook := func(name, events string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + ", annotations: {helm.sh/hook: '" + events + "'}}\n"
	}
	repo := files{
		"app/Chart.yaml":  chart + "dependencies: [{name: sub, version: 1.x, repository: 'file://../sub', condition: sub.enabled}]",
		"app/.helmignore": "ignored.yaml\n",
		"app/values.yaml": "\uFEFFa: {b: 1, c: 2}\r\nbig: 10000000\r\nsub: {enabled: true}",
		"app/prod.yaml":   "a: {b: prod, c: null}",
		"app/motd.txt":    "one, two\n",
		"app/crds/a.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}",
		"app/templates/all.yaml": configMap("values", "{{ toJson .Values | quote }}") + "---" +
			configMap("release", `"{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.IsInstall }} {{ .Values.big }}"`) +
			"  text: |\n    kept\n\n\n--- # comment\n" +
			configMap("cluster",
				`"{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }}"`) + "---\n" +
			"kind: Widget\napiVersion: example.com/v1\nmetadata: {name: w}\n---\nkind: Namespace\napiVersion: v1\nmetadata: {name: ns}",
		"app/templates/hooks.yaml": hook("before", "pre-install, post-upgrade") + "---\n" + hook("test", "test") + "---\n" +
			hook("unknown", "crd-install"),
		"app/templates/ignored.yaml": "{{ fail }}",
		"app/templates/linked.yaml":  "-> ../../shared/template.yaml",
		"app/templates/NOTES.txt":    "not: [yaml",
		"shared/template.yaml":       configMap("linked", "{{ .Files.Get `motd.txt` | quote }}"),
		"shared/values.yaml":         "a: {b: shared, d: [1]}",
		"sub/Chart.yaml":             "apiVersion: v2\nname: sub\nversion: 1.2.0",
		"sub/templates/sub.yaml":     configMap("sub", "{{ .Chart.Version }}"),
	}
	for name, source := range map[string]string{
		"defaults": "{}",
		"switches": "helm: {releaseName: other, namespace: elsewhere, skipCrds: true, skipTests: true, kubeVersion: 1.29.1, " +
			"apiVersions: [a/v1]}",
		"value files": "helm: {valueFiles: [/shared/values.yaml, prod.yaml, missing.yaml], ignoreMissingValueFiles: true, " +
			"values: 'a: {e: inline}'}",
		"valuesObject": "helm: {values: 'lost: true', valuesObject: {sub: {enabled: false}, a: {b: 3}}}",
		"parameters": `
helm:
  values: "a: {b: inline}"
  fileParameters: [{name: motd, path: motd.txt}]
  parameters:
    - {name: a.b, value: "x,y\\,z"}
    - {name: list, value: "{1,2}"}
    - {name: big, value: "10000000"}
    - {name: text, value: "true", forceString: true}
    - {name: app, value: $ARGOCD_APP_NAME}`,
	} {
		t.Run(name, func(t *testing.T) {
			if !wantNative(t, repo.Write(t), "app", source, library, program) {
				t.Error("nothing was rendered")
			}
		})
	}
}

func TestKustomizeMatchesArgoCD(t *testing.T) {
	t.Parallel()
	testutil.Need(t, "kustomize")
	library, program := newRenderer(t, nil), newRenderer(t, map[string]string{settings.KustomizeName: "kustomize"})
	repo := files{
		"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: conf, files: [My Notes.md], literals: [on=yes]}]",
		"base/My Notes.md":        "*a &b: [",
		"base/web.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {when: 2020-01-01, count: "1"}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: a, image: "a:1"}, {name: b, image: "localhost:5000/b:1"}, {name: c, image: c}, {name: d, image: d}]
      volumes: [{name: conf, configMap: {name: conf, defaultMode: 0644}}]`,
		"linked":         "-> base",
		"app/Chart.yaml": chart,
		"app/kustomization.yml": "bases: [../linked]\nnamePrefix: old-\ncommonAnnotations: {team: a}\nimages: [{name: a, " +
			"newName: mirror/a, newTag: '2'}, {name: d, newName: e, newTag: '3'}]",
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]",
		"part/extra.yaml":         configMap("extra", "x"),
	}
	for name, source := range map[string]string{
		"defaults": "{}",
		"names":    "kustomize: {namePrefix: new-, nameSuffix: -x, namespace: other, replicas: [{name: web, count: '3'}]}",
		"images":   `kustomize: {images: ["a:$ARGOCD_APP_NAME", "localhost:5000/b=localhost:5000/x", "c=y:1@sha256:abc", "d=*:4"]}`,
		"labels":   "kustomize: {commonLabels: {app2: $ARGOCD_APP_NAME}, commonAnnotations: {team: $b}, forceCommonAnnotations: true}",
		"no selector": `kustomize: {commonLabels: {tier: web}, labelWithoutSelector: true, components: [../part],
  patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if !wantNative(t, repo.Write(t), "app", source, library, program) {
				t.Error("nothing was rendered")
			}
		})
	}
	t.Run("an annotation is not overridden unasked", func(t *testing.T) {
		if wantNative(t, repo.Write(t), "app", "kustomize: {commonAnnotations: {team: b}}", library) {
			t.Error("it was rendered")
		}
	})
	t.Run("overrides in Git", func(t *testing.T) {
		repo := maps.Clone(repo)
		repo["app/.argocd-source.yaml"] = "kustomize: {nameSuffix: -all, images: ['c:5']}"
		repo["app/.argocd-source-shop.yaml"] = "kustomize: {nameSuffix: -shop, namePrefix: null}"
		if !wantNative(t, repo.Write(t), "app", "kustomize: {namePrefix: lost-}", library) {
			t.Error("nothing was rendered")
		}
	})
}

// TestRealKustomizationsMatchArgoCD reads the components of Argo CD itself, in place.
func TestRealKustomizationsMatchArgoCD(t *testing.T) {
	t.Parallel()
	testutil.Need(t, "kustomize")
	renderer, root := newRenderer(t, nil), testutil.ArgoCDModule(t)
	entries, err := os.ReadDir(filepath.Join(root, "manifests/base"))
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() && !wantNative(t, root, "manifests/base/"+entry.Name(), "{}", renderer) {
			t.Errorf("%s was not rendered", entry.Name())
		}
	}
}
