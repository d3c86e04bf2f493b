package hazard

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// contents are the fields that hold all that an object is for, or all of a workload's images.
var contents = []fieldpath.Path{
	fieldpath.Of("spec"), fieldpath.Of("data"), fieldpath.Of("stringData"), fieldpath.Of("rules"), fieldpath.Of("webhooks"),
	fieldpath.Of("subjects"), match.CustomContainers, fieldpath.Of("spec", "containers"),
	fieldpath.Of("spec", "jobTemplate").Append(match.CustomContainers...),
}

// FrozenContent returns the field in which a path covers an object's whole content, so that under Respect no change in
// Git would reach the object again. If objects are known, the field counts only where Git holds something in it.
func FrozenContent(path fieldpath.Path, set kube.KindSet, known []*match.Object) (fieldpath.Path, bool) {
	for len(path) > 1 && path.Last().Kind == fieldpath.Every {
		path = path[:len(path)-1]
	}
	if len(path) == 0 || slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Kind == fieldpath.Keys }) {
		return nil, false
	}
	kind, _ := set.Only()
	for _, content := range contents {
		isFilled := func(object *match.Object) bool {
			return slices.ContainsFunc(match.WithSecretTwin(content, object.GroupKind), func(field fieldpath.Path) bool {
				return field.Append(fieldpath.Step{Kind: fieldpath.Every}).Exists(object.Content)
			})
		}
		taken, _ := kube.SchemaOf(kind).Walk(content)
		covers := len(path) <= len(content) && path.Overlaps(content) && taken == len(content)
		if covers && (len(known) == 0 || slices.ContainsFunc(known, isFilled)) {
			return content, true
		}
	}
	return nil, false
}

// IsArgoManager reports whether a field manager is Argo CD itself. It owns all that Git has set, so trusting it freezes an object too.
func IsArgoManager(name string) bool {
	return name == "argocd-controller" || name == "argocd-application-controller"
}

// ArgoManagerLoss says what trusting such a manager does, as [Hazard.Loss] does for a path.
const ArgoManagerLoss = "trusts Argo CD's own field manager, so " + aSync + " never changes a value that Git has set before"
