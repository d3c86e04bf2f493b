package lint

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A danger is an ignore that is often recommended, and hides far more than drift.
type danger struct {
	// kinds are those that it harms: any if empty, and only an entry for all kinds if "*".
	kinds []string
	// paths must be named whole. A final [*] also stands for the list or the map itself.
	paths []string
	// wholesale limits it to entries that pick no objects by name or by a condition.
	wholesale bool
	message   string
}

var webhooks = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}

var dangers = []danger{
	{[]string{"ClusterRole"}, []string{"rules[*]"}, true, "on every ClusterRole it hides privilege escalation; name the aggregated roles, or use the preset aggregated-roles"},
	{[]string{"Secret", "ConfigMap", "*"}, []string{"data[*]", "stringData[*]"}, true, "on every object of a kind it hides tampering and real changes; name the objects or the keys"},
	{[]string{"*"}, []string{"metadata"}, true, "on all kinds it hides every changed label and annotation; name the keys"},
	{[]string{"*"}, []string{"spec.replicas"}, true, "on all kinds it hides scaling to zero, and Git's own changes; name the autoscaled workloads, or use the preset autoscaled-replicas"},
	{webhooks, []string{"webhooks[*]", "webhooks[*].failurePolicy", "webhooks[*].rules[*]", "webhooks[*].namespaceSelector"}, true, "on every webhook it hides admission control being switched off; name the objects"},
	{
		append([]string{"CustomResourceDefinition"}, webhooks...), []string{"webhooks[*].clientConfig.caBundle", "spec.conversion.webhook.clientConfig.caBundle"}, true,
		"on every object of the kind it hides a swapped or outdated CA; name the objects whose CA is injected",
	},
	{nil, []string{"spec[*]"}, false, "it turns drift detection off for the object; name the fields that drift"},
	{[]string{"StatefulSet"}, []string{"spec.volumeClaimTemplates[*]"}, false, "it hides changes of size and storage class; name the defaulted fields, such as apiVersion and kind"},
	{[]string{"HorizontalPodAutoscaler"}, []string{"spec.metrics[*]"}, false, "it hides changed thresholds; put the metrics in the server's order in Git instead"},
	{[]string{"Certificate"}, []string{"spec.duration"}, false, "it hides a changed lifetime; write the long form, such as 2160h0m0s, in Git instead"},
	{[]string{"ServiceAccount"}, []string{"imagePullSecrets[*]", "secrets[*]"}, false, "it hides added credentials; choose the generated items by name"},
	{[]string{"Application"}, []string{"spec.syncPolicy"}, false, "later changes to the policy never arrive; name the one field, such as automated"},
}

var dangerPaths = func() map[string]fieldpath.Path {
	parsed := map[string]fieldpath.Path{}
	for _, d := range dangers {
		for _, text := range d.paths {
			path, err := fieldpath.Parse(text, schema.GroupKind{})
			if err != nil {
				panic(err)
			}
			parsed[text] = path
		}
	}
	return parsed
}()

// judgeBreadth finds a dangerous ignore. Wholesale says that nothing but kinds and a namespace selects the objects.
func judgeBreadth(path fieldpath.Path, set kube.KindSet, wholesale bool) *fault {
	for _, d := range dangers {
		if (wholesale || !d.wholesale) && d.harms(set) && slices.ContainsFunc(d.paths, func(text string) bool { return namesWhole(path, dangerPaths[text]) }) {
			return &fault{check.BroadIgnore, d.message}
		}
	}
	if n := len(path); isContainers(path) || isContainer(path) && path.Last().Kind == fieldpath.Every || path.HasSuffix("image") && isContainer(path[:n-1]) {
		return &fault{check.BroadIgnore, "it hides an image that nobody approved; have the image's updater write to Git, and ignore only the other fields"}
	}
	return nil
}

func (d danger) harms(set kube.KindSet) bool {
	return d.kinds == nil || slices.ContainsFunc(d.kinds, set.Kind.Match)
}

func namesWhole(path, danger fieldpath.Path) bool {
	if len(path) == len(danger)-1 && danger.Last().Kind == fieldpath.Every {
		danger = danger[:len(path)]
	}
	if len(path) != len(danger) {
		return false
	}
	for i, step := range danger {
		switch last := i == len(danger)-1; {
		case step.Kind == fieldpath.Key && !path[i:].HasPrefix(step.Key),
			step.Kind == fieldpath.Every && last && path[i].Kind != fieldpath.Every,
			step.Kind == fieldpath.Every && !last && path[i].Kind != fieldpath.Every && !path[i].IsIndex():
			return false
		}
	}
	return true
}

func isContainers(path fieldpath.Path) bool {
	return path.HasSuffix("spec", "containers") || path.HasSuffix("spec", "initContainers")
}

func isContainer(path fieldpath.Path) bool {
	return len(path) > 0 && path.Last().OnLists() && isContainers(path[:len(path)-1])
}

// judgeWholeContainer finds jq that chooses a container, and forgets to go on to its field.
func judgeWholeContainer(path fieldpath.Path) *fault {
	if !isContainer(path) {
		return nil
	}
	return &fault{check.BroadIgnore, "it ends on a container, and so hides all of it, the image included; go on to the field, as in | .resources"}
}

func judgeManager(name string) *fault {
	switch name {
	case "argocd-controller", "argocd-application-controller":
		return &fault{check.BroadIgnore, "it owns the fields that Argo CD applied, so Git's changes can vanish from the diff; remove it"}
	case "rollouts-controller":
		return &fault{check.BroadIgnore, "it owns whole lists of routes, so real changes to them are hidden; name the weights, or use the preset argo-rollouts-istio"}
	}
	return nil
}

var lastApplied = fieldpath.Of("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")

func judgeLastApplied(path fieldpath.Path) *fault {
	if len(path) == 0 || len(path) > len(lastApplied) || !path.Overlaps(lastApplied) || slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys }) {
		return nil
	}
	return &fault{check.HiddenDeletions, "it covers the last-applied annotation, without which a field deleted in Git shows as Synced; name only the other keys"}
}
