//go:build e2e

package e2e_test

import (
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

const webAutoscaler = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 9
`

const omitReplicas = `
version: 1
rules:
  - target: {kind: Deployment}
    paths: [spec.replicas]
    omit: true
`

func TestAutoscalerByIgnore(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]scenario.Option{"client-side": nil, "server-side": {scenario.ServerSide}} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "hpa.yaml": webAutoscaler}, options...)
			s.Kubectl("scale", "deployment/web", "--replicas=7")
			app.WantOutOfSync("Deployment/web")

			app.Ignore("{version: 1, onSync: keep, presets: [autoscaled-replicas]}")
			app.WantSynced()

			wantImageRepaired(t, s, app)
			s.WantField("deployment/web", replicas, "7")
		})
	}
}

func TestAutoscalerByOmit(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		options []scenario.Option
		// Client-side apply deletes a field that has left the manifest, once, and the server puts in its default.
		afterFirstSync string
	}{
		"client-side": {[]scenario.Option{scenario.ViaSidecar}, "1"},
		"server-side": {[]scenario.Option{scenario.ViaSidecar, scenario.ServerSide}, "7"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			app := s.Deploy(scenario.Files{"web.yaml": webDeployment}, tc.options...)
			s.Kubectl("scale", "deployment/web", "--replicas=7")
			app.WantOutOfSync("Deployment/web")

			app.Commit(scenario.Files{"driftrules.yaml": omitReplicas})
			app.UseRules(omitReplicas)
			app.Sync()
			s.WantField("deployment/web", replicas, tc.afterFirstSync)
			s.Kubectl("scale", "deployment/web", "--replicas=8")
			app.WantSynced()

			wantImageRepaired(t, s, app)
			s.WantField("deployment/web", replicas, "8")
		})
	}
}

func TestVerticalAutoscaler(t *testing.T) {
	const cpu = "{.spec.template.spec.containers[*].resources.requests.cpu}"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	s.Kubectl("set", "resources", "deployment/web", "--containers=app", "--requests=cpu=700m")
	app.WantOutOfSync("Deployment/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Deployment}
    paths: ["spec.template.spec.containers[name=app].resources"]
`)
	app.WantSynced()

	s.Kubectl("set", "resources", "deployment/web", "--containers=proxy", "--requests=cpu=70m")
	app.WantOutOfSync("Deployment/web")
	wantImageRepaired(t, s, app)
	s.WantField("deployment/web", cpu, "700m 10m")

	app.Ignore(everyContainersResources)
	app.Commit(scenario.Files{"web.yaml": edit(webDeployment, proxyContainer, "")})
	app.WantOutOfSync("Deployment/web")
	app.Sync()
	s.WantField("deployment/web", images+" "+cpu, "app:1 700m")
	app.WantSynced()
}

const everyContainersResources = `
version: 1
onSync: keep
rules:
  - target: {kind: Deployment}
    paths: ["spec.template.spec.containers[*].resources"]
`
