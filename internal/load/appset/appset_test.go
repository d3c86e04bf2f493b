package appset_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/testutil"
)

func from(files fs.FS) func(context.Context, string, string) (fs.FS, error) {
	return func(context.Context, string, string) (fs.FS, error) { return files, nil }
}

func parseSet(t testing.TB, spec string) *unstructured.Unstructured {
	t.Helper()
	return testutil.Objects(t, "kind: ApplicationSet\nmetadata: {name: set, namespace: argocd}\nspec: {"+spec+"}")[0]
}

func expandNames(t *testing.T, spec string, in appset.Inputs) (string, error) {
	t.Helper()
	apps, err := appset.Expand(t.Context(), parseSet(t, spec), in)
	var names []string
	for _, app := range apps {
		names = append(names, app.GetName())
	}
	return strings.Join(names, " "), err
}

func TestGenerators(t *testing.T) {
	g := testutil.ReadGenerators(t, "../../..", "https://git.example.com/a.git", "https://example.com")
	clusters, err := appset.ReadClusters(testutil.Objects(t, g.Clusters))
	testutil.Must(t, err)
	in := appset.Inputs{Clusters: clusters, Repository: from(os.DirFS(g.Repo.Write(t)))}
	for _, c := range g.Cases {
		t.Run(c.ID, func(t *testing.T) {
			before := c.Set.DeepCopy()
			apps, err := appset.Expand(t.Context(), c.Set, in)
			if c.Error == "" {
				testutil.Must(t, err)
			} else {
				testutil.WantError(t, err, c.Error)
			}
			got := map[string]string{}
			for _, app := range apps {
				got[strings.TrimPrefix(app.GetName(), c.ID+"-")] = app.DeepCopy().GetAnnotations()["seen"]
			}
			if diff := cmp.Diff(c.Want, got, cmpopts.EquateEmpty()) + cmp.Diff(before, c.Set); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNewerFieldsSurvive(t *testing.T) {
	apps, err := appset.Expand(t.Context(), parseSet(t, `goTemplate: true, generators: [{list: {elements: [{name: a}]}}],
  template: {metadata: {name: a, namespace: other}, spec: {future: {a: "{{.name}}"}, source: {kustomize: {ignoreMissingComponents: true}}}},
  templatePatch: "spec: {future: {b: 2}}"`), appset.Inputs{})
	testutil.Must(t, err)
	want := testutil.Objects(t, `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a, namespace: argocd}
spec: {project: default, future: {a: a, b: 2}, source: {kustomize: {ignoreMissingComponents: true}}}`)
	if diff := cmp.Diff(want, apps); diff != "" {
		t.Error(diff)
	}
}

func TestMissingInputsLeaveTheOtherGenerators(t *testing.T) {
	unreachable := errors.New("unreachable")
	names, err := expandNames(t, `template: {metadata: {name: "{{name}}"}}, generators: [
  {clusters: {}}, {list: {elements: [{name: a}]}}, {git: {files: [{path: a}]}},
  {matrix: {generators: [{list: {elements: [{}]}}, {pullRequest: {}}]}}]`,
		appset.Inputs{Repository: func(context.Context, string, string) (fs.FS, error) { return nil, unreachable }})
	if names != "a" || !errors.Is(err, appset.ErrNeedsClusters) || !errors.Is(err, appset.ErrNeedsService) || !errors.Is(err, unreachable) {
		t.Errorf("got %q, %v", names, err)
	}
	testutil.WantError(t, err, "generators[3].matrix: generators[1].pullRequest: this generator calls a service")
}

func TestAnswers(t *testing.T) {
	answers := []map[string]any{{"number": 12345678, "branch": "Fix/A_b", "head_sha": "0123456789", "deep": map[string]any{"k": "v"}}}
	for spec, want := range map[string]string{
		`generators: [{pullRequest: {values: {v: "{{number}}"}}}],
  template: {metadata: {name: "{{branch_slug}}.{{head_short_sha_7}}.{{values.v}}"}}`: "fix-a-b.0123456.12345678",
		`generators: [{scmProvider: {}}], template: {metadata: {name: "{{branchNormalized}}"}}`: "fix-a-b",
		`generators: [{plugin: {}}], template: {metadata: {name: "{{deep.k}}"}}`:                "v",
		`generators: [{plugin: {input: {parameters: {p: q}}}}], goTemplate: true,
  template: {metadata: {name: "{{.deep.k}}{{.generator.input.parameters.p}}"}}`: "vq",
		`generators: [{clusterDecisionResource: {values: {v: w}}}], template: {metadata: {name: "{{values.v}}"}}`: "w",
	} {
		if got, err := expandNames(t, spec, appset.Inputs{Answers: answers}); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", spec, got, err, want)
		}
		if got, err := expandNames(t, spec, appset.Inputs{Answers: answers[:0]}); got != "" || err != nil {
			t.Errorf("%s, with no answers: got %q, %v", spec, got, err)
		}
	}
}

func TestMalformedSets(t *testing.T) {
	const template, one = `template: {metadata: {name: a}}, `, `{list: {elements: [{a: b}]}}`
	for _, test := range []struct{ spec, want string }{
		{template + `generators: [{lists: {}}]`, "generators[0]: want one of list, clusters, git"},
		{template + `generators: {list: {}}`, "spec: generators: want a list, got object"},
		{template + `generators: [{list: {elements: [a]}}]`, "elements[0]: want a mapping, got string"},
		{template + `generators: [{git: {}}]`, "generators[0].git: want directories or files"},
		{template + `generators: [{git: {files: [{path: ../a}]}}]`, `path "../a": it is outside the repository`},
		{template + `generators: [{matrix: {generators: [` + one + `]}}]`, "want exactly two generators, got 1"},
		{template + `generators: [{matrix: {generators: [` + one + `, null]}}]`, "generators[1]: want one of"},
		{template + `generators: [{matrix: {generators: [{matrix: {generators: [{merge: {}}, {}]}}, {}]}}]`, "nested only once"},
		{template + `goTemplate: true, goTemplateOptions: [a]`, `goTemplateOptions has "a"`},
		{`generators: [` + one + `]`, "spec.template is missing"},
		{`generators: [` + one + `], template: {metadata: {name: "{{b}}"}}`, `"{{b}}" is not a valid name`},
		{`generators: [` + one + `], template: {spec: {revisionHistoryLimit: "{{a}}"}}`, "revisionHistoryLimit: want a number, got string"},
	} {
		_, err := expandNames(t, test.spec, appset.Inputs{Repository: from(fstest.MapFS{})})
		testutil.WantError(t, err, test.want)
	}
}

func listOf(key string, n int) string {
	var elements strings.Builder
	for i := range n {
		fmt.Fprintf(&elements, `{%s: "%d"},`, key, i)
	}
	return "{list: {elements: [" + elements.String() + "]}}"
}

func matrixOf(a, b int, selector string) string {
	return `template: {metadata: {name: "{{a}}-{{b}}"}}, ` +
		`generators: [{matrix: {generators: [` + listOf("a", a) + ", " + listOf("b", b) + "]}, " + selector + "}]"
}

func TestLimit(t *testing.T) {
	in := appset.Inputs{Limit: settings.DefaultLimits().Generated.At(4)}
	if got, err := expandNames(t, matrixOf(2, 2, ""), in); got != "0-0 0-1 1-0 1-1" || err != nil {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
	if got, err := expandNames(t, matrixOf(3, 3, `selector: {matchLabels: {a: "1"}}`), in); got != "1-0 1-1 1-2" || err != nil {
		t.Errorf("within the limit by a selector: got %q, %v", got, err)
	}
	_, err := expandNames(t, `template: {metadata: {name: a}}, generators: [`+listOf("a", 3)+", "+listOf("a", 2)+"]", in)
	testutil.WantError(t, err, "the number of generated Applications is past the limit of 4 (DRIFTRULES_MAX_GENERATED)")

	huge := parseSet(t, matrixOf(2000, 2000, ""))
	allocations := testing.AllocsPerRun(1, func() { _, err = appset.Expand(t.Context(), huge, appset.Inputs{}) })
	if !errors.Is(err, settings.ErrLimit) || allocations > 1e6 {
		t.Errorf("four million pairs: got %v after %v allocations", err, allocations)
	}
}

func TestReadClusters(t *testing.T) {
	const secret = `{kind: Secret, metadata: {name: a, labels: {argocd.argoproj.io/secret-type: cluster}, annotations: {
  kubectl.kubernetes.io/last-applied-configuration: hunter2}}, data: {server: %s, config: hunter2}}`
	list := &unstructured.Unstructured{Object: map[string]any{"kind": "List", "items": []any{
		testutil.Objects(t, "# YAML\n"+fmt.Sprintf(secret, "aHR0cHM6Ly9rdWJlcm5ldGVzLmRlZmF1bHQuc3Zj"))[0].Object,
	}}}
	testutil.Must(t, kube.SetAt(list.Object["items"].([]any)[0].(map[string]any), "home", "stringData", "name"))
	clusters, err := appset.ReadClusters([]*unstructured.Unstructured{list})
	if err != nil || strings.Contains(fmt.Sprint(clusters), "hunter2") {
		t.Fatalf("got %v, %v", clusters, err)
	}
	const everyCluster = `template: {metadata: {name: "{{name}}"}}, generators: [{clusters: {}}]`
	if got, err := expandNames(t, everyCluster, appset.Inputs{Clusters: clusters}); got != "home" || err != nil {
		t.Errorf("the local cluster has a Secret: got %q, %v", got, err)
	}
	clusters, err = appset.ReadClusters(nil)
	testutil.Must(t, err)
	if got, err := expandNames(t, everyCluster, appset.Inputs{Clusters: clusters}); got != "in-cluster" || err != nil {
		t.Errorf("no Secrets: got %q, %v", got, err)
	}
	for text, want := range map[string]string{
		fmt.Sprintf(secret, "hunter2!"):       "the Secret a: data.server is not base64; plain text belongs under stringData",
		fmt.Sprintf(secret, "null"):           `the Secret a: it has no "server" under data or stringData`,
		"{kind: Secret, metadata: {name: a}}": "no Secret has the label argocd.argoproj.io/secret-type: cluster",
		strings.Replace(fmt.Sprintf(secret, "x"), "Secret", "SealedSecret", 1): "the SealedSecret a has the label of a cluster, " +
			"but only a Secret can be read; write kind: Secret, with its name and server under stringData",
	} {
		if _, err := appset.ReadClusters(testutil.Objects(t, "# YAML\n"+text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkExpandGrowth(b *testing.B) {
	testutil.ReportGrowth(b, 1000, func(size int) func() {
		files := testutil.Files{}
		for i := range size / 2 {
			files[fmt.Sprintf("apps/app-%d/config.yaml", i)] = "team: a"
		}
		in := appset.Inputs{Repository: from(os.DirFS(files.Write(b)))}
		set := parseSet(b, `goTemplate: true, templatePatch: "metadata: {labels: {team: {{.team | quote}}}}",
  template: {metadata: {name: "{{.path.basename}}-{{.a}}"}, spec: {source: {path: "{{.path.path}}"}}},
  generators: [{matrix: {generators: [
    {git: {directories: [{path: apps/*}]}},
    {matrix: {generators: [{git: {files: [{path: "{{.path.path}}/*.yaml"}]}}, `+listOf("a", 2)+`]}}]}}]`)
		return func() {
			if apps, err := appset.Expand(b.Context(), set, in); len(apps) != size {
				b.Fatalf("got %d Applications, %v", len(apps), err)
			}
		}
	})
}
