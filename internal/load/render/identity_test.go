package render_test

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/load/render"
)

// Each app is rendered for two Applications. They must share an identity exactly if they get the same objects.
func TestIdentity(t *testing.T) {
	t.Parallel()
	release := configMap("{{ .Release.Name }}", "{{ .Release.Namespace }}")
	root := files{
		"chart/Chart.yaml":                     chart,
		"chart/templates/it.yaml":              release,
		"overlay/kustomization.yaml":           "resources: [it.yaml]\nhelmCharts: [{name: app}]",
		"overlay/it.yaml":                      configMap("it", "x"),
		"overlay/charts/app":                   "-> ../../chart",
		"overridden/kustomization.yaml":        "resources: [../overlay]",
		"overridden/.argocd-source-other.yaml": "kustomize: {namePrefix: a-}",
		"code/it.jsonnet":                      `function(a='a') {kind: "ConfigMap", metadata: {name: a}}`,
	}.Write(t)
	renderer := newRenderer(t, nil)
	first := render.Build{Name: "shop", Namespace: "demo"}
	renamed, moved := render.Build{Name: "other", Namespace: "demo"}, render.Build{Name: "shop", Namespace: "other"}
	for _, test := range []struct {
		dir, source string
		second      render.Build
		same        bool
	}{
		{"chart", "", renamed, false},
		{"chart", "", moved, false},
		{"chart", "helm: {releaseName: web}", renamed, true},
		{"chart", "helm: {releaseName: web}", moved, false},
		{"overlay", "", renamed, true},
		{"overlay", "", moved, true},
		{"overlay", "kustomize: {commonLabels: {a: $ARGOCD_APP_NAME}}", renamed, false},
		{"overridden", "", renamed, false},
		{"code", "", moved, true},
		{"code", "directory: {jsonnet: {tlas: [{name: a, value: $ARGOCD_APP_NAMESPACE}]}}", moved, false},
	} {
		var content map[string]any
		must(t, yaml.Unmarshal([]byte(test.source), &content))
		location := render.Location{Root: root, Path: test.dir}
		var keys [2]string
		var results [2]render.Result
		for i, build := range []render.Build{first, test.second} {
			request, err := render.RequestFor(build, content)
			must(t, err)
			keys[i], err = render.Identity(location, request)
			must(t, err)
			results[i], err = renderer.Generate(t.Context(), location, request, render.RulesFiles{})
			must(t, err)
		}
		sameObjects := slices.Equal(results[0].Manifests, results[1].Manifests)
		if sameKey := keys[0] == keys[1]; sameKey != test.same || sameObjects != test.same {
			t.Errorf("%s with %q for %v: same identity %v, same objects %v", test.dir, test.source, test.second, sameKey, sameObjects)
		}
	}
}
