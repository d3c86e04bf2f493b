//go:build e2e

package e2e_test

import (
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

func TestSlashInAKeyByDefault(t *testing.T) {
	s := scenario.Alone(t)
	app := s.Deploy(scenario.Files{"web.yaml": webService})
	s.Kubectl("annotate", "--overwrite", "service/web", "string1/string2=live")
	app.WantOutOfSync("Service/web")

	s.SetDefaults(`
version: 1
defaults:
  - target: {kind: Service}
    paths: [/metadata/annotations/string1/string2]
`)
	app.WantSynced()

	s.Kubectl("annotate", "--overwrite", "service/web", "owner=tampered")
	app.WantOutOfSync("Service/web")
	app.Patch("spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}")
	app.Sync()
	s.WantField("service/web", "{.metadata.annotations['string1/string2', 'owner']}", "live shop")
	app.WantSynced()
}

// Pasted into an Application, this rule would do nothing for three reasons: the version, the namespace and the slash.
func TestSlashInAKeyOfACRD(t *testing.T) {
	const crd = "CustomResourceDefinition/routes.$NS.example.com"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"crd.yaml": routeCRD})
	s.Kubectl("label", "--overwrite", crd, "app.kubernetes.io/version=live")
	app.WantOutOfSync(crd)

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {group: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, namespace: $NS}
    paths: [/metadata/labels/app.kubernetes.io/version]
`)
	app.WantSynced()

	s.Kubectl("label", "--overwrite", crd, "team=tampered")
	app.WantOutOfSync(crd)
	app.Sync()
	s.WantField(crd, `{.metadata.labels.app\.kubernetes\.io/version} {.metadata.labels.team}`, "live shop")
	app.WantSynced()
}

func TestRandomChartOutput(t *testing.T) {
	const token, checksum = "{.data.token}", "{.spec.template.metadata.annotations.checksum/token}"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{
		"Chart.yaml":  "{apiVersion: v2, name: web, version: 1.0.0}",
		"values.yaml": "user: ann",
		"templates/all.yaml": `{{ $token := randAlphaNum 32 }}
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData:
  token: {{ quote $token }}
  user: {{ .Values.user }}
---` + withPodAnnotations(`{checksum/token: "{{ sha256sum $token }}"}`),
	}, scenario.ViaSidecar)
	firstToken, firstChecksum := s.Field("secret/web", token), s.Field("deployment/web", checksum)
	app.WantOutOfSync("Deployment/web", "Secret/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Secret, name: web}
    paths: [data.token]
  - target: {kind: Deployment, name: web}
    annotations: ["checksum/*"]
`)
	app.WantSynced()

	app.Commit(scenario.Files{"values.yaml": "user: bob"})
	app.WantOutOfSync("Secret/web")
	app.Sync()
	s.WantField("secret/web", "{.data.user}", "Ym9i")
	wantImageRepaired(t, s, app)
	s.WantField("secret/web", token, firstToken)
	s.WantField("deployment/web", checksum, firstChecksum)
}

func TestRestart(t *testing.T) {
	const restartedAt = `{.spec.template.metadata.annotations.kubectl\.kubernetes\.io/restartedAt}`
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})

	// An annotation that only the live object has is no drift.
	s.Kubectl("rollout", "restart", "deployment/web")
	restart := s.Field("deployment/web", restartedAt)
	app.WantSynced()
	app.Commit(scenario.Files{"web.yaml": withPodAnnotations("{kubectl.kubernetes.io/restartedAt: never}")})
	app.WantOutOfSync("Deployment/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - target: {kind: Deployment}
    paths: [spec.template.metadata.annotations.kubectl.kubernetes.io/restartedAt]
`)
	app.WantSynced()

	wantImageRepaired(t, s, app)
	s.WantField("deployment/web", restartedAt, restart)
}

func TestAnnotationPattern(t *testing.T) {
	const annotations = "{.spec.template.metadata.annotations}"
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": withPodAnnotations("{reload.io/at: git, reload.io/by: git, reloadxio/at: git}")})
	s.Patch("deployment/web", "spec: {template: {metadata: {annotations: {reload.io/at: live, reload.io/by: live}}}}")
	app.WantOutOfSync("Deployment/web")

	app.Ignore(`
version: 1
onSync: keep
rules:
  - annotations: ["reload.io/*"]
`)
	app.WantSynced()

	s.Patch("deployment/web", "spec: {template: {metadata: {annotations: {reloadxio/at: tampered}}}}")
	app.WantOutOfSync("Deployment/web")
	app.Sync()
	s.WantField("deployment/web", annotations, `{"reload.io/at":"live","reload.io/by":"live","reloadxio/at":"git"}`)
	app.WantSynced()
}

func withPodAnnotations(annotations string) string {
	const labels = "\n      labels: {app: web}"
	return edit(webDeployment, labels, labels+"\n      annotations: "+annotations)
}
