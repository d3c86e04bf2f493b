package audit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A sensitive field decides what runs, or what it may do.
type sensitive struct {
	// kinds is empty for any. Both lists are separated by spaces, and a key counts at any depth.
	kinds, keys string
	what        string
	severity    rules.Severity
}

const webhookKinds = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"

// sensitiveFields has the gravest first. A warning is for fields that well-known controllers change too.
var sensitiveFields = []sensitive{
	{"", "image imageName", "an image", rules.Error},
	{"", "command args", "a command", rules.Error},
	{"", "securityContext", "a security context", rules.Error},
	{"", "hostNetwork hostPID hostIPC hostPath hostPort", "a pod's access to its node", rules.Error},
	{"", "serviceAccountName serviceAccount automountServiceAccountToken", "a pod's service account", rules.Error},
	{"Role ClusterRole", "rules aggregationRule", "a role's rules", rules.Error},
	{"RoleBinding ClusterRoleBinding", "subjects roleRef", "who holds a role", rules.Error},
	{"NetworkPolicy CiliumNetworkPolicy CiliumClusterwideNetworkPolicy", "spec", "a network policy", rules.Error},
	{"AuthorizationPolicy PeerAuthentication ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", "spec", "a policy", rules.Error},
	{"Application ApplicationSet", "repoURL destination project", "what an Application deploys, or where", rules.Error},
	{"AppProject", "sourceRepos destinations clusterResourceWhitelist roles", "what a project allows", rules.Error},
	{webhookKinds, "url service", "where an admission webhook sends objects", rules.Error},
	{webhookKinds, "failurePolicy rules namespaceSelector objectSelector", "what an admission webhook checks", rules.Warning},
	{"Service", "type externalIPs externalName loadBalancerSourceRanges", "how a Service is exposed", rules.Warning},
	{"", "env envFrom", "a container's environment", rules.Warning},
}

var podSecurity = sensitive{what: "a namespace's Pod Security level", severity: rules.Error}

// freeForm are the keys under which any word may be a key, and mean something else.
var freeForm = []string{
	"annotations", "labels", "matchLabels", "nodeSelector", "selector", "data", "stringData", "binaryData", "status", "openAPIV3Schema",
}

// sensitiveIn returns the gravest sensitive field that a change is to, in or around.
func sensitiveIn(kind schema.GroupKind, desired *unstructured.Unstructured, change compare.Change) (sensitive, bool) {
	if kind.Kind == "Namespace" && change.Steps.Is("metadata", "labels", "pod-security.kubernetes.io/enforce") {
		return podSecurity, true
	}
	// Kubernetes itself fills in the rules of an aggregated role.
	isAggregated := desired.Object["aggregationRule"] != nil && change.Steps.HasPrefix("rules")
	if isAggregated || change.Reordered || holdsNothing(change) {
		return sensitive{}, false
	}
	keys, open := keysOf(change.Steps)
	if open {
		keys = appendSetKeys(appendSetKeys(keys, change.Desired), change.Live)
	}
	for _, field := range sensitiveFields {
		isKey := func(key string) bool { return slices.Contains(keys, key) }
		if (field.kinds == "" || slices.Contains(strings.Fields(field.kinds), kind.Kind)) &&
			slices.ContainsFunc(strings.Fields(field.keys), isKey) {
			return field, true
		}
	}
	return sensitive{}, false
}

// keysOf returns a path's keys up to a free-form one, and whether it has none.
func keysOf(path fieldpath.Path) (keys []string, open bool) {
	for _, step := range path {
		if slices.Contains(freeForm, step.Key) {
			return keys, false
		}
		keys = append(keys, step.Key)
	}
	return keys, true
}

// appendSetKeys adds the keys in a value that hold something.
func appendSetKeys(keys []string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if !slices.Contains(freeForm, key) && !isEmpty(child) {
				keys = appendSetKeys(append(keys, key), child)
			}
		}
	case []any:
		for _, item := range value {
			keys = appendSetKeys(keys, item)
		}
	}
	return keys
}
