package diagnose

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/kube"
)

type wellKnownGroup struct{ group, namespaced, clusterScoped string }

// wellKnown are custom resources that entries often name. The table serves to recognise typos, and never to
// rule out a kind that it lacks. None of its groups has a kind with a built-in kind's name.
var wellKnown = []wellKnownGroup{
	{"argoproj.io", "Application ApplicationSet AppProject AnalysisTemplate ArgoCD CronWorkflow Rollout Workflow WorkflowTemplate", ""},
	{"bitnami.com", "SealedSecret", ""},
	{"cert-manager.io", "Certificate Issuer", "ClusterIssuer"},
	{"external-secrets.io", "ExternalSecret PushSecret SecretStore", "ClusterExternalSecret ClusterSecretStore"},
	{"gateway.networking.k8s.io", "Gateway GRPCRoute HTTPRoute", "GatewayClass"},
	{"keda.sh", "ScaledJob ScaledObject", ""},
	{"kyverno.io", "Policy", "ClusterPolicy"},
	{"monitoring.coreos.com", "Alertmanager PodMonitor Prometheus PrometheusRule ServiceMonitor", ""},
	{"networking.istio.io", "DestinationRule EnvoyFilter Gateway VirtualService", ""},
	{"route.openshift.io", "Route", ""},
}

// knownKinds maps the built-in and the well-known kinds, in lower case, to what they may be.
var knownKinds, clusterScopedCustom = func() (map[string][]schema.GroupKind, map[schema.GroupKind]bool) {
	known, clusterScoped := map[string][]schema.GroupKind{}, map[schema.GroupKind]bool{}
	for _, name := range kube.KindNames() {
		group, _ := kube.GroupOf(name)
		known[strings.ToLower(name)] = []schema.GroupKind{{Group: group, Kind: name}}
	}
	for _, row := range wellKnown {
		for _, name := range strings.Fields(row.namespaced + " " + row.clusterScoped) {
			kind := schema.GroupKind{Group: row.group, Kind: name}
			known[strings.ToLower(name)] = append(known[strings.ToLower(name)], kind)
			clusterScoped[kind] = slices.Contains(strings.Fields(row.clusterScoped), name)
		}
	}
	return known, clusterScoped
}()

func isWellKnownGroup(group string) bool {
	return slices.ContainsFunc(wellKnown, func(row wellKnownGroup) bool { return row.group == group })
}

// unshared are the built-in kinds whose names no custom resource takes.
var unshared = []string{"APIService", "CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}

func isClusterScoped(kind schema.GroupKind) bool {
	if group, builtin := kube.GroupOf(kind.Kind); builtin && kind.Group == "*" {
		kind.Group = group
		return kube.IsClusterScoped(kind) && (slices.Contains(unshared, kind.Kind) || strings.HasPrefix(kind.Kind, "Cluster"))
	}
	return kube.IsClusterScoped(kind) || clusterScopedCustom[kind]
}
