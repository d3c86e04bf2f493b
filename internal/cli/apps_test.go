package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/testutil"
)

// execute runs a command in this process.
func execute(t testing.TB, args ...string) (stdout []byte, stderr string, err error) {
	var out, errs bytes.Buffer
	root := NewCommand()
	root.SetOut(&out)
	root.SetErr(&errs)
	root.SetArgs(args)
	err = root.ExecuteContext(t.Context())
	return out.Bytes(), errs.String(), err
}

// stdoutOf runs a command that must succeed.
func stdoutOf(t testing.TB, args ...string) []byte {
	t.Helper()
	stdout, stderr, err := execute(t, args...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	return stdout
}

// Each case has the Applications and objects that Argo CD 3.4.3 made of a repository.
func TestSetsResolveAsInArgoCD(t *testing.T) {
	type application struct {
		Namespace string
		Objects   []string
	}
	cases, err := filepath.Glob("../../testdata/sets/*")
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for _, dir := range cases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var want struct{ Applications map[string]application }
			text, err := os.ReadFile(filepath.Join(dir, "expect.yaml"))
			testutil.Must(t, err)
			testutil.Must(t, yaml.UnmarshalStrict(text, &want))

			root := testutil.Files{".git/config": "[remote \"origin\"]\nurl = https://git.example.com/platform/gitops.git\n"}.Write(t)
			testutil.Must(t, os.CopyFS(root, os.DirFS(filepath.Join(dir, "repo"))))
			var flags []string
			if clusters, _ := filepath.Glob(filepath.Join(dir, "clusters.yaml")); clusters != nil {
				flags = []string{"--clusters", clusters[0]}
			}
			var listing write.Listing
			testutil.Must(t, json.Unmarshal(stdoutOf(t, append(flags, "apps", root, "-o", "json")...), &listing))
			got := map[string]application{}
			for _, app := range listing.Applications {
				var objects []string
				rendered := stdoutOf(t, append(flags, "render", "--repo", root, "--app", app.Name)...)
				for _, object := range testutil.Objects(t, string(rendered)) {
					objects = append(objects, object.GetKind()+"/"+object.GetName())
				}
				slices.Sort(objects)
				if got[app.Name] = (application{app.Destination.Namespace, objects}); !app.Rendered || *app.Objects != len(objects) {
					t.Errorf("apps lists %+v, but render gives %v", app, objects)
				}
			}
			diff := cmp.Diff(want.Applications, got)
			if diff != "" || len(listing.Applications) != len(got) || len(listing.Unexpanded) > 0 {
				t.Errorf("%s\n%+v", diff, listing)
			}
		})
	}
}

// generatedRepository has a set that makes Applications of one chart, each with rules that name its own objects.
func generatedRepository(b testing.TB, applications int) string {
	var elements strings.Builder
	for i := range applications {
		fmt.Fprintf(&elements, "          - {name: app%d}\n", i)
	}
	return testutil.Files{
		"driftrules.yaml":  "version: 1\napplications: [{onSync: keep, presets: [autoscaled-replicas]}]",
		"chart/Chart.yaml": testutil.Chart,
		"chart/templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec: {replicas: 2, template: {spec: {containers: [{name: app, image: web}]}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: {{ .Release.Name }}}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ .Release.Name }}}}
`,
		"set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all}
spec:
  goTemplate: true
  template:
    metadata: {name: "{{ .name }}"}
    spec:
      source: {repoURL: "https://git.example.com/deploy", path: chart}
      destination: {name: in-cluster, namespace: "{{ .name }}"}
  generators:
    - list:
        elements:
` + elements.String(),
	}.Write(b)
}

func TestALargeSetGetsBranchesThatAreHalvedByName(t *testing.T) {
	dir := generatedRepository(t, 70)
	stdoutOf(t, "compile", "--write", dir)
	stdoutOf(t, "apps", dir, "--strict")
	set, err := os.ReadFile(filepath.Join(dir, "set.yaml"))
	testutil.Must(t, err)
	if halvings, branches := bytes.Count(set, []byte("{{- if lt ")), bytes.Count(set, []byte("{{- if eq ")); halvings != 3 || branches != 70 {
		t.Errorf("got %d halvings and %d branches, want 3 and 70:\n%s", halvings, branches, set)
	}
}

// BenchmarkResolveGrowth resolves and compiles 1,000 generated Applications, each with entries of its own, and then 10,000.
func BenchmarkResolveGrowth(b *testing.B) {
	testutil.ReportGrowth(b, 1000, func(size int) func() {
		dir := generatedRepository(b, size)
		return func() {
			if got := bytes.Count(stdoutOf(b, "apps", dir, "-o", "json"), []byte(`"rendered": true`)); got != size {
				b.Fatalf("%d of %d Applications were rendered", got, size)
			}
		}
	})
}
