package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// Sync is how an Application is synced, as far as that changes what its ignores do.
type Sync struct {
	// Respect says where RespectIgnoreDifferences=true stands, for messages. It is empty if the option is not in effect.
	Respect    string
	ServerSide bool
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
type Installation struct{ secretPaths secretPaths }

// NewInstallation takes the ignores of argocd-cm.
func NewInstallation(overrides []stored.Ignore) Installation {
	return Installation{secretPathsOf(onceFixed(overrides, Texts(overrides)))}
}

// Judge returns a verdict for each of the ignores that Argo CD applies together, which must be in its order.
func (in Installation) Judge(ignores []stored.Ignore, sync Sync) []Verdict {
	verdicts := Texts(ignores)
	working := onceFixed(ignores, verdicts)
	a := application{Sync: sync, own: secretPathsOf(working), shared: in.secretPaths}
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
func Texts(ignores []stored.Ignore) []Verdict {
	verdicts := make([]Verdict, len(ignores))
	for i, ignore := range ignores {
		verdicts[i].Problem = Text(ignore)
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
	own, shared secretPaths
	removed     stored.RemovedItems
}

// compiledForm finds jq that compile writes and people do not. Pasted from its output, such an expression was made with
// the manifests at hand.
var compiledForm = regexp.MustCompile(`\barrays\[|\? \| \.\[\]\?`)

func (a *application) warnings(ignore stored.Ignore) []*Problem {
	if ignore.List == stored.Managers {
		return Manager(ignore.Text)
	}
	reach, compiled := ignore.Reach(), ignore.List == stored.JQ && compiledForm.MatchString(ignore.Text)
	found := a.hazards(ignore, reach, compiled)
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

func (a *application) hazards(ignore stored.Ignore, reach fieldpath.Reach, compiled bool) []*Problem {
	// Only the desired object lacks a uid, so a sync restores nothing.
	desiredOnly := strings.Contains(ignore.Text, ".metadata.uid == null")
	if a.Respect == "" || desiredOnly || ignore.Scope.Group == Unknown || ignore.Scope.Kind == Unknown {
		return nil
	}
	var found []*Problem
	for _, h := range ignore.Hazards() {
		takesEveryItem := func(path fieldpath.Path) bool {
			return len(path) > len(h.Field) && path[len(h.Field)].Kind == fieldpath.Every
		}
		mayBeMapping := ignore.Scope.Name != "" || slices.ContainsFunc(reach.Paths, takesEveryItem)
		switch {
		// A pointer for one object is also what compile writes, once it has seen that Git has the field.
		case h.Check == check.RemovedItem && ignore.Scope.Name != "" && !slices.ContainsFunc(reach.Paths[0], fieldpath.Step.OnLists):
		// The manifests said which items and types Git has, and whether a custom resource has the list at all.
		case compiled && (h.Preventable || h.Check == check.FrozenOrder):
		case compiled && h.Check == check.FrozenList && kube.SchemaOf(kindOf(ignore.Scope)) == nil && mayBeMapping:
		default:
			advice := h.WayOut + ", or remove the option at " + a.Respect
			found = append(found, &Problem{Check: h.Check, Cause: "it " + h.Loss(), Advice: advice})
		}
	}
	return found
}
