package write_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

// planFor plans a run with the given rules.
func planFor(t testing.TB, path, rulesText string) *write.Plan {
	t.Helper()
	file, err := rules.Parse("rules.yaml", []byte("version: 1\n"+rulesText))
	testutil.Must(t, err)
	s := testutil.Settings(t, nil)
	renderer, err := render.New(s)
	testutil.Must(t, err)
	defer renderer.Close()
	repository, err := repo.Open(t.Context(), repo.Options{Path: path, Limits: s.Limits, Renderer: renderer})
	testutil.Must(t, err)
	plan, err := write.New(t.Context(), repository, write.Options{Rules: file, NamedRules: true})
	testutil.Must(t, err)
	return plan
}

func TestMain(m *testing.M) {
	render.RunIfWorker()
	m.Run()
}

// writeFiles returns the content of a file after a run.
func writeFiles(t *testing.T, path, rulesText string) []byte {
	t.Helper()
	plan := planFor(t, path, rulesText)
	testutil.Must(t, plan.Diagnostics.Err())
	for _, change := range plan.Changes {
		testutil.Must(t, os.WriteFile(change.Path, change.New, 0o600)) // Save would wait for the disk
	}
	data, err := os.ReadFile(path)
	testutil.Must(t, err)
	return data
}

func tempFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	testutil.Must(t, os.WriteFile(path, data, 0o600))
	return path
}

const corpusRules = `
allow: [frozen-list, frozen-object, breaks-sync]
rules: &rules
  - {target: {kind: Deployment}, paths: [spec.paused], annotations: ["example.com/*"], managers: [scaler]}
  - {target: {kind: Service}, paths: [spec.sessionAffinity], managers: [cloud]}
  - {target: {kind: MutatingWebhookConfiguration}, labels: [injected]}
  - {managers: [operator]}
defaults: *rules
`

// TestCorpus runs on public Applications and argocd-cm files, which are kept beside the repository.
func TestCorpus(t *testing.T) {
	apps, _ := filepath.Glob("../../../../shared/corpus/applications/*.yaml")
	configMaps, _ := filepath.Glob("../../../../shared/corpus/argocd-cm/*.yaml")
	if len(apps) == 0 {
		t.Skip("../shared/corpus is absent")
	}
	for _, name := range slices.Concat(apps, configMaps) {
		data, err := os.ReadFile(name)
		testutil.Must(t, err)
		for ends, original := range map[string][]byte{"LF": data, "CRLF": bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))} {
			t.Run(filepath.Base(name)+"/"+ends, func(t *testing.T) {
				text := "onSync: keep" + corpusRules
				if bytes.Contains(data, []byte("RespectIgnoreDifferences=false")) {
					text = corpusRules
				}
				path := tempFile(t, original)
				written := writeFiles(t, path, text)
				if !bytes.Contains(written, []byte("/spec/paused")) {
					t.Fatal("nothing was written")
				}
				if ends == "CRLF" && bytes.Count(written, []byte("\n")) != bytes.Count(written, []byte("\r\n")) {
					t.Error("the line ends are mixed")
				}
				for _, line := range lostLines(original, written) {
					if !strings.Contains(line, ": [") {
						t.Errorf("the line %q was changed", line)
					}
				}
				if !bytes.Equal(writeFiles(t, path, text), written) {
					t.Error("a second write changed the file")
				}
				if diff := cmp.Diff(string(original), string(writeFiles(t, path, ""))); diff != "" {
					t.Errorf("not restored:\n%s", diff)
				}
			})
		}
	}
}

// lostLines returns the lines that are no longer there in their order.
func lostLines(before, after []byte) []string {
	var lost []string
	rest := slices.Collect(strings.Lines(string(after)))
	for line := range strings.Lines(string(before)) {
		if i := slices.Index(rest, line); i >= 0 {
			rest = rest[i+1:]
		} else {
			lost = append(lost, line)
		}
	}
	return lost
}

func TestArgoCDLoadsWhatIsWritten(t *testing.T) {
	path := tempFile(t, []byte(`apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  resource.compareoptions: "ignoreResourceStatusField: none"
  resource.customizations: |
    apps/Deployment:
      health.lua: return {}
      ignoreDifferences: |
        jsonPointers: [/spec/legacy]
  resource.customizations.ignoreDifferences.Service: |
    jsonPointers:
    - /spec/theirs`))
	written := writeFiles(t, path, `defaults:
  - {target: {kind: Deployment}, paths: [spec.replicas]}
  - {target: {kind: Service}, paths: [spec.clusterIP], jq: [".spec[\"a: #b\"]\n| .c"], managers: [cloud]}
  - {managers: ["no"]}
`)
	overrides := testutil.Overrides(t, kube.Texts(testutil.Objects(t, string(written))[0], "data"))
	for name, want := range map[string]v1alpha1.OverrideIgnoreDiff{
		"apps/Deployment": {JSONPointers: []string{"/spec/legacy", "/spec/replicas"}},
		"Service": {JSONPointers: []string{"/spec/theirs", "/spec/clusterIP"},
			JQPathExpressions: []string{".spec[\"a: #b\"]\n| .c"}},
		"/Service": {ManagedFieldsManagers: []string{"cloud"}},
		"*/*":      {ManagedFieldsManagers: []string{"no"}},
	} {
		if diff := cmp.Diff(want, overrides[name].IgnoreDifferences); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if overrides["apps/Deployment"].HealthLua == "" {
		t.Error("the legacy entry lost its health check")
	}
}

func TestKeyThatArgoCDCannotLoad(t *testing.T) {
	path := tempFile(t, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata:\n"+
		"  resource.customizations.ignoreDifferences.Service: |\n    - /spec\n"))
	plan := planFor(t, path, "onSync: overwrite\ndefaults: [{target: {kind: Job}, paths: [spec.suspend]}]")
	if len(plan.Changes) != 1 || !strings.Contains(plan.Diagnostics.Error(), "the compiled ones included") {
		t.Errorf("beside it: got %d changes and %q", len(plan.Changes), plan.Diagnostics)
	}
	plan = planFor(t, path, "defaults: [{target: {kind: Service}, paths: [spec.clusterIP]}]")
	if testutil.WantError(t, plan.Diagnostics.Err(), "nothing can be added to the key"); len(plan.Changes) > 0 {
		t.Errorf("into it: got %d changes", len(plan.Changes))
	}
}

// BenchmarkWriteGrowth updates every Application's entries, in memory. Nothing is rendered.
func BenchmarkWriteGrowth(b *testing.B) {
	const (
		application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app-%d}
spec:
  source: {chart: app, repoURL: https://example.com}
  destination: {namespace: apps}
  ignoreDifferences:
    - {kind: Service, jsonPointers: [/spec/clusterIP]}
    # driftrules:begin
    - {kind: Secret, jsonPointers: [/data/old]}
    # driftrules:end
  syncPolicy: {automated: {}}
---
`
		central = `applications:
  - select: {name: "app-*"}
    onSync: keep
    rules: [{target: {kind: Deployment}, paths: [spec.replicas], annotations: ["example.com/*"]}]
`
	)
	for _, layout := range []string{"repository", "file", "defaults"} {
		b.Run(layout, func(b *testing.B) {
			testutil.ReportGrowth(b, 200, func(size int) func() {
				dir, files := b.TempDir(), map[string][]byte{}
				for i := range size {
					name := "all.yaml"
					if layout == "repository" {
						name = fmt.Sprintf("app-%d.yaml", i)
					}
					files[name] = fmt.Appendf(files[name], application, i)
				}
				text := central
				if layout == "defaults" {
					files["argocd-cm.yaml"] = []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n")
					text += "defaults:\n"
					for i := range size / 2 {
						text += fmt.Sprintf("  - {target: {group: example.com, kind: Kind%d}, paths: [spec.a], annotations: [a/*]}\n", i)
					}
				}
				for name, data := range files {
					testutil.Must(b, os.WriteFile(filepath.Join(dir, name), data, 0o600))
				}
				return func() {
					if plan := planFor(b, dir, text); len(plan.Changes) != len(files) {
						b.Fatalf("%d of %d files changed", len(plan.Changes), len(files))
					}
				}
			})
		})
	}
}
