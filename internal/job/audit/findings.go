package audit

import (
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// findingsOf returns what is wrong with hiding a change, or with leaving it unapplied.
func findingsOf(object compare.Object, pair compare.Pair, change compare.Change, respect bool) (found []Finding) {
	add := func(id string, severity rules.Severity, by compare.Entry, what, fix string) {
		safe := change.ForSharing(pair)
		found = append(found, Finding{
			Check: id, Severity: severity, Application: object.Application,
			Group: object.Group, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Field: safe.Field, Entry: by,
			Message: what + ": " + safe.Describe(), Fix: fix,
		})
	}
	const applyOnce = "sync once without " + ignoredifferences.Respect + ", which also resets the ignored fields"
	if isWithheld(change) {
		add(check.WithheldChange, rules.Error, *change.WithheldBy,
			"no sync applies this, because the entry makes Argo CD keep the live values around the ignored field",
			"remove the entry and write the ignored value in Git, or "+applyOnce)
	}
	if len(change.HiddenBy) == 0 {
		return found
	}
	by := change.HiddenBy[0]
	if field, ok := sensitiveIn(object.Key().GroupKind, pair.Desired, change); ok {
		add(check.HiddenChange, field.severity, by, "the entry hides a change to "+field.what,
			"check that the change is meant, then narrow the entry to the fields that drift")
	}
	if severity, ok := hiddenFromGit(object, change); ok && respect {
		add(check.WithheldChange, severity, by,
			"Git seems to have changed this since it was last applied, and the entry keeps every sync from applying it",
			"narrow the entry to the fields that drift, or "+applyOnce)
	}
	return found
}

// isWithheld passes over what no sync would change anyway: the API server's doing, and a map that an entry has emptied.
func isWithheld(change compare.Change) bool {
	return change.WithheldBy != nil && !holdsNothing(change) &&
		!slices.Contains([]compare.Cause{compare.Default, compare.Dropped, compare.Respelt}, change.Cause)
}

// hiddenFromGit reports whether a hidden change is Git's and not the cluster's. The last-applied annotation alone cannot
// tell, since a sync under Respect copies the live values into it. The severity is an error where only Argo CD
// has set the field, unless the entry names this very field and so does what it was written for.
func hiddenFromGit(object compare.Object, change compare.Change) (rules.Severity, bool) {
	isNamed := slices.ContainsFunc(change.HiddenBy, func(by compare.Entry) bool {
		return slices.ContainsFunc(by.Ignore.Reach().Paths, func(path fieldpath.Path) bool { return len(path) >= len(change.Steps) })
	})
	switch {
	// A chart makes up a Secret's values anew on each render, and the API server adds defaults and drops zero values.
	case !change.Pending, object.Kind == "Secret", change.Desired == nil, change.Live == nil && kube.IsZero(change.Desired):
		return "", false
	case change.SetBySync() && !isNamed:
		return rules.Error, true
	case change.SetBySync(), change.Live == nil:
		return rules.Warning, true
	}
	// A custom resource's list has one manager as a whole. What a controller sets in it is mostly weights and replicas.
	inCustomList := !kube.IsBuiltin(object.Key().GroupKind) && slices.ContainsFunc(change.Steps, fieldpath.Step.OnLists)
	return rules.Warning, inCustomList && !isNamed && !change.Steps.HasSuffix("weight") && !change.Steps.HasSuffix("replicas")
}

func holdsNothing(change compare.Change) bool { return isEmpty(change.Desired) && isEmpty(change.Live) }

func isEmpty(value any) bool {
	return slices.Contains([]string{"null", "{}", "[]", `""`}, string(kube.JSON(value)))
}
