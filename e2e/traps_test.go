//go:build e2e

package e2e_test

import (
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// In each scenario here, the entry that one would write by hand does nothing, hides too much or loses a change.

// Argo CD tells an empty map from an absent one.
func TestEmptiedMap(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	app.Commit(scenario.Files{"web.yaml": withPodAnnotations("{checksum/config: git}")})
	app.WantOutOfSync("Deployment/web")

	app.Ignore("{version: 1, onSync: keep, rules: [{target: {kind: Deployment}, annotations: [checksum/config]}]}")
	app.WantSynced()

	app.Commit(scenario.Files{"web.yaml": withPodAnnotations("{checksum/config: git, team: shop}")})
	app.WantOutOfSync("Deployment/web")
	app.Sync()
	s.WantField("deployment/web", "{.spec.template.metadata.annotations.team}", "shop")
	app.WantSynced()
}

// Argo CD removes one pointer after another, so the second index would name the third item.
func TestTwoIndexes(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment + edit(proxyContainer, "name: proxy", "name: third")})
	s.Kubectl("set", "image", "deployment/web", "app=app:live", "proxy=proxy:live")
	app.WantOutOfSync("Deployment/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Deployment}
    paths: [/spec/template/spec/containers/0, /spec/template/spec/containers/1]
`)
	app.WantSynced()

	s.Kubectl("set", "image", "deployment/web", "third=proxy:tampered")
	app.WantOutOfSync("Deployment/web")
	app.Sync()
	s.WantField("deployment/web", images, "app:live proxy:live proxy:1")
	app.WantSynced()
}

// Argo CD learns of deletions from the last-applied annotation, which a pointer to the whole map would hide.
func TestEveryAnnotation(t *testing.T) {
	settings := edit(settingsConfigMap, "name: settings", "name: settings\n  annotations: {note: git}")
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"settings.yaml": settings})
	s.Kubectl("annotate", "--overwrite", "configmap/settings", "note=live")
	app.WantOutOfSync("ConfigMap/settings")

	app.Ignore("{version: 1, onSync: keep, rules: [{target: {kind: ConfigMap}, paths: [/metadata/annotations]}]}")
	app.WantSynced()

	app.Commit(scenario.Files{"settings.yaml": edit(settings, ", colour: blue", "")})
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	s.WantField("configmap/settings", "{.metadata.annotations.note} {.data}", `live {"leader":"git","lease":"git"}`)
	app.WantSynced()
}

// A condition on the value would also pass on the live side, and Git could then never change it.
func TestOmitWhen(t *testing.T) {
	settings := edit(settingsConfigMap, "leader: git", "leader: unset")
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"settings.yaml": settings})
	app.Ignore("{version: 1, onSync: keep, rules: [{target: {kind: ConfigMap}, paths: [data.leader], omitWhen: unset}]}")
	app.WantSynced()

	app.Commit(scenario.Files{"settings.yaml": settingsConfigMap})
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	s.WantField("configmap/settings", "{.data.leader}", "git")
	app.WantSynced()
}

// The API server adds a default inside a list that server-side apply takes as one value.
func TestDefaultsTo(t *testing.T) {
	const schema = "{type: object, properties: {spec: {type: object, properties: {backends: {type: array, items: " +
		"{type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}}}}}}"
	const route = "{apiVersion: $NS.example.com/v1, kind: Route, metadata: {name: web}, " +
		"spec: {backends: [{name: a}, {name: b, weight: 1}]}}"
	s := scenario.New(t)
	crd := edit(routeCRD, "{type: object, x-kubernetes-preserve-unknown-fields: true}", schema)
	app := s.Deploy(scenario.Files{"crd.yaml": crd, "route.yaml": route}, scenario.ServerSide)
	app.WantOutOfSync("Route/web")

	app.IgnoreUnseen("{version: 1, onSync: overwrite, rules: [{target: {kind: Route}, paths: ['spec.backends[*].weight'], defaultsTo: 1}]}")
	app.WantSynced()

	for _, backends := range []string{"[{name: a, weight: 5}, {name: b}]", "[{name: a}, {name: b, weight: 5}]"} {
		s.Patch("routes.$NS.example.com/web", "spec: {backends: "+backends+"}")
		app.WantOutOfSync("Route/web")
	}
}

// A sync does not fold stringData into data, so a pointer to data alone would let it overwrite the key.
func TestOnlyKeyOfASecret(t *testing.T) {
	const secret = `
apiVersion: v1
kind: Secret
metadata: {name: web, labels: {team: shop}}
stringData: {token: git}
`
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"secret.yaml": secret})
	s.Patch("secret/web", "stringData: {token: live}")
	app.WantOutOfSync("Secret/web")

	app.Ignore("{version: 1, onSync: keep, rules: [{target: {kind: Secret}, paths: [data.token]}]}")
	app.WantSynced()

	app.Commit(scenario.Files{"secret.yaml": edit(secret, "team: shop", "team: bank")})
	app.WantOutOfSync("Secret/web")
	app.Sync()
	s.WantField("secret/web", "{.metadata.labels.team} {.data.token}", "bank bGl2ZQ==")
	app.WantSynced()
}

// Under the plain argocd-cm key of a core kind, Argo CD drops the managers.
func TestManagersOfACoreKindByDefault(t *testing.T) {
	s := scenario.Alone(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap})
	s.Patch("configmap/settings", "data: {leader: live}", "--field-manager=elector")
	app.WantOutOfSync("ConfigMap/settings")

	s.SetDefaults("{version: 1, defaults: [{target: {kind: ConfigMap}, managers: [elector]}]}")
	app.WantSynced()

	s.Patch("configmap/settings", "data: {colour: red}")
	app.WantOutOfSync("ConfigMap/settings")
}
