//go:build e2e

package e2e_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/internal/testutil/servers"
)

// twoApps has the folders a and b, each with a ConfigMap and a rules file of its own.
func twoApps() scenario.Files {
	files := scenario.Files{}
	for name, onSync := range map[string]string{"a": "keep", "b": "overwrite"} {
		files["apps/"+name+"/it.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {a: git, b: git}}"
		files["apps/"+name+"/driftrules.yaml"] = "{version: 1, onSync: " + onSync + ", rules: [{paths: [data." + name + "]}]}"
	}
	return files
}

// wantOwnFieldsIgnored holds each of the two apps to its own rules and its own onSync.
func wantOwnFieldsIgnored(s *scenario.Scenario) {
	for _, c := range []struct{ name, other, afterSync string }{{"a", "b", "live"}, {"b", "a", "git"}} {
		app, object := s.App("$NS-"+c.name), "configmap/"+c.name
		app.Sync()
		s.Patch(object, "data: {"+c.name+": live}")
		app.WantSynced()
		s.Patch(object, "data: {"+c.other+": live}")
		app.WantOutOfSync("ConfigMap/" + c.name)
		app.Sync()
		s.WantField(object, "{.data."+c.name+"} {.data."+c.other+"}", c.afterSync+" git")
	}
}

func TestWriteIntoASet(t *testing.T) {
	s := scenario.New(t)
	files := twoApps()
	// No branch of the templatePatch holds for the third, so its patch is only comments.
	files["apps/c/it.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: git}}"
	files["set.yaml"] = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: $NS, namespace: argocd}
spec:
  goTemplate: true
  generators: [{git: {repoURL: "$REPO", revision: HEAD, directories: [{path: apps/*}]}}]
  syncPolicy: {preserveResourcesOnDeletion: true}
  template:
    metadata: {name: "$NS-{{ .path.basename }}"}
    spec:
      project: default
      source: {repoURL: "$REPO", path: "{{ .path.path }}"}
      destination: {server: "https://kubernetes.default.svc", namespace: $NS}
`
	s.Commit(files)
	s.Exits(0, "driftrules", "compile", "--write", "repo")
	s.Exits(0, "driftrules", "apps", "repo", "--strict")
	s.Commit(nil)
	s.Start("applicationset-controller", s.Stack.ApplicationSetController())
	s.Kubectl("apply", "--namespace=argocd", "--filename=repo/set.yaml")
	t.Cleanup(func() { s.Kubectl("delete", "--namespace=argocd", "--filename=repo/set.yaml", "--wait=false") })
	wantOwnFieldsIgnored(s)
	app := s.App("$NS-c")
	app.Sync()
	s.Patch("configmap/c", "data: {a: live}")
	app.WantOutOfSync("ConfigMap/c")
}

func applicationAt(name, path, namespace string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ` + name + `, namespace: argocd}
spec:
  project: default
  source: {repoURL: "$REPO", path: ` + path + `}
  destination: {server: "https://kubernetes.default.svc", namespace: ` + namespace + `}
`
}

func TestWriteIntoAnAppOfApps(t *testing.T) {
	s := scenario.New(t)
	files := twoApps()
	files["root.yaml"] = applicationAt("$NS", "children", "argocd")
	files["children/kustomization.yaml"] = "{namePrefix: $NS-, resources: [all.yaml]}"
	files["children/all.yaml"] = applicationAt("a", "apps/a", "$NS") + "---\n" + applicationAt("b", "apps/b", "$NS")
	s.Commit(files)
	s.Exits(0, "driftrules", "compile", "--write", "repo")
	s.Exits(0, "driftrules", "apps", "repo", "--strict")
	s.Commit(nil)
	s.Kubectl("apply", "--namespace=argocd", "--filename=repo/root.yaml")
	s.App("$NS").Sync()
	wantOwnFieldsIgnored(s)
}

func TestWriteForAChartInAHelmRepository(t *testing.T) {
	s := scenario.New(t)
	s.Write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.2.0}")
	s.Write("chart/templates/all.yaml", `{{ range list "web" "worker" }}`+"\n---\n"+
		strings.ReplaceAll(webDeployment, "name: web", "name: {{ . }}")+`{{ end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ .Values.scaled }}"}}
`)
	s.Output("helm", "package", "chart", "--destination", "served")
	s.Output("helm", "repo", "index", "served")
	server := servers.Start(t, http.FileServer(http.Dir(filepath.Join(s.Dir, "served"))))
	s.Commit(scenario.Files{
		"driftrules.yaml": "{version: 1, repository: {remote: true}, applications: [{onSync: keep, presets: [autoscaled-replicas]}]}",
		"values.yaml":     "scaled: web",
		"app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: $NS, namespace: argocd}
spec:
  project: default
  sources:
    - {repoURL: "` + server.URL + `", chart: shop, targetRevision: 1.x, helm: {valueFiles: [$values/values.yaml]}}
    - {repoURL: "$REPO", ref: values}
  destination: {server: "https://kubernetes.default.svc", namespace: $NS}
`,
	})
	run := func(code int, args ...string) {
		t.Helper()
		cmd := s.Command("driftrules", args...)
		cmd.Env = append(cmd.Env, "DRIFTRULES_CACHE="+filepath.Join(s.Dir, "cache"))
		if result := s.Run(cmd); result.Code != code {
			t.Fatalf("want the exit code %d: %s", code, result)
		}
	}
	run(2, "compile", "--write", "repo")
	run(0, "compile", "--write", "repo", "--allow-remote")
	run(0, "apps", "repo", "--strict")
	s.Commit(nil)
	s.Kubectl("apply", "--namespace=argocd", "--filename=repo/app.yaml")
	app := s.App("$NS")
	app.Sync()
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantSynced()
	s.Kubectl("scale", "deployment/worker", "--replicas=7")
	app.WantOutOfSync("Deployment/worker")
	app.Sync()
	app.WantSynced()
	s.WantField("deployment/web", replicas, "7")
}
