//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// Manifests that several scenarios start from.
const (
	webDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:1
          resources: {requests: {cpu: 100m}}
` + proxyContainer

	proxyContainer = `
        - name: proxy
          image: proxy:1
          resources: {requests: {cpu: 10m}}
`

	webService = `
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {string1/string2: git, owner: shop}
spec:
  selector: {app: web}
  ports: [{port: 80}]
`

	settingsConfigMap = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data: {leader: git, lease: git, colour: blue}
`
)

// routeCRD defines a kind with a list that, like every custom resource's, has no merge key.
const routeCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.$NS.example.com
  labels: {app.kubernetes.io/version: git, team: shop}
spec:
  group: $NS.example.com
  names: {kind: Route, plural: routes}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

// JSONPath templates for a Deployment.
const (
	replicas = "{.spec.replicas}"
	images   = "{.spec.template.spec.containers[*].image}"
)

// edit returns a manifest with the first old replaced.
func edit(manifest, old, replacement string) string {
	return strings.Replace(manifest, old, replacement, 1)
}

// wantImageRepaired shows that rules for other fields of webDeployment leave its image visible, and that a sync restores it.
func wantImageRepaired(t *testing.T, s *scenario.Scenario, app *scenario.App) {
	t.Helper()
	s.Kubectl("set", "image", "deployment/web", "app=app:tampered")
	app.WantOutOfSync("Deployment/web")
	app.Sync()
	s.WantField("deployment/web", images, "app:1 proxy:1")
	app.WantSynced()
}
