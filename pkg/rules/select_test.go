package rules_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/pkg/rules"
)

func TestSelectKeys(t *testing.T) {
	app := rules.Application{
		Name: "shop", Namespace: "argocd", Cluster: "prod-eu", Server: "https://eu.example.com/", Path: "envs/prod/shop.yaml",
	}
	for selector, want := range map[string]bool{
		"namespace: argocd": true, "namespace: shop": false,
		"destination: prod-*": true, "destination: (dev|test)": false,
		"destination: 'https://eu.example.com'": true, "destination: 'https://*.example.com'": true,
		"destination: 'https://euXexample.com'": false,
		"path: envs/prod":                       true, "path: ./envs/prod/": true,
		"path: '**/shop.yaml'": true, "path: envs/*/shop.yaml": true,
		"path: envs/pro": false, "path: '*.yaml'": false, "path: envs/prod, name: blog": false,
	} {
		file, err := rules.Parse("f", []byte("version: 1\napplications: [{select: {"+selector+"}}]"))
		if err != nil {
			t.Fatal(err)
		}
		if set, _ := file.Select(app); (set != nil) != want {
			t.Errorf("%s: selected is %v", selector, set != nil)
		}
		if set, _ := file.Select(rules.Application{Name: "shop"}); set != nil {
			t.Errorf("%s selects an Application of which only the name is known", selector)
		}
	}
}

func TestRepositoryPathsCountFromTheFile(t *testing.T) {
	file, err := rules.Parse("config/driftrules.yaml", []byte(`version: 1
repository: {argocd: 3.10, clusters: c.yaml, exclude: [../old/**], checkouts: {u: ../charts}, plugins: {p: Helm}}
---
version: 1
repository: {remote: true, crds: [crds/], generators: {previews: [{number: "1"}], none: []}}
`))
	if err != nil {
		t.Fatal(err)
	}
	want := rules.Repository{
		ArgoCD: "3.10", Remote: true, Clusters: filepath.FromSlash("config/c.yaml"), CRDs: []string{filepath.FromSlash("config/crds")},
		Exclude:   []string{filepath.FromSlash("old/**")},
		Checkouts: map[string]string{"u": "charts"}, Plugins: map[string]string{"p": "helm"},
		Generators: map[string][]map[string]any{"previews": {{"number": "1"}}, "none": {}},
	}
	if !reflect.DeepEqual(file.Repository, want) {
		t.Errorf("got %+v, want %+v", file.Repository, want)
	}
	for text, cause := range map[string]string{
		"repository: {exclude: ['a[']}":        "not a glob",
		"repository: {plugins: {p: jsonnet}}":  "kustomize, helm, directory",
		"repository: {checkouts: [a]}":         "must be a mapping",
		"repository: {generators: {set: [a]}}": "mapping of parameters",
		"applications: [{select: {path: }}]":   "not a glob",
	} {
		if _, err := rules.Parse("f", []byte("version: 1\n"+text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}
