package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/servers"
)

func archiveOf(t *testing.T, name, content string) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	testutil.Must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
	_, err := archive.Write([]byte(content))
	testutil.Must(t, err)
	testutil.Must(t, archive.Close())
	testutil.Must(t, zipped.Close())
	return out.Bytes()
}

// remoteRepository has an Application for each kind of remote source. Each deploys a ConfigMap called NAME-it.
func remoteRepository(t *testing.T) (dir string, requests func() int) {
	helm, registry, git := servers.NewHelmRepository(t), servers.NewRegistry(t), servers.NewGitServer(t)
	chart := testutil.Files{
		"Chart.yaml":        "{apiVersion: v2, name: app, version: 0.0.0}",
		"templates/it.yaml": testutil.ConfigMap("'{{ .Values.name | default .Release.Name }}-it'", "a"),
	}.Write(t)
	helm.Publish(chart, "1.2.0")
	registry.Publish(chart, "1.2.0")
	registry.Push("plain", "v1", ocispec.MediaTypeImageLayerGzip, archiveOf(t, "it.yaml", testutil.ConfigMap("oci-source-it", "a")))
	registry.Push("escaping", "v1", ocispec.MediaTypeImageLayerGzip, archiveOf(t, "../it.yaml", testutil.ConfigMap("it", "a")))
	git.Commit("other", testutil.Files{
		"apps/generated/it.yaml": testutil.ConfigMap("generated-it", "a"), "plain/it.yaml": testutil.ConfigMap("git-it", "a"),
		"base/it.yaml": testutil.ConfigMap("base-it", "a"), "base/kustomization.yaml": "resources: [it.yaml]",
	})
	absent := servers.Start(t, http.NotFoundHandler())

	const here = `repoURL: "https://git.example.com/deploy"`
	var apps strings.Builder
	for name, sources := range map[string]string{
		"chart":       `{repoURL: "$HELM", chart: app, targetRevision: 1.x}`,
		"values":      `{repoURL: "$HELM", chart: app, targetRevision: 1.2.0, helm: {valueFiles: [$v/values.txt]}}, {` + here + `, ref: v}`,
		"oci-chart":   `{repoURL: "$OCI/charts", chart: app, targetRevision: 1.2.0}`,
		"oci-source":  `{repoURL: "oci://$OCI/plain", path: ., targetRevision: v1}`,
		"git":         `{repoURL: "$GIT/other", path: plain, targetRevision: main}`,
		"dependency":  `{` + here + `, path: dependency}`,
		"helm-charts": `{` + here + `, path: helm-charts}`,
		"base":        `{` + here + `, path: base}`,
		"unreachable": `{repoURL: "$ABSENT", chart: app, targetRevision: 1.2.0}`,
		"escaping":    `{repoURL: "oci://$OCI/escaping", path: ., targetRevision: v1}`,
	} {
		fmt.Fprintf(&apps, "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\n"+
			"spec:\n  destination: {namespace: apps}\n  sources: [%s]\n---\n", name, sources)
	}
	files := testutil.Files{
		".git/config": "[remote \"origin\"]\nurl = https://git.example.com/deploy.git\n",
		"apps.yaml":   apps.String(),
		"set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  generators: [{git: {repoURL: "$GIT/other", revision: HEAD, directories: [{path: apps/*}]}}]
  template:
    metadata: {name: "{{path.basename}}"}
    spec:
      source: {repoURL: "$GIT/other", path: "{{path}}"}
      destination: {namespace: apps}
`,
		"values.txt": "name: values",
		"dependency/Chart.yaml": `{apiVersion: v2, name: d, version: 1.0.0,
  dependencies: [{name: app, version: ^1, repository: "$HELM"}]}`,
		"helm-charts/kustomization.yaml": `helmCharts: [{name: app, version: 1.2.0, repo: "$HELM", releaseName: helm-charts}]`,
		"base/kustomization.yaml":        `resources: ["$GIT/other.git//base?ref=main"]`,
	}
	urls := strings.NewReplacer("$HELM", helm.URL, "$OCI", registry.Host(), "$GIT", git.URL, "$ABSENT", absent.URL)
	for name, text := range files {
		files[name] = urls.Replace(text)
	}
	return files.Write(t), func() int { return len(helm.Requests("")) + len(registry.Requests("")) + len(git.Requests("")) }
}

func TestRemoteSources(t *testing.T) {
	dir, requests := remoteRepository(t)
	t.Setenv(settings.CacheName, t.TempDir())
	const block = "version: 1\napplications: [{rules: [{target: {kind: ConfigMap, name: '.*-it'}, paths: [data.key]}]}]\n"
	setRules := func(text string) {
		testutil.Must(t, os.WriteFile(filepath.Join(dir, "driftrules.yaml"), []byte(text), 0o600))
	}
	rendered := func(flags ...string) map[string]string {
		var listing write.Listing
		testutil.Must(t, json.Unmarshal(stdoutOf(t, append(flags, "apps", dir, "-o", "json")...), &listing))
		got := map[string]string{}
		for _, app := range listing.Applications {
			if got[app.Name] = string(app.Reason); app.Rendered {
				got[app.Name] = fmt.Sprint(*app.Objects)
			}
		}
		return got
	}
	all, none := map[string]string{"unreachable": "remote", "escaping": "remote"}, map[string]string{}
	for _, name := range []string{"chart", "values", "oci-chart", "oci-source", "git", "dependency", "helm-charts", "base"} {
		all[name] = "1"
	}
	for name := range all {
		none[name] = "remote"
	}
	all["generated"] = "1"
	want := func(step string, want, got map[string]string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", step, diff)
		}
	}

	setRules(block + "repository: {remote: true}")
	published := requests()
	if want("the key, with an empty cache", none, rendered()); requests() > published {
		t.Error("a file reached the network")
	}
	setRules(block)
	want("the flag alone", all, rendered("--allow-remote=true"))
	downloaded := requests()
	want("neither, with a full cache", none, rendered())
	setRules(block + "repository: {remote: true}")
	if want("the key, with a full cache", all, rendered()); requests() > downloaded {
		t.Error("a file reached the network")
	}
	for name, objects := range all {
		if objects == "1" && !bytes.Contains(stdoutOf(t, "render", "--repo", dir, "--app", name), []byte("name: "+name+"-it\n")) {
			t.Errorf("%s lacks its ConfigMap", name)
		}
	}

	// The two that cannot be had stop no other.
	_, stderr, err := execute(t, "compile", "--write", dir)
	if err == nil || !strings.Contains(stderr, "9 changed, 2 left out") {
		t.Errorf("got %v after %s", err, stderr)
	}
}
