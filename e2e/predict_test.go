//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/internal/base/argoversion"
)

const defaultingCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.$NS.example.com}
spec:
  group: $NS.example.com
  names: {kind: Route, plural: routes}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                backends:
                  type: array
                  items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}
`

const driftingForEver = `
apiVersion: $NS.example.com/v1
kind: Route
metadata:
  name: shop
spec:
  backends:
    - name: web # the storefront
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

// Under server-side apply, the defaults in a list drift after every sync. predict says so first, and --fix ends it.
func TestPredictAndFix(t *testing.T) {
	s := scenario.New(t)
	if !s.ArgoCDVersion().Has(argoversion.OmitsNullTimestamps) {
		t.Skip("on this cluster, this release shows a claim template as OutOfSync whatever Git holds")
	}
	s.Kubectl("create", "--filename", s.Write("crds.yaml", defaultingCRD))
	s.Kubectl("wait", "--for=condition=Established", "--filename", "crds.yaml")
	app := s.Create(scenario.Files{"app.yaml": driftingForEver}, scenario.ServerSide)
	predict := []string{"predict", app.Source(), "--application", "application.json", "--kubeconfig", s.Kubeconfig}
	if got := s.Exits(1, "driftrules", predict...); !strings.Contains(got.Stdout, "2 objects: 2 drifted") {
		t.Fatal(got)
	}
	for range 2 {
		app.Sync()
		app.WantOutOfSync("Route/shop StatefulSet/db")
	}

	s.Exits(0, "driftrules", append(predict, "--fix")...)
	app.Commit(nil)
	app.Sync()
	app.WantSynced()
	if entries := app.Field("{.spec.ignoreDifferences}"); entries != "" {
		t.Errorf("the Application has the entries %s", entries)
	}
}
