package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

func (d Drift) cause() compare.Cause {
	o := d.object
	// Under server-side apply, owning the field is all that speaks for a change in Git, and Argo CD owns a list whole.
	isNewInGit := d.Pending && !o.appliedServerSide
	switch {
	case !isEqual(d.valueIn(o.renders[0]), d.valueIn(o.renders[1])):
		return compare.Random
	case d.unknownField() != nil, d.isServersDoing() && d.Live == nil:
		return compare.Dropped
	case d.isServersDoing() && (d.inGit() == nil || kube.IsZero(d.inGit())):
		return compare.Default
	case d.isServersDoing():
		return compare.Respelt
	case isNewInGit, d.WithheldBy != nil:
		return compare.Pending
	case isPerson(d.Manager):
		return compare.Manual
	case !d.Pending && d.isReordered(), meansTheSame(d.Desired, d.Live):
		return compare.Respelt
	case d.looksDropped():
		return compare.Dropped
	case d.looksDefaulted():
		return compare.Default
	case d.Pending, o.appliedServerSide && d.Live == nil:
		return compare.Pending
	}
	return compare.Controller
}

// isServersDoing reports whether a sync would leave the live value as it is, and Argo CD would still show the change.
func (d Drift) isServersDoing() bool {
	return d.object.lasting[d.Field] && d.hasNoOtherManager() && isEqual(d.valueIn(d.object.synced), d.valueIn(d.Pair.Live))
}

func (d Drift) hasNoOtherManager() bool { return d.Manager == "" || d.SetBySync() }

// looksDropped is for a zero value that the server is not known to drop. A controller that reads a custom resource into
// its Go types, and writes it back, drops one too.
func (d Drift) looksDropped() bool {
	o := d.object
	return d.Live == nil && kube.IsZero(d.inGit()) && (!o.hasSchema || !o.appliedServerSide && !kube.IsBuiltin(o.GroupKind))
}

// looksDefaulted is for a field of a list item that only the live object has.
func (d Drift) looksDefaulted() bool {
	o := d.object
	if d.Desired != nil || !d.isInList() || d.isListItem() {
		return false
	}
	if o.hasSchema {
		// It shows only because something else in its list differs.
		return !d.Pending && isEqual(d.valueIn(o.synced), d.Live)
	}
	return d.hasNoOtherManager()
}

// peoplesTools are the field managers, beside kubectl's, of programs in which a person edits an object.
var peoplesTools = []string{"oc", "k9s", "argocd-server", "dashboard", "headlamp", "Mozilla", "node-fetch"}

func isPerson(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") && manager != "kubectl-client-side-apply" || slices.Contains(peoplesTools, manager)
}

// wasEditedByHand is all that can be known of a removal, for which the cluster records no manager.
func (d Drift) wasEditedByHand() bool {
	return slices.ContainsFunc(d.Pair.Live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return isPerson(e.Manager) })
}

// meansTheSame reports whether two values are one word, instant, piece of JSON, duration or quantity.
func meansTheSame(a, b any) bool {
	textA, textB := strings.TrimSpace(fmt.Sprint(a)), strings.TrimSpace(fmt.Sprint(b))
	if a == nil || b == nil || strings.EqualFold(textA, textB) {
		return a != nil && b != nil
	}
	instantA, errA := time.Parse(time.RFC3339, textA)
	if instantB, errB := time.Parse(time.RFC3339, textB); errA == nil && errB == nil {
		return instantA.Equal(instantB)
	}
	var fieldsA, fieldsB map[string]any
	if json.Unmarshal([]byte(textA), &fieldsA) == nil && json.Unmarshal([]byte(textB), &fieldsB) == nil {
		return isEqual(fieldsA, fieldsB)
	}
	durationA, errA := time.ParseDuration(textA)
	if durationB, errB := time.ParseDuration(textB); errA == nil && errB == nil {
		return durationA == durationB
	}
	quantityA, errA := resource.ParseQuantity(textA)
	quantityB, errB := resource.ParseQuantity(textB)
	// 1.10 and 1.1 may be two versions.
	return errA == nil && errB == nil && strings.ContainsAny(textA+textB, "numkKMGTPE") && quantityA.Equal(quantityB)
}

// An unknownField is one in Git that the kind's schema lacks.
type unknownField struct{ name, nearest string }

func (f *unknownField) describe(kind string) string {
	text := fmt.Sprintf("the schema of %s has no field %s here, so the setting has no effect", kind, f.name)
	if f.nearest != "" {
		return text + ": did you mean " + f.nearest + "?"
	}
	return text + ": check its spelling and its indentation, and that the schema is not older than the cluster's"
}

func (d Drift) unknownField() *unknownField {
	if d.Live != nil {
		return nil
	}
	taken, reached := d.object.schema.Walk(d.Steps)
	if taken == len(d.Steps) || len(reached) != 1 || reached[0].Shape() != kube.Object || d.Steps[taken].Kind != fieldpath.Key {
		return nil
	}
	field := &unknownField{name: d.Steps[taken].Key}
	// A cluster whose schema is newer holds the field, or what it is in.
	if _, value := d.object.fields.Find(d.Steps[:taken+1], d.Pair.Live.Object); value != nil {
		return nil
	}
	field.nearest, _ = pattern.Nearest(field.name, reached[0].FieldNames())
	return field
}

// mayBeMisspelt is for a field of a kind without a schema, which Git sets and the live object lacks.
func (d Drift) mayBeMisspelt() bool {
	return !d.object.hasSchema && d.Cause == compare.Controller && d.Live == nil && !d.isListItem() && !d.Steps.HasPrefix("metadata")
}

// mayBeRandom is for a field of the sort that charts make up, where there is no second render to tell by.
func (d Drift) mayBeRandom() bool {
	if d.Desired == nil || d.object.renders[0] != nil {
		return false
	}
	key := d.Steps.Last().Key
	restartsPods := d.Steps[:len(d.Steps)-1].HasSuffix("annotations") && (strings.Contains(key, "checksum") || key == "rollme")
	return restartsPods || d.Live != nil && (d.isSecretData() || d.Steps.HasSuffix("caBundle"))
}

func (d Drift) isSecretData() bool {
	return d.Pair.GroupKind == fieldpath.Secret && d.Steps.HasPrefix("data")
}
