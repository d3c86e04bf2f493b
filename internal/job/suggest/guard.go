package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// guardedKeys are, in any kind and at any depth, the fields that decide what runs and with which rights. Each
// also stands for the keys that end in it, as custom resources' sidecarImage and podSecurityContext do.
var guardedKeys = []struct {
	what string
	keys []string
}{
	{"an image", []string{"image", "images", "imagename", "imagetag"}},
	{"a command", []string{"command", "args"}},
	{"a security context", []string{"securitycontext", "privileged", "hostnetwork", "hostpid", "hostipc", "hostusers", "hostpath"}},
	{"a service account", []string{"serviceaccount", "serviceaccountname", "serviceaccounttoken"}},
}

// securityKeys start the labels and annotations that stand in for a security context.
var securityKeys = []string{
	"pod-security.kubernetes.io/", "container.apparmor.security.beta.kubernetes.io/", "seccomp.security.alpha.kubernetes.io/",
}

// guarded returns what the first of some keys that must stay visible holds, or "".
func guarded(keys []string) string {
	for _, key := range keys {
		if slices.ContainsFunc(securityKeys, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return "a security context"
		}
		for _, group := range guardedKeys {
			if slices.ContainsFunc(group.keys, func(end string) bool { return strings.HasSuffix(strings.ToLower(key), end) }) {
				return group.what
			}
		}
	}
	return ""
}

// tampering returns what a change touches that nothing suggested may hide, or "".
func (d drift) tampering() string {
	if d.pair.Group == rbacv1.GroupName {
		isAggregated := d.pair.Kind == "ClusterRole" && d.pair.Desired.Object["aggregationRule"] != nil
		switch {
		case d.Steps.HasPrefix("rules") && !isAggregated, d.Steps.HasPrefix("aggregationRule"):
			return "a role's rules"
		case d.Steps.HasPrefix("subjects"), d.Steps.HasPrefix("roleRef"):
			return "a binding's subjects or role"
		}
	}
	var keys []string
	for _, step := range d.Steps {
		keys = append(keys, step.Key)
	}
	return guarded(kube.AppendKeys(keys, []any{d.Desired, d.Live}))
}

func (d drift) isTampering() bool { return d.tampering() != "" }

// whyVisible says why a change gets no rule of its own, or returns "". A preset, which is written for one known
// cause, may still cover it unless it is tampering.
func (d drift) whyVisible() string {
	switch what := cmp.Or(d.tampering(), d.coveredBy(d.rulePath())); {
	case what != "":
		return "a change to " + what + " may be tampering or a pending release"
	case d.Reordered:
		return "only the order differs: write the items in the live order in Git"
	case d.Pending && !d.mayBeRandom():
		return "Git has changed since the last sync: sync it"
	case d.Steps.Is("apiVersion"):
		return "the live object was read in another API version"
	case d.isArgoCDs():
		return "Argo CD needs this key to track the object"
	case d.isAccessControl():
		return "it controls access, so a change may be tampering"
	}
	return ""
}

// coveredBy returns what else that is guarded a rule for a path would cover, though it has not changed yet.
func (d drift) coveredBy(path fieldpath.Path) string {
	var keys []string
	for _, content := range []map[string]any{d.pair.Desired.Object, d.pair.Live.Object} {
		for _, value := range path.Find(content) {
			keys = kube.AppendKeys(keys, value)
		}
	}
	return guarded(keys)
}

// mayBeRandom reports whether the field is of the sort that charts make up anew with each render.
func (d drift) mayBeRandom() bool {
	if d.Desired == nil {
		return false
	}
	isChecksum := d.Steps[:len(d.Steps)-1].HasSuffix("annotations") && strings.Contains(d.Steps.Last().Key, "checksum")
	return isChecksum || d.Live != nil && (d.isSecretData() || d.Steps.HasSuffix("caBundle"))
}

func (d drift) isSecretData() bool {
	return d.pair.GroupKind == fieldpath.Secret && d.Steps.HasPrefix("data")
}

func (d drift) isArgoCDs() bool {
	key := d.Steps.Last().Key
	return d.Steps.HasPrefix("metadata") &&
		(key == corev1.LastAppliedConfigAnnotation || key == common.LabelKeyAppInstance || strings.HasPrefix(key, "argocd.argoproj.io/"))
}

func (d drift) isAccessControl() bool {
	switch {
	case d.pair.Group == "admissionregistration.k8s.io", d.pair.Kind == "NetworkPolicy":
		return !d.Steps.HasPrefix("metadata") && !d.Steps.HasSuffix("caBundle")
	case d.pair.Kind == "ServiceAccount":
		return d.Steps.HasPrefix("secrets") || d.Steps.HasPrefix("imagePullSecrets")
	}
	return false
}
