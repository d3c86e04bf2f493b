package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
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
	{"a check of certificates", []string{"skipverify", "skiptlsverify"}},
	{"an Application's source", []string{"repourl", "targetrevision"}},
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
		// A key such as image.tag is a path of its own.
		for part := range strings.SplitSeq(strings.ToLower(key), ".") {
			for _, group := range guardedKeys {
				if slices.ContainsFunc(group.keys, func(end string) bool { return strings.HasSuffix(part, end) }) {
					return group.what
				}
			}
		}
	}
	return ""
}

// tampering returns what a change touches that nothing suggested may hide, or "".
func (d Drift) tampering() string {
	if d.Pair.Group == rbacv1.GroupName {
		isAggregated := d.Pair.Kind == "ClusterRole" && d.Pair.Desired.Object["aggregationRule"] != nil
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
	return guarded(slices.Concat(kube.AppendKeys(keys, []any{d.Desired, d.Live}), d.keysInValues()))
}

// keyInText finds the keys of YAML, of JSON and of KEY=VALUE.
var keyInText = regexp.MustCompile(`([\w.-]+)["']? *[:=]`)

// keysInValues returns the keys that are written as values: the name of a parameter or a variable, and those in a text.
func (d Drift) keysInValues() (keys []string) {
	for _, version := range []*unstructured.Unstructured{d.Pair.Desired, d.Pair.Live} {
		item := d.Steps
		if item.HasSuffix("value") {
			item = item[:len(item)-1]
		}
		_, value := d.object.fields.Find(item, version.Object)
		if fields, _ := value.(map[string]any); fields["value"] != nil {
			name, _ := cmp.Or(fields["name"], fields["key"]).(string)
			keys = append(keys, strings.Split(name, "_")...)
		}
		if text, ok := value.(string); ok && !item.HasPrefix("metadata") && !d.isSecretData() {
			for _, found := range keyInText.FindAllStringSubmatch(text, -1) {
				keys = append(keys, found[1])
			}
		}
	}
	return keys
}

// mustShow says why not even a preset may hide a change, or returns "".
func (d Drift) mustShow() string {
	switch field := d.unknownField(); {
	case field != nil:
		return field.describe(d.Pair.Kind)
	case d.isSchemaDefault():
	case d.tampering() != "":
		return mayBeTampering(d.tampering())
	case d.Cause == compare.Manual && d.Manager != "kubectl-rollout":
		return madeByHand
	case d.Cause == compare.Pending && d.object.renders[0] != nil:
		return d.changedInGit()
	}
	return ""
}

const madeByHand = "this was changed by hand: write the value in Git, or sync to undo it"

func (d Drift) changedInGit() string {
	if d.WithheldBy != nil {
		return "Git has changed, but under RespectIgnoreDifferences=true an entry keeps every sync from applying that: " +
			"sync once without the option"
	}
	return "Git has changed since the last sync: sync it"
}

func mayBeTampering(what string) string {
	return "a change to " + what + " may be tampering or a pending release"
}

// isSchemaDefault reports whether Git leaves the field out, and the schema gives it the live value. A rule for that
// one value hides no other.
func (d Drift) isSchemaDefault() bool {
	return d.Cause == compare.Default && d.inGit() == nil && d.isServersDoing()
}

// whyVisible says why a change gets no rule of its own, or returns "". A preset, which is written for one known
// cause, may still hide it unless it must show.
func (d Drift) whyVisible() string {
	if why := d.mustShow(); why != "" || d.isSchemaDefault() {
		return why
	}
	if why := d.tooManyItems(); why != "" {
		return why
	}
	path := d.rulePath()
	switch what := d.coveredBy(path); {
	case what != "":
		return mayBeTampering(what)
	case d.Cause == compare.Manual:
		return madeByHand
	case d.Cause == compare.Pending && !d.mayBeRandom():
		return d.changedInGit()
	case d.isReordered():
		return "only the order differs: write the items in the live order in Git"
	case d.Cause == compare.Respelt:
		return "the two values mean the same: write the live one in Git"
	case d.Cause == compare.Dropped && d.Steps.HasPrefix("spec") && d.inGit() != nil && !kube.IsZero(d.inGit()):
		return "the API server does not keep this setting, so it may be misspelt"
	case d.mayBeMisspelt():
		return "the cluster lacks this field, which may be misspelt: give its CustomResourceDefinition with --crds to check that"
	case d.isApplicationSource():
		return mayBeTampering("an Application's source")
	case d.Cause == compare.Controller && d.Live == nil && d.wasEditedByHand():
		return "the object has been edited by hand, which may have removed this: sync to undo it, or drop it from Git"
	case d.isListItem() && len(path) < len(d.Steps) && !d.isEmptyInGit(path):
		return "no rule can name this one item, and a rule for the list would hide Git's items too: write the item in Git"
	case d.Steps.Is("apiVersion"):
		return "the live object was read in another API version"
	case d.isArgoCDs():
		return "Argo CD needs this key to track the object"
	case d.isAccessControl():
		return "it controls access, so a change may be tampering"
	}
	kinds := kube.KindSet{Group: pattern.Literal(d.Pair.Group), Kind: pattern.Literal(d.Pair.Kind)}
	for _, problem := range diagnose.Breadth(diagnose.Field{Path: path, Kinds: kinds, SparesLastApplied: true}) {
		return "a rule would be too broad, since " + problem.Cause
	}
	return ""
}

// coveredBy returns what else that is guarded a rule for a path would cover, though it has not changed yet.
func (d Drift) coveredBy(path fieldpath.Path) string {
	if what, ok := d.object.covered[path.String()]; ok {
		return what
	}
	var keys []string
	for _, content := range []map[string]any{d.Pair.Desired.Object, d.Pair.Live.Object} {
		for _, value := range path.Find(content) {
			keys = kube.AppendKeys(keys, value)
		}
	}
	d.object.covered[path.String()] = guarded(keys)
	return d.object.covered[path.String()]
}

func (d Drift) isApplicationSource() bool {
	isSource := func(step fieldpath.Step) bool { return step.Key == "source" || step.Key == "sources" }
	return argoapp.SpecPath(d.Pair.Desired) != nil && slices.ContainsFunc(d.Steps, isSource)
}

func (d Drift) isEmptyInGit(path fieldpath.Path) bool {
	for _, value := range path.Find(d.Pair.Desired.Object) {
		if value != nil && !kube.IsZero(value) {
			return false
		}
	}
	return true
}

func (d Drift) isArgoCDs() bool {
	key := d.Steps.Last().Key
	return d.Steps.HasPrefix("metadata") &&
		(key == corev1.LastAppliedConfigAnnotation || key == common.LabelKeyAppInstance || strings.HasPrefix(key, "argocd.argoproj.io/"))
}

func (d Drift) isAccessControl() bool {
	switch {
	case d.Pair.Group == "admissionregistration.k8s.io", d.Pair.Kind == "NetworkPolicy":
		return !d.Steps.HasPrefix("metadata") && !d.Steps.HasSuffix("caBundle")
	case d.Pair.Kind == "ServiceAccount":
		return d.Steps.HasPrefix("secrets") || d.Steps.HasPrefix("imagePullSecrets")
	}
	return false
}
