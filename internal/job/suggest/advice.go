package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// serverFields are what the API server writes in an object's metadata, and an exported manifest still has.
var serverFields = []string{"uid", "resourceVersion", "generation", "selfLink", "managedFields"}

// cure says what would be better than a rule.
func (d drift) cure() string {
	cure := d.betterCure()
	for _, found := range hazard.Of(d.rulePath(), d.pair.GroupKind, []*match.Object{{Content: d.pair.Desired.Object}}) {
		if found.Severity(true) == rules.Error && d.droppedValue() == nil {
			return cure + "\nUnder onSync: keep this rule is refused (" + found.Check + ")."
		}
	}
	return cure
}

func (d drift) betterCure() string {
	const serverSideDiff = "set ServerSideDiff=true in the Application's argocd.argoproj.io/compare-options."
	const ifMadeUp = "Only for a value that the chart makes up with each render; if Git has really changed it, sync.\n"
	const keepSecret = "Better: create the Secret outside the chart, or drop the key from Git."
	switch {
	case d.Pending && d.isSecretData():
		return ifMadeUp + keepSecret
	case d.Pending:
		return ifMadeUp + "Better: write a fixed value in Git."
	case d.isSecretData():
		return keepSecret
	case d.Steps.HasPrefix("status"), d.Steps.HasPrefix("metadata") && len(d.Steps) > 1 && slices.Contains(serverFields, d.Steps[1].Key):
		return "Better: drop the field from Git, since it is the cluster's to write."
	case d.droppedValue() != nil:
		return "Better: drop the field from Git, since the API server does not keep this value."
	case d.Live == nil:
		return "Better, if its removal was meant: drop the field from Git."
	case d.Manager == "" || d.SetBySync():
		return "Better, if this is a default or a webhook's doing: write the live value in Git, or\n" + serverSideDiff
	case strings.HasPrefix(d.Manager, "kubectl"):
		return "This was changed by hand. Better: write the value in Git, or sync to undo it."
	case d.Desired == nil:
		return "Better: write the value in Git, or\n" + serverSideDiff
	}
	return "Better: drop the field from Git if " + d.Manager + " is to own it, or write the live value in Git."
}

// evidence words a change.
func (d drift) evidence() string {
	shown := d.ForGit(d.pair.GroupKind)
	return shown.Field + ": " + shown.Describe()
}

// evidenceOf words the first of some changes, and counts the others.
func evidenceOf(drifts []drift) string {
	text := drifts[0].evidence()
	if others := len(drifts) - 1; others > 0 {
		text += fmt.Sprintf(" (and %d more)", others)
	}
	return text
}
