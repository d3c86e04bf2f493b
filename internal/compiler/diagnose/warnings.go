package diagnose

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// Sync is how an Application is synced, as far as that changes what its ignores do.
type Sync struct {
	// Respect says where RespectIgnoreDifferences=true stands, for messages. It is empty if the option is not in effect.
	Respect    string
	ServerSide bool
	// ServerSideDiff and MutationWebhook are the compare options ServerSideDiff and IncludeMutationWebhook.
	ServerSideDiff, MutationWebhook bool
}

// A Verdict is all that there is to say about one ignore.
type Verdict struct {
	// Problem is what Text finds.
	Problem *Problem
	// Warnings are the harm that it does, or would do once fixed. There is one at most for each check.
	Warnings []*Problem
}

// Loss returns a warning that changes are lost, and not merely hidden, or nil.
func (v Verdict) Loss() *Problem {
	for _, warning := range v.Warnings {
		if slices.Contains([]string{check.FrozenList, check.FrozenType, check.BreaksSync, check.HiddenDeletions}, warning.Check) {
			return warning
		}
	}
	return nil
}

// An Installation is one Argo CD, whose argocd-cm adds ignores to every Application.
type Installation struct {
	Version argoversion.Version
	// Schemas are those of the custom kinds, as far as they are known.
	Schemas kube.Schemas

	secretPaths secretPaths
}

// WithOverrides returns the Installation with the ignores of argocd-cm.
func (in Installation) WithOverrides(overrides []stored.Ignore) Installation {
	in.secretPaths = secretPathsOf(onceFixed(overrides, in.Texts(overrides)))
	return in
}

// Judge returns a verdict for each of the ignores that Argo CD applies together, which must be in its order.
func (in Installation) Judge(ignores []stored.Ignore, sync Sync) []Verdict {
	verdicts := in.Texts(ignores)
	working := onceFixed(ignores, verdicts)
	a := application{Sync: sync, argoCD: in, own: secretPathsOf(working)}
	fits := map[string]bool{}
	for i, ignore := range ignores {
		fits[ignore.Text] = fits[ignore.Text] || !isUnknownPath(verdicts[i].Problem)
	}
	for i, ignore := range working {
		if !isUnknownPath(verdicts[i].Problem) {
			verdicts[i].Warnings = a.warnings(ignore)
		} else if fits[ignore.Text] {
			// A kind may lack a field that another entry's kind has. A rule for several kinds compiles so.
			verdicts[i].Problem = nil
		}
	}
	return verdicts
}

func isUnknownPath(p *Problem) bool { return p != nil && p.Check == check.UnknownPath }

// Texts is Judge without the warnings, for lists that have no bearing on a diff or a sync.
func (in Installation) Texts(ignores []stored.Ignore) []Verdict {
	verdicts := make([]Verdict, len(ignores))
	for i, ignore := range ignores {
		verdicts[i].Problem = in.Text(ignore)
	}
	return verdicts
}

// onceFixed returns the ignores as they would be. One that stays dead has no text.
func onceFixed(ignores []stored.Ignore, verdicts []Verdict) []stored.Ignore {
	working := slices.Clone(ignores)
	for i, verdict := range verdicts {
		if verdict.Problem.IsDead() {
			working[i].Text = verdict.Problem.Replacement
		}
	}
	return working
}

// An application is what the ignores that Argo CD applies together mean for each other.
type application struct {
	Sync
	argoCD  Installation
	own     secretPaths
	removed stored.RemovedItems
}

func (a *application) warnings(ignore stored.Ignore) []*Problem {
	if ignore.List == stored.Managers {
		return append(Manager(ignore.Text), a.underServerSideDiff(ignore)...)
	}
	reach, compiled := ignore.Reach(), ignore.List == stored.JQ && isCompiled(ignore.Text)
	found := append(a.hazards(ignore, reach, compiled), a.underServerSideDiff(ignore)...)
	for _, path := range reach.Paths {
		found = append(found, Breadth(Field{
			Path: path, Kinds: ignore.Scope.Kinds(), AllObjects: ignore.Scope.Name == "", Conditional: reach.Conditional,
			HandWrittenJQ: ignore.List == stored.JQ && !compiled, SparesLastApplied: a.ServerSide,
		})...)
		if !reach.Conditional {
			found = append(found, a.judgeSecret(ignore.Scope, path))
		}
	}
	if !reach.Conditional {
		if _, item, shifted := a.removed.Shifting(ignore); shifted {
			const cause = "an earlier path has removed %s, so this index now names a later item"
			found = append(found, Problemf(check.ShiftedIndex, cause, item).Advise("put the highest index first, and each only once"))
		}
		a.removed.Add(ignore)
	}
	var distinct []*Problem
	for _, p := range found {
		if p != nil && !slices.ContainsFunc(distinct, func(other *Problem) bool { return other.Check == p.Check }) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

// underServerSideDiff finds what works only under the other strategies.
func (a *application) underServerSideDiff(ignore stored.Ignore) []*Problem {
	switch {
	case !a.ServerSideDiff:
	case ignore.List == stored.Managers && a.MutationWebhook:
		return []*Problem{Problemf(check.ServerSideDiff, "managers have no effect under ServerSideDiff=true,IncludeMutationWebhook=true").
			Advise("name the fields instead")}
	case isDesiredOnly(ignore) && a.argoCD.Version.Has(argoversion.IgnoresAfterDryRun):
		return []*Problem{Problemf(check.ServerSideDiff, "from Argo CD 3.2, server-side diff runs it only on objects that have a uid").
			Advise("remove the condition on the uid")}
	}
	return nil
}

func (a *application) hazards(ignore stored.Ignore, reach fieldpath.Reach, compiled bool) []*Problem {
	// A sync restores only what is taken out of the live object.
	if a.Respect == "" || isDesiredOnly(ignore) || ignore.Scope.Group == Unknown || ignore.Scope.Kind == Unknown {
		return nil
	}
	kind := a.argoCD.Schemas.Of(kindOf(ignore.Scope))
	hazards := (&hazard.Finder{Schemas: a.argoCD.Schemas}).OfReach(reach, ignore.Scope.Kinds(), nil)
	// An empty mapping is ignored so as to equal an absent one.
	if _, value, ok := WhileEqual(ignore.Text); ok && len(reach.Paths) == 1 && len(reach.Paths[0]) > 0 &&
		reach.Paths[0].Last().Kind == fieldpath.Key && string(value) != "{}" && !kind.Drops(reach.Paths[0], value) {
		hazards = append(hazards, hazard.OfValue(reach.Paths[0]))
	}
	var found []*Problem
	for _, h := range hazards {
		takesEveryItem := func(path fieldpath.Path) bool {
			return len(path) > len(h.Field) && path[len(h.Field)].Kind == fieldpath.Every
		}
		mayBeMapping := ignore.Scope.Name != "" || slices.ContainsFunc(reach.Paths, takesEveryItem)
		switch {
		// A pointer for one object is also what compile writes, once it has seen that Git has the field.
		case h.Check == check.RemovedItem && ignore.Scope.Name != "" && !slices.ContainsFunc(reach.Paths[0], fieldpath.Step.OnLists):
		// The manifests said which items and types Git has, and whether a custom resource has the list at all.
		case compiled && (h.Preventable || h.Check == check.FrozenOrder):
		case compiled && h.Check == check.FrozenList && kind == nil && mayBeMapping:
		default:
			advice := h.WayOut + ", or remove the option at " + a.Respect
			found = append(found, &Problem{Check: h.Check, Cause: "it " + h.Loss(), Advice: advice})
		}
	}
	return found
}
