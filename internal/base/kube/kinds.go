// Package kube reads and writes Kubernetes objects, and knows the built-in kinds: their groups, their scope and
// the shape of their fields.
package kube

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// table is fixed rather than read from client-go: a kind added here would stop matching custom resources
// of the same name, and so change what a stored rules file means.
var table = []struct{ group, namespaced, clusterScoped string }{
	{"", "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate " +
		"ReplicationController ResourceQuota Secret Service ServiceAccount", "Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
		"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io", "", "CustomResourceDefinition"},
	{"apiregistration.k8s.io", "", "APIService"},
	{"apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"autoscaling", "HorizontalPodAutoscaler", ""},
	{"batch", "CronJob Job", ""},
	{"certificates.k8s.io", "", "CertificateSigningRequest"},
	{"coordination.k8s.io", "Lease", ""},
	{"discovery.k8s.io", "EndpointSlice", ""},
	{"flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io", "Ingress NetworkPolicy", "IngressClass"},
	{"node.k8s.io", "", "RuntimeClass"},
	{"policy", "PodDisruptionBudget", "PodSecurityPolicy"},
	{"rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"scheduling.k8s.io", "", "PriorityClass"},
	{"storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"},
}

type builtin struct {
	group         string
	clusterScoped bool
}

var builtins, builtinGroups = func() (map[string]builtin, map[string]bool) {
	kinds, groups := map[string]builtin{}, map[string]bool{}
	for _, row := range table {
		groups[row.group] = true
		for kind := range strings.FieldsSeq(row.namespaced) {
			kinds[kind] = builtin{group: row.group}
		}
		for kind := range strings.FieldsSeq(row.clusterScoped) {
			kinds[kind] = builtin{group: row.group, clusterScoped: true}
		}
	}
	return kinds, groups
}()

var kindNames = slices.Sorted(maps.Keys(builtins))

// KindNames lists the built-in kinds in order.
func KindNames() []string { return slices.Clone(kindNames) }

// GroupOf returns the group of a built-in kind.
func GroupOf(kind string) (string, bool) {
	found, ok := builtins[kind]
	return found.group, ok
}

// IsBuiltin reports whether Kubernetes itself defines the kind.
func IsBuiltin(kind schema.GroupKind) bool {
	group, ok := GroupOf(kind.Kind)
	return ok && group == kind.Group || IsMergedStrategically(kind)
}

// IsBuiltinGroup reports whether Kubernetes itself defines the group's kinds.
func IsBuiltinGroup(group string) bool { return builtinGroups[group] }

// IsClusterScoped reports whether a built-in kind has no namespace. Like Argo CD, it takes unknown kinds as namespaced.
func IsClusterScoped(kind schema.GroupKind) bool {
	found := builtins[kind.Kind]
	return found.clusterScoped && found.group == kind.Group
}

// KindSpelling returns the built-in kind that differs from name in letter case at most.
func KindSpelling(name string) (string, bool) {
	i := slices.IndexFunc(kindNames, func(kind string) bool { return strings.EqualFold(kind, name) })
	if i < 0 {
		return "", false
	}
	return kindNames[i], true
}
