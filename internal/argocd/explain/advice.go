package explain

import (
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// serverFields are what the API server writes in an object's metadata, and an exported manifest still has.
var serverFields = []string{"uid", "resourceVersion", "generation", "selfLink", "managedFields"}

// ruleAdvice adds to the advice whether a rule would hold under onSync: keep.
func (d Drift) ruleAdvice() string {
	path := d.rulePath()
	hazards := hazard.Of(path, d.Pair.GroupKind, []*match.Object{{Content: d.Pair.Desired.Object}})
	if d.defaultsTo() != nil {
		hazards = append(hazards, hazard.OfValue(path))
	}
	for _, found := range hazards {
		if found.Severity(true) == rules.Error && d.Cause != compare.Dropped {
			return d.advice() + "\nUnder onSync: keep this rule is refused (" + found.Check + ")."
		}
	}
	return d.advice()
}

// advice words the cause, and what is better than a rule. It quotes no value.
func (d Drift) advice() string {
	const keepSecret = "Create the Secret outside the chart, or drop the key from Git."
	switch field := d.unknownField(); {
	case field != nil:
		return sentence(field.describe(d.Pair.Kind))
	case d.Cause == compare.Random && d.isSecretData():
		return "The chart makes up a new value with each render. " + keepSecret
	case d.Cause == compare.Random:
		return "The chart makes up a new value with each render. Give it a fixed one in its values, or change the template."
	case d.Cause == compare.Pending && d.mayBeRandom():
		return "Git has changed since the last sync, unless the chart makes up this value with each render. A rule is only for that case."
	case d.Cause == compare.Pending:
		return sentence(d.changedInGit())
	case d.Steps.HasPrefix("status"), d.Steps.HasPrefix("metadata") && len(d.Steps) > 1 && slices.Contains(serverFields, d.Steps[1].Key):
		return "This field is the cluster's to write. Drop the field from Git."
	case d.Cause == compare.Manual:
		return sentence(madeByHand)
	case d.Cause == compare.Respelt:
		return "The cluster holds the same in another spelling or order. Write the live form in Git."
	case d.Cause == compare.Dropped:
		return "The cluster does not keep this value. Drop the field from Git."
	case d.Cause == compare.Default && d.inGit() != nil:
		return "The API server replaces this empty value with its own. Drop the field from Git."
	case d.Cause == compare.Default && !d.object.hasSchema:
		return "This looks like a default, which --crds can confirm. Write the value in Git, or set ServerSideDiff=true."
	case d.Cause == compare.Default:
		return "The API server fills in this default. Write the value in Git."
	case slices.ContainsFunc(d.Cures, func(cure compare.Cure) bool { return cure.Preset != "" }):
		return "A controller owns this field. Ignore it, or drop it from Git."
	case d.isSecretData():
		return "Another program writes this key. " + keepSecret
	case d.Live == nil:
		return "Something has removed the field. If that was meant, drop the field from Git."
	case d.hasNoOtherManager():
		return "A controller or a webhook has set this value. Write it in Git or, for a webhook, set ServerSideDiff=true."
	case d.Desired == nil && !kube.IsZero(d.parentInGit()):
		return d.Manager + " has added this. Write it in Git."
	}
	return d.Manager + " sets this field. If it is meant to, ignore the field or drop it from Git."
}

func (d Drift) parentInGit() any {
	d.Steps = d.Steps[:len(d.Steps)-1]
	return d.inGit()
}

func sentence(text string) string {
	if !strings.HasSuffix(text, "?") {
		text += "."
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
