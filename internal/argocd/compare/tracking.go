package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// chartLabel is the tracking label that Argo CD's Helm chart configures.
const chartLabel = "argocd.argoproj.io/instance"

// forgetAppliedStatus takes the status out of last-applied. Argo CD 3 ignores every status, so a sync under Respect
// applies the live one, which would then look like something that Git has deleted.
func forgetAppliedStatus(live *unstructured.Unstructured) {
	applied := kube.LastApplied(live)
	if applied == nil || applied.Object["status"] == nil {
		return
	}
	delete(applied.Object, "status")
	if text, err := applied.MarshalJSON(); err == nil {
		setMetadataKey(live, "annotations", corev1.LastAppliedConfigAnnotation, string(text))
	}
}

// withTracking returns a desired object as the repo-server would stamp it, going by the live one. The stamp of
// the last sync comes first, so that one which was changed in the cluster shows as drift.
func withTracking(desired, live *unstructured.Unstructured) *unstructured.Unstructured {
	stamped, applied := desired.DeepCopy(), cmp.Or(kube.LastApplied(live), live)
	stampOf := func(field, key string) string {
		return cmp.Or(kube.Texts(applied, "metadata", field)[key], kube.Texts(live, "metadata", field)[key])
	}
	stamp := func(field, key string) {
		if value := stampOf(field, key); value != "" {
			setMetadataKey(stamped, field, key, value)
		}
	}
	stamp("annotations", common.AnnotationKeyAppInstance)
	stamp("annotations", common.AnnotationInstallationID)
	stamp("labels", chartLabel)

	// Beside another stamp this label is the app's own, unless it repeats the Application's name.
	app, _, _ := strings.Cut(stampOf("annotations", common.AnnotationKeyAppInstance), ":")
	label := stampOf("labels", common.LabelKeyAppInstance)
	if (app == "" || app == label) && stampOf("labels", chartLabel) == "" && desired.GetKind() != "CustomResourceDefinition" {
		stamp("labels", common.LabelKeyAppInstance)
	}
	return stamped
}

// copyMarks gives a desired object without a mark of its own the marks of the last sync, which the sidecar has
// made from the rules file.
func copyMarks(desired, live *unstructured.Unstructured) {
	own := kube.Texts(desired, "metadata", "annotations")
	synced := kube.Texts(cmp.Or(kube.LastApplied(live), live), "metadata", "annotations")
	if own[rules.Mark] != "" || synced[rules.Mark] == "" {
		return
	}
	for _, key := range []string{rules.Mark, rules.ArgoMark} {
		if synced[key] != "" {
			setMetadataKey(desired, "annotations", key, synced[key])
		}
	}
}

// setMetadataKey leaves malformed metadata as it is, for Argo CD's code to judge.
func setMetadataKey(object *unstructured.Unstructured, field, key, value string) {
	_ = kube.SetAt(object.Object, value, "metadata", field, key)
}

// ownerOf says how a live object is tracked and by which Application, or returns "" if it is not.
func ownerOf(live *unstructured.Unstructured) string {
	key, labels := kube.KeyOf(live), kube.Texts(live, "metadata", "labels")
	if id, ok := kube.Texts(live, "metadata", "annotations")[common.AnnotationKeyAppInstance]; ok {
		// An id that a controller copied from another object does not count.
		app, rest, _ := strings.Cut(id, ":")
		if strings.HasPrefix(rest, key.Group+"/"+key.Kind+":") && strings.HasSuffix(rest, "/"+key.Name) {
			return common.AnnotationKeyAppInstance + "=" + app
		}
		return ""
	}
	for _, label := range []string{chartLabel, common.LabelKeyAppInstance} {
		if labels[label] != "" {
			return label + "=" + labels[label]
		}
	}
	return ""
}

// ownersOf returns what ownerOf gives for the objects that carry an Application's tracking annotation. A label of the
// same name says too little, since charts set it too.
func ownersOf(app *argoapp.App) map[string]bool {
	if app.Name == "" {
		return map[string]bool{}
	}
	const prefix = common.AnnotationKeyAppInstance + "="
	return map[string]bool{prefix + app.Name: true, prefix + app.Namespace + "_" + app.Name: true}
}

// ApplicationAmong returns the Application of some desired objects, if the live ones include it. It is the one that their
// stamps name or, without any stamp, the only one that is not desired itself.
func ApplicationAmong(live, desired []*unstructured.Unstructured) *argoapp.App {
	isDesired, stamps := map[[2]string]bool{}, map[string]bool{}
	for _, object := range desired {
		isDesired[[2]string{object.GetKind(), object.GetName()}] = true
	}
	var others []*argoapp.App
	for _, object := range live {
		if isDesired[[2]string{object.GetKind(), object.GetName()}] {
			if _, name, isStamped := strings.Cut(ownerOf(object), "="); isStamped {
				stamps[name] = true
			}
		} else if app, ok := argoapp.Read(object); ok && app.Template == nil {
			others = append(others, app)
		}
	}
	others = slices.DeleteFunc(others, func(app *argoapp.App) bool {
		return len(stamps) > 0 && !stamps[app.Name] && !stamps[app.Namespace+"_"+app.Name]
	})
	if len(others) != 1 {
		return nil
	}
	return others[0]
}
