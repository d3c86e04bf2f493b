package testutil

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/rogpeppe/go-internal/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Generators is the content of testdata/generators.txtar.
type Generators struct {
	Cases    []GeneratorCase
	Clusters string
	Repo     Files
}

// A GeneratorCase is an ApplicationSet and what it gives.
type GeneratorCase struct {
	ID, Name, Seen, Error string
	Spec                  json.RawMessage
	Want                  map[string]string
	Set                   *unstructured.Unstructured `json:"-"`
}

const generatorCaseSet = `{
  "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": %q, "namespace": "argocd"},
  "spec": {"syncPolicy": {"preserveResourcesOnDeletion": true}, "template": {
    "metadata": {"name": %q, "labels": {"case": %[1]q}, "annotations": {"seen": %[3]q, "argocd.argoproj.io/skip-reconcile": "true"}},
    "spec": {"project": "default", "source": {"repoURL": %q, "path": "apps/web", "targetRevision": "HEAD"},
             "destination": {"server": "https://kubernetes.default.svc", "namespace": "demo"}}}}}`

// ReadGenerators reads the cases from the project's root, with the URLs of their repository and of their clusters.
func ReadGenerators(t testing.TB, root, repoURL, server string) Generators {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "testdata", "generators.txtar"))
	Must(t, err)
	g := Generators{Repo: Files{}}
	for _, file := range txtar.Parse([]byte(strings.NewReplacer("$REPO", repoURL, "$SERVER", server).Replace(string(text)))).Files {
		switch file.Name {
		case "cases.yaml":
			Must(t, yaml.UnmarshalStrict(file.Data, &g.Cases))
		case "clusters.yaml":
			g.Clusters = string(file.Data)
		default:
			g.Repo[strings.TrimPrefix(file.Name, "repo/")] = string(file.Data)
		}
	}
	for i, c := range g.Cases {
		set, err := jsonpatch.MergePatch(
			fmt.Appendf(nil, generatorCaseSet, c.ID, c.ID+"-"+c.Name, c.Seen, repoURL), fmt.Appendf(nil, `{"spec": %s}`, c.Spec))
		Must(t, err)
		g.Cases[i].Set = &unstructured.Unstructured{}
		Must(t, g.Cases[i].Set.UnmarshalJSON(set))
	}
	return g
}
