//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

func TestNothingMatches(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Deployment}
    paths: [spec.absent.field, "spec.template.spec.initContainers[name=app].image", /spec/selector]
  - target: {labelSelector: tier=absent}
    paths: [spec.replicas]
`)
	app.WantSynced()

	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantOutOfSync("Deployment/web")
	wantImageRepaired(t, s, app)
	s.WantField("deployment/web", replicas+" {.spec.selector.matchLabels.app}", "2 web")
}

func TestArgoCDAppDiff(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap})
	s.Patch("configmap/settings", "data: {leader: live}")
	app.WantOutOfSync("ConfigMap/settings")
	s.Exits(1, "argocd", "app", "diff", app.Name)

	app.Ignore("{version: 1, rules: [{target: {kind: ConfigMap}, paths: [data.leader]}]}")
	app.WantSynced()
	s.Exits(0, "argocd", "app", "diff", app.Name, "--refresh")

	s.Patch("configmap/settings", "data: {colour: red}")
	app.WantOutOfSync("ConfigMap/settings")
	diff := s.Exits(1, "argocd", "app", "diff", app.Name).Stdout
	if !strings.Contains(diff, "colour: red") || strings.Contains(diff, "leader: live") {
		t.Errorf("want the colour, and not the leader, in:\n%s", diff)
	}
}
