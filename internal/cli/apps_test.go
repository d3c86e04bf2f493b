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

// A chart's names for its objects.
const (
	afterTheApp   = "{{ .Release.Name }}-web"
	unforeseeable = "x{{ sha1sum .Release.Name }}"
)

// generatedRepository has a set that makes Applications of one chart, each with rules that name its own objects.
func generatedRepository(b testing.TB, applications int, objectName string) string {
	var elements strings.Builder
	for i := range applications {
		fmt.Fprintf(&elements, "          - {name: app%d}\n", i)
	}
	return testutil.Files{
		"driftrules.yaml":  "version: 1\napplications: [{onSync: keep, presets: [autoscaled-replicas]}]",
		"chart/Chart.yaml": testutil.Chart,
		"chart/templates/web.yaml": strings.ReplaceAll(`apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec: {replicas: 2, template: {spec: {containers: [{name: app, image: web}]}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: NAME}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}}
`, "NAME", objectName),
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

func TestEntriesOfALargeSet(t *testing.T) {
	for objectName, want := range map[string]map[string]int{
		afterTheApp:   {"name: '{{ .name }}-web'": 1, "templatePatch": 0},
		unforeseeable: {"{{- if lt ": 3, "{{- if eq ": 70},
	} {
		dir := generatedRepository(t, 70, objectName)
		stdoutOf(t, "compile", "--write", dir)
		stdoutOf(t, "apps", dir, "--strict")
		set, err := os.ReadFile(filepath.Join(dir, "set.yaml"))
		testutil.Must(t, err)
		for text, count := range want {
			if got := strings.Count(string(set), text); got != count {
				t.Errorf("%q stands %d times, want %d:\n%s", text, got, count, set)
			}
		}
	}
}

// BenchmarkResolveGrowth resolves generated Applications, and works out the edit to their set.
func BenchmarkResolveGrowth(b *testing.B) {
	for name, test := range map[string]struct {
		size       int
		objectName string
	}{"one-template": {1000, afterTheApp}, "a-branch-each": {100, unforeseeable}} {
		b.Run(name, func(b *testing.B) {
			testutil.ReportGrowth(b, test.size, func(size int) func() {
				dir := generatedRepository(b, size, test.objectName)
				return func() {
					stdout, stderr, err := execute(b, "apps", dir, "-o", "json")
					got := bytes.Count(stdout, []byte(`"rendered": true`))
					if got != size || err != nil || strings.Contains(stderr, "error") {
						b.Fatalf("%d of %d Applications were rendered: %v\n%.500s", got, size, err, stderr)
					}
				}
			})
		})
	}
}
