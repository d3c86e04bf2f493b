package diagnose

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
)

// A Field is a path that an entry or a rule ignores.
type Field struct {
	Path  fieldpath.Path
	Kinds kube.KindSet
	// AllObjects says that nothing but the kinds and a namespace selects the objects.
	AllObjects bool
	// Conditional says that a condition in jq may leave the field alone.
	Conditional   bool
	HandWrittenJQ bool
	// SparesLastApplied says that compiling leaves that annotation out, or that server-side apply does not need it.
	SparesLastApplied bool
}

// A danger is an ignore that is often recommended, and hides far more than drift.
type danger struct {
	// kinds are those that it harms: any if empty, and only an entry for all kinds if "*".
	kinds []string
	// paths must be named whole. A final [*] also stands for the list or the map itself.
	paths []fieldpath.Path
	// onAllObjects limits it to entries that pick no objects by name or by a condition.
	onAllObjects  bool
	cause, advice string
}

const webhooks = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"

var dangers = []danger{
	newDanger("ClusterRole", "rules[*]", true,
		"on every ClusterRole it hides privilege escalation", "name the aggregated roles, or use the preset aggregated-roles"),
	newDanger("Secret ConfigMap *", "data[*] stringData[*]", true,
		"on every object of a kind it hides tampering and real changes", "name the objects or the keys"),
	newDanger("*", "metadata", true, "on all kinds it hides every changed label and annotation", "name the keys"),
	newDanger("*", "spec.replicas", true, "on all kinds it hides scaling to zero, and Git's own changes",
		"name the autoscaled workloads, or use the preset autoscaled-replicas"),
	newDanger(webhooks, "webhooks[*] webhooks[*].failurePolicy webhooks[*].rules[*] webhooks[*].namespaceSelector", true,
		"on every webhook it hides admission control being switched off", "name the objects"),
	newDanger(webhooks+" CustomResourceDefinition", "webhooks[*].clientConfig.caBundle spec.conversion.webhook.clientConfig.caBundle", true,
		"on every object of the kind it hides a swapped or outdated CA", "name the objects whose CA is injected"),
	newDanger("", "spec[*]", false, "it turns drift detection off for the object", "name the fields that drift"),
	newDanger("StatefulSet", "spec.volumeClaimTemplates[*]", false,
		"it hides changes of size and storage class", "name the defaulted fields, such as apiVersion and kind"),
	newDanger("HorizontalPodAutoscaler", "spec.metrics[*]", false,
		"it hides changed thresholds", "put the metrics in the server's order in Git instead"),
	newDanger("Certificate", "spec.duration", false,
		"it hides a changed lifetime", "write the long form, such as 2160h0m0s, in Git instead"),
	newDanger("ServiceAccount", "imagePullSecrets[*] secrets[*]", false,
		"it hides added credentials", "choose the generated items by name"),
	newDanger("Application", "spec.syncPolicy", false, "later changes to the policy never arrive", "name the one field, such as automated"),
}

func newDanger(kinds, paths string, onAllObjects bool, cause, advice string) danger {
	d := danger{strings.Fields(kinds), nil, onAllObjects, cause, advice}
	for text := range strings.FieldsSeq(paths) {
		path, err := fieldpath.Parse(text, schema.GroupKind{})
		if err != nil {
			panic(err)
		}
		d.paths = append(d.paths, path)
	}
	return d
}

func (d danger) isIn(f Field) bool {
	return (f.AllObjects || !d.onAllObjects) && (len(d.kinds) == 0 || slices.ContainsFunc(d.kinds, f.Kinds.Kind.Match)) &&
		slices.ContainsFunc(d.paths, func(path fieldpath.Path) bool { return namesWhole(f.Path, path) })
}

// Breadth returns the ways in which ignoring a field hides more than drift.
func Breadth(f Field) []*Problem {
	var found []*Problem
	path := f.Path
	if f.HandWrittenJQ && isContainer(path) {
		found = broad("it ends on a container, and so hides all of it, the image included", "go on to the field, as in | .resources")
	}
	isWhole := len(path) == 0 || len(path) == 1 && path[0].IsWildcard() && path[0].Pattern.IsAny()
	if isWhole && f.AllObjects && !f.Conditional && !f.HandWrittenJQ {
		return broad("it turns drift detection off for every object that it targets", "name the objects, or the fields that drift")
	}
	if f.Conditional || len(path) == 0 {
		return found
	}
	if i := slices.IndexFunc(dangers, func(d danger) bool { return d.isIn(f) }); i >= 0 {
		found = append(found, broad(dangers[i].cause, dangers[i].advice)...)
	} else if coversImage(f) {
		const advice = "have the image's updater write to Git, and ignore only the other fields"
		found = append(found, broad("it hides an image that nobody approved", advice)...)
	}
	computed := slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys })
	if !f.SparesLastApplied && !computed && len(path) <= len(LastApplied) && path.Overlaps(LastApplied) {
		const cause = "it covers the last-applied annotation, without which a field deleted in Git shows as Synced"
		found = append(found, Problemf(check.HiddenDeletions, cause).Advise("name only the other keys"))
	}
	return found
}

// LastApplied is the annotation by which client-side apply knows that Git has deleted a field.
var LastApplied = fieldpath.Of("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")

func broad(cause, advice string) []*Problem {
	return []*Problem{{Check: check.BroadIgnore, Cause: cause, Advice: advice}}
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

func coversImage(f Field) bool {
	path := f.Path
	return path.HasSuffix("image") && isContainer(path[:len(path)-1]) || isContainers(path) || isPod(path) && hasPods(f.Kinds) ||
		isContainer(path) && takesFirstItem(path.Last()) && !f.HandWrittenJQ
}

// isPod reports whether a path leads to a pod template, or to its spec.
func isPod(path fieldpath.Path) bool {
	return path.Is("spec", "template", "spec") || path.Is("spec", "jobTemplate") || path.Is("spec", "template") ||
		path.HasSuffix("jobTemplate", "spec", "template") || path.HasSuffix("jobTemplate", "spec", "template", "spec")
}

// hasPods keeps apart the custom kinds whose template is for something else, such as a SealedSecret's.
func hasPods(kinds kube.KindSet) bool {
	return slices.ContainsFunc(strings.Fields("CronJob DaemonSet Deployment Job ReplicaSet Rollout StatefulSet"), kinds.Kind.Match)
}

// takesFirstItem leaves out the later containers, which may be injected ones.
func takesFirstItem(step fieldpath.Step) bool {
	return step.Kind == fieldpath.Every || step.IsIndex() && step.Index == 0
}

func isContainer(path fieldpath.Path) bool {
	return len(path) > 0 && path.Last().OnLists() && isContainers(path[:len(path)-1])
}

// Manager is Breadth for the fields of a manager.
func Manager(name string) []*Problem {
	switch {
	case hazard.IsArgoManager(name):
		return broad("it owns the fields that Argo CD applied, so Git's changes can vanish from the diff", "remove it")
	case name == "rollouts-controller":
		return broad("it owns whole lists of routes, so real changes to them are hidden",
			"name the weights, or use the preset argo-rollouts-istio")
	}
	return nil
}
