//go:build e2e

package e2e_test

import (
	"encoding/base64"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

func TestSeveralControllers(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "service.yaml": webService, "settings.yaml": settingsConfigMap})
	s.Patch("service/web", "metadata: {annotations: {string1/string2: live}}", "--field-manager=cloud")
	s.Patch("configmap/settings", "data: {leader: live}", "--field-manager=elector")
	s.Patch("configmap/settings", "data: {lease: live}", "--field-manager=renewer")
	s.Patch("deployment/web", "spec: {replicas: 7}", "--field-manager=scaler")
	app.WantOutOfSync("ConfigMap/settings", "Deployment/web", "Service/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Service}
    managers: [cloud]
  - target: {kind: ConfigMap}
    managers: [elector, renewer]
  - target: {kind: Deployment}
    managers: [scaler]
`)
	app.WantSynced()

	// A manager is trusted only with the kind that its rule names.
	s.Patch("configmap/settings", "data: {colour: red}", "--field-manager=scaler")
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	wantImageRepaired(t, s, app)
	s.WantField("service/web", "{.metadata.annotations.string1/string2}", "live")
	s.WantField("configmap/settings", "{.data}", `{"colour":"blue","leader":"live","lease":"live"}`)
	s.WantField("deployment/web", replicas, "7")
}

func TestAggregatedClusterRole(t *testing.T) {
	const verbs = "{.rules[*].verbs[*]}"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"roles.yaml": `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NS-aggregated}
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {aggregate-to: $NS}}]
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: $NS-ordinary
  labels: {aggregate-to: $NS}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`})
	s.WantField("clusterrole/$NS-aggregated", verbs, "get")
	app.WantOutOfSync("ClusterRole/$NS-aggregated")

	app.Ignore("{version: 1, onSync: keep, presets: [aggregated-roles]}")
	app.WantSynced()

	s.Patch("clusterrole/$NS-ordinary", `rules: [{apiGroups: [""], resources: [pods], verbs: [get, delete]}]`)
	s.WantField("clusterrole/$NS-aggregated", verbs, "get delete")
	app.WantOutOfSync("ClusterRole/$NS-ordinary")
	app.Sync()
	s.WantField("clusterrole/$NS-ordinary", verbs, "get")
	s.WantField("clusterrole/$NS-aggregated", verbs, "get")
	app.WantSynced()
}

func TestCreateOnly(t *testing.T) {
	const crd = "CustomResourceDefinition/routes.$NS.example.com"
	// With one version there is nothing to convert, so the API server never calls the webhook.
	manifest := edit(routeCRD, "\nspec:", `
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
spec:
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        caBundle: Cg==
        service: {namespace: $NS, name: webhook, port: 443}`)
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"crd.yaml": manifest, "settings.yaml": settingsConfigMap})
	injected := base64.StdEncoding.EncodeToString(s.Stack.Config.CAData)
	s.Patch(crd, "spec: {conversion: {webhook: {clientConfig: {caBundle: "+injected+"}}}}")
	app.WantOutOfSync(crd)

	app.Ignore("{version: 1, onSync: keep, presets: [flux-marks]}")
	app.WantSynced()

	app.Commit(scenario.Files{"crd.yaml": edit(manifest, "team: shop", "team: later")})
	s.Patch("configmap/settings", "data: {colour: red}")
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	s.WantField("configmap/settings", "{.data.colour}", "blue")
	s.WantField(crd, "{.metadata.labels.team} {.spec.conversion.webhook.clientConfig.caBundle}", "shop "+injected)
	app.WantSynced()
}
