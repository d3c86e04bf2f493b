//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/testutil"
)

// The suite's CRDs are those of 2.14, and would drop the file generator's exclude.
const filesSchema = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/generators/items/properties/git/properties/files"

func TestGeneratorsAgainstTheController(t *testing.T) {
	s := scenario.Alone(t)
	version := strings.Fields(s.Output("argocd", "version", "--client", "--short"))[1]
	if semver.MustParse(version).LessThan(semver.MustParse("3.4.0")) {
		t.Skipf("generators follow Argo CD 3.4, and this is %s", version)
	}
	// No Application is sent to these clusters.
	cluster := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(cluster.Close)
	g := testutil.ReadGenerators(t, "..", s.Expand("$REPO"), cluster.URL)
	s.Commit(scenario.Files(g.Repo))
	s.Kubectl("patch", "crd/applicationsets.argoproj.io", "--type=json",
		`--patch=[{"op": "add", "path": "`+filesSchema+`/items/properties/exclude", "value": {"type": "boolean"}}]`)

	inArgoCD := func(args ...string) string { return s.Kubectl(append(args, "--namespace="+stack.Namespace)...) }
	create := func(name, manifests string) {
		file := "--filename=" + s.Write(name, manifests)
		inArgoCD("create", "--validate=false", file)
		t.Cleanup(func() { inArgoCD("delete", "--wait=false", file) })
	}
	var sets strings.Builder
	for _, c := range g.Cases {
		testutil.Must(t, kube.WriteObjects(&sets, []*unstructured.Unstructured{c.Set}))
	}
	t.Cleanup(func() { inArgoCD("delete", "applications", "--selector=case", "--wait=false") })
	create("clusters.yaml", g.Clusters)
	create("sets.yaml", sets.String())
	s.Start("argocd-applicationset-controller", s.Stack.ApplicationSetController())

	failures := map[string]string{}
	s.Await("a verdict on every set", func() error {
		for _, set := range testutil.Objects(t, inArgoCD("get", "applicationsets", "--output=json")) {
			conditions, _ := kube.ValueAt(set.Object, "status", "conditions").([]any)
			for _, condition := range conditions {
				if fields := condition.(map[string]any); fields["type"] == "ErrorOccurred" {
					failures[set.GetName()] = map[any]string{"True": fmt.Sprint(fields["message"])}[fields["status"]]
				}
			}
		}
		for _, c := range g.Cases {
			if _, ok := failures[c.ID]; !ok {
				return fmt.Errorf("%s has none", c.ID)
			}
		}
		return nil
	})

	clusters, err := appset.ReadClusters(testutil.Objects(t, inArgoCD("get", "secrets", "--output=json")))
	testutil.Must(t, err)
	in := appset.Inputs{
		Clusters:   clusters,
		Repository: func(context.Context, string, string) (fs.FS, error) { return os.DirFS(s.Repo), nil },
	}
	var expanded []*unstructured.Unstructured
	for _, c := range g.Cases {
		apps, err := appset.Expand(t.Context(), c.Set, in)
		if (err != nil) != (failures[c.ID] != "") {
			t.Errorf("%s: Expand gives the error %v, and Argo CD %q", c.ID, err, failures[c.ID])
		}
		expanded = append(expanded, apps...)
	}
	s.Await("the same Applications", func() error {
		created := testutil.Objects(t, inArgoCD("get", "applications", "--selector=case", "--output=json"))
		if diff := cmp.Diff(declaredFields(t, created), declaredFields(t, expanded)); diff != "" {
			return fmt.Errorf("(-Argo CD +Expand):\n%s", diff)
		}
		return nil
	})
}

// declaredFields leaves out what the API server adds.
func declaredFields(t *testing.T, apps []*unstructured.Unstructured) map[string]any {
	t.Helper()
	byName := map[string]any{}
	for _, app := range apps {
		spec, err := json.Marshal(app.Object["spec"])
		testutil.Must(t, err)
		byName[app.GetNamespace()+"/"+app.GetName()] = []any{app.GetLabels(), app.GetAnnotations(), string(spec)}
	}
	return byName
}
