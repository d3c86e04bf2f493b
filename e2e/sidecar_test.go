//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

func TestAppOfApps(t *testing.T) {
	const rules = `
version: 1
defaults:
  - target: {kind: Service}
    annotations: [string1/string2]
applications:
  - select: {name: "*-child"}
    onSync: keep
    rules:
      - target: {kind: Deployment}
        paths: [spec.replicas]
`
	s := scenario.Alone(t, scenario.VersionDependent)
	s.UseDefaults("version: 1")
	s.Commit(scenario.Files{"child/web.yaml": webDeployment, "child/service.yaml": webService})
	parent := s.Deploy(scenario.Files{"all.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: $NS-child, namespace: argocd}
spec:
  project: default
  source: {repoURL: "$REPO", path: child}
  destination: {server: "https://kubernetes.default.svc", namespace: $NS}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels: {app.kubernetes.io/name: argocd-cm, app.kubernetes.io/part-of: argocd}
`}, scenario.ViaSidecar)
	child := s.App("$NS-child")
	child.Sync()
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	s.Kubectl("annotate", "--overwrite", "service/web", "string1/string2=live")
	child.WantOutOfSync("Deployment/web", "Service/web")

	parent.Commit(scenario.Files{"driftrules.yaml": rules})
	parent.UseRules(rules)
	parent.WantOutOfSync("Application/$NS-child", "ConfigMap/argocd-cm")
	parent.Sync()
	s.UseDefaults(rules)
	child.UseRules("{version: 1, rules: [{target: {kind: Deployment}, paths: [spec.replicas]}]}")
	parent.WantSynced()
	child.WantSynced()

	wantImageRepaired(t, s, child)
	s.WantField("deployment/web", replicas, "7")
	s.WantField("service/web", "{.metadata.annotations.string1/string2}", "live")
}

func TestStockPluginServer(t *testing.T) {
	s := scenario.Alone(t, scenario.VersionDependent)
	// The stock server runs the command in plugin.yaml, which it finds on PATH.
	s.Output("driftrules", "version")
	s.ReplaceSidecar(s.Stack.PluginServer("argocd-cmp-server"))
	wantPluginToWork(t, s)
}

// wantPluginToWork has the running plugin server render a chart, apply its rules file and take a parameter.
func wantPluginToWork(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	app := s.Deploy(scenario.Files{
		"Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"values.yaml":        "tag: 1",
		"templates/web.yaml": edit(webDeployment, "app:1", "app:{{ .Values.tag }}"),
		"driftrules.yaml":    omitReplicas,
	}, scenario.ViaSidecar)
	app.UseRules(omitReplicas)
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantSynced()
	wantImageRepaired(t, s, app)

	app.Patch(`spec: {source: {plugin: {parameters: [{name: helm.parameters, map: {tag: "2"}}]}}}`)
	app.Sync()
	s.WantField("deployment/web", images+" "+replicas, "app:2 proxy:1 7")
}

// The sidecar cannot set its Application's entries, so it leaves a rule on the object, for the controller to take up.
func TestSidecarMarksObjects(t *testing.T) {
	const rules = "{version: 1, rules: [{target: {kind: ConfigMap}, paths: [data.leader]}]}"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap, "driftrules.yaml": rules}, scenario.ViaSidecar)
	app.UseRules(rules)
	app.WantSynced()
	if mark := s.Field("configmap/settings", `{.metadata.annotations.driftrules\.io/ignore}`); !strings.Contains(mark, "leader") {
		t.Errorf("the mark is %q, want the rule", mark)
	}
}
