package fleet

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/job/audit"
)

// Manifests to make Applications of.
const (
	Deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {example.com/owner: shop}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: shop/web:1.4.2
          args: [serve]
          env: [{name: DB_PASSWORD, value: from-git}, {name: REGION, value: north}]
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          securityContext: {runAsUser: 999}
`
	ConfigMap = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: info, leader: none, image: logo.png}}
`
	Secret = `---
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: ZnJvbS1naXQ=}}
`
	Role = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`
	Route = `---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec: {hostnames: [example.com], rules: [{backendRefs: [{name: web, port: 8080, weight: 100}]}]}
`
	// DefaultedRoute drifts, because structured merge shows the default of its weight.
	DefaultedRoute = `---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}
spec: {rules: [{backendRefs: [{name: web, port: 8080}]}]}
`
	webhook = `---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checks}
webhooks: [{name: checks.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: Cg==}}]
`
	service = `---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
`
)

// routeCRD has just enough of the Gateway API's schema to give a backend its default weight.
const routeCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: httproutes.gateway.networking.k8s.io}
spec:
  group: gateway.networking.k8s.io
  names: {kind: HTTPRoute, plural: httproutes}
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
                hostnames: {type: array, items: {type: string}}
                rules:
                  type: array
                  items:
                    type: object
                    properties:
                      backendRefs:
                        type: array
                        items:
                          type: object
                          properties: {name: {type: string}, port: {type: integer}, weight: {type: integer, default: 1}}
`

// Scaled is what an autoscaler does to Deployment.
var Scaled = Edit{"kube-controller-manager", "Deployment", "spec: {replicas: 7}"}

// ContainerEdit sets fields of Deployment's container.
func ContainerEdit(manager, fields string) Edit {
	return Edit{manager, "Deployment", "spec: {template: {spec: {containers: [{name: app, " + fields + "}]}}}"}
}

// Example audits a made-up company's Applications, or only some.
func Example(t testing.TB, only ...string) *audit.Report {
	t.Helper()
	const (
		replicas = "- {group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}\n"
		owner    = "- {group: apps, kind: Deployment, jsonPointers: [/metadata/annotations/example.com/owner]}\n"
		requests = "- {group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[].resources']}\n"
		password = "- {kind: Secret, name: login, jsonPointers: [/data/password]}\n"
	)
	var (
		apps     []App
		resized  = ContainerEdit("rightsizer", "resources: {requests: {cpu: 350m, memory: 300Mi}}")
		rotated  = Edit{"secret-rotator", "Secret", "data: {password: cm90YXRlZA==}"}
		elected  = Edit{"elector", "ConfigMap", "data: {leader: web-0}"}
		injected = Edit{"cainjector", "ValidatingWebhookConfiguration",
			"webhooks: [{name: checks.example.com, clientConfig: {caBundle: Y2E=}}]"}
	)
	add := func(project, names string, app App) {
		for name := range strings.FieldsSeq(names) {
			app.Name, app.Project = name, project
			if only == nil || slices.Contains(only, name) {
				apps = append(apps, app)
			}
		}
	}
	add("storefront", "shop-dev shop-staging shop-prod cart-dev cart-prod catalog reviews",
		App{Entries: replicas + requests, Respect: true, Synced: Deployment + DefaultedRoute, Edits: []Edit{Scaled, resized}})
	add("storefront", "blog search wishlist", App{Entries: replicas + owner, Synced: Deployment + ConfigMap, Edits: []Edit{elected}})
	add("payments", "ledger-dev ledger-prod invoices refunds",
		App{Entries: replicas + password, Respect: true, Synced: Deployment + Secret, Edits: []Edit{Scaled, rotated}})
	add("payments", "checkout-prod", App{
		Entries: "[{group: apps, kind: Deployment, jsonPointers: [/spec]}]", Synced: Deployment,
		Edits: []Edit{Scaled, ContainerEdit("kubectl-set", "image: shop/web:debug")},
	})
	add("payments", "checkout-dev fraud", App{Entries: password, Synced: Secret + DefaultedRoute})
	add("platform", "ingress certificates policies", App{Synced: webhook + ConfigMap, Edits: []Edit{injected, elected}})
	add("platform", "gateway", App{
		Entries: "[{group: gateway.networking.k8s.io, kind: HTTPRoute, jqPathExpressions: ['.spec.rules[].backendRefs[].weight']}]",
		Respect: true, Synced: Route, Commits: []string{"8080", "8443"},
	})
	add("platform", "dns backups", App{Entries: owner, Synced: Deployment + Role})
	add("data", "warehouse reports exports", App{Synced: Deployment + ConfigMap, Edits: []Edit{resized, elected}})
	add("data", "notebooks", App{Entries: password, Synced: Secret + service, Edits: []Edit{
		rotated, {"kubectl-edit", "Service", "spec: {selector: {app: debug}}"},
	}})
	add("monitoring", "metrics logs", App{Entries: replicas, Synced: Deployment + webhook, Edits: []Edit{Scaled, injected}})
	add("monitoring", "alerts", App{Synced: ConfigMap, Edits: []Edit{{"kubectl-edit", "ConfigMap", "data: {level: debug}"}}})
	slices.SortFunc(apps, func(a, b App) int { return strings.Compare(a.Name, b.Name) })

	const key = "resource.customizations.ignoreDifferences."
	return Audit(t, map[string]string{
		key + "ConfigMap": "jsonPointers: [/data/leader]",
		key + "Service":   "managedFieldsManagers: [load-balancer]",
		key + "admissionregistration.k8s.io_ValidatingWebhookConfiguration": "jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle']",
	}, apps...)
}
