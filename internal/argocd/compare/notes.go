package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// The notes on a report. Each has one verb, for the objects that it is about.
const (
	noteExcluded = "%s: left out, since Argo CD's settings exclude the kind (resource.exclusions or resource.inclusions)"
	noteApplied  = "%s: managedFields show server-side apply, but the verdict assumes client-side apply, and so misses what Git " +
		"has deleted; add --strategy structured-merge, or --strategy server-side under ServerSideDiff=true"
	noteHiddenUnknown = "%s: it cannot be compared without its entries, so the changes that they hide are not listed"
	noteUnmanaged     = "%s: no managedFields, so the verdict misses what Git has deleted; add --show-managed-fields to kubectl get"
	noteNoSchema      = "%s: the verdict lacks the schema, so it knows no defaults, and only the list keys that managedFields show; " +
		"name the CustomResourceDefinition with --crds"
	noteUnreadMarks = "%s: the annotation " + rules.Mark + " has no effect, because nothing has turned it into an entry; " +
		"run the driftrules controller with marks: true, or give the Application its entries with compile --write"
)

// notes gathers objects by what there is to say of them, so that each thing is said once.
type notes struct {
	formats []string
	objects map[string][]kube.Key
}

func (n *notes) add(format string, object kube.Key) {
	if n.objects == nil {
		n.objects = map[string][]kube.Key{}
	}
	if n.objects[format] == nil {
		n.formats = append(n.formats, format)
	}
	n.objects[format] = append(n.objects[format], object)
}

// texts names the first object of each kind.
func (n *notes) texts() (texts []string) {
	for _, format := range n.formats {
		objects := check.Distinct(n.objects[format])
		const maxNamed = 5
		var named []string
		seen := map[string]bool{}
		for _, object := range objects {
			if !seen[object.Kind] && len(named) < maxNamed {
				named = append(named, object.String())
			}
			seen[object.Kind] = true
		}
		subject := strings.Join(named, ", ")
		if others := len(objects) - len(named); others > 0 {
			subject += fmt.Sprintf(" and %d more", others)
		}
		texts = append(texts, fmt.Sprintf(format, subject))
	}
	return texts
}

// noteEndless is for an ignore whose jq expression Argo CD gives up on.
func noteEndless(i *ignore) string {
	source := i.source
	if len(i.rules) > 0 {
		source = idOf(i.rules[0]).name
	}
	return "%s: the jq expression of " + strings.ReplaceAll(source, "%", "%%") + " does not end, so Argo CD gives it up " +
		"after a second and it hides nothing; give its loop an end, as in recurse(.a; . != null)"
}

// IsServerSideSync reports whether an entry of managedFields is that of a sync with server-side apply.
func IsServerSideSync(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == common.ArgoCDSSAManager && entry.Operation == metav1.ManagedFieldsOperationApply
}

// noteMarks says where the sidecar or a person has left marks that nothing reads. Few users can read the sidecar's own warning.
func (j *judge) noteMarks(p Pair) {
	selects := func(entry stored.Entry) bool { return stored.ScopeOf(entry).Has(p.Key) }
	if p.Desired.GetAnnotations()[rules.Mark] != "" && !slices.ContainsFunc(j.app.Entries, selects) {
		j.notes.add(noteUnreadMarks, p.Key)
	}
}

// noteOwnership says where a live object's managedFields do not go with the strategy.
func (j *judge) noteOwnership(p Pair, strategy argoapp.Strategy) {
	switch {
	case strategy == argoapp.ClientSide && j.app.AssumesClientSide && slices.ContainsFunc(p.Live.GetManagedFields(), IsServerSideSync):
		j.notes.add(noteApplied, p.Key)
	case strategy != argoapp.ClientSide && len(p.Live.GetManagedFields()) == 0:
		j.notes.add(noteUnmanaged, p.Key)
	}
}
