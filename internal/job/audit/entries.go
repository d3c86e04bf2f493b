package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A held ignore is known by its content, not its index: Argo CD may have compared an earlier version of the list.
type held struct {
	place string
	stored.Ignore
}

func heldAs(entries ...compare.Entry) (list []held) {
	for _, entry := range entries {
		list = append(list, held{entry.Place, entry.Ignore})
	}
	return list
}

// judgeEntries gives a state to each ignore of the Application.
func (a *Application) judgeEntries(app *argoapp.App, resources []argoapp.Resource) (entries []Entry) {
	sync := diagnose.Sync{
		ServerSide: app.AppliesServerSide(), ServerSideDiff: app.Strategy() == argoapp.ServerSide,
		MutationWebhook: app.IncludesMutationWebhook(),
	}
	if a.Respect {
		sync.Respect = "spec.syncPolicy.syncOptions"
	}
	argoCD := diagnose.Installation{Version: app.Version, Schemas: kube.ReadSchemas(app.CRDs, app.Objects)}
	verdicts := argoCD.WithOverrides(stored.Split(app.Overrides...)).Judge(stored.Split(app.Entries...), sync)
	for i, written := range app.Entries {
		ignores := stored.Split(written)
		if len(ignores) == 0 {
			// Kubernetes drops a misspelt field, such as jsonPointer, and leaves this.
			problem := diagnose.Problemf(check.NoPaths, "the entry has no pointer, jq expression or manager").
				Advise("check the spelling of jsonPointers, jqPathExpressions and managedFieldsManagers in its manifest")
			entry := compare.NewEntry(compare.InApplication, i, stored.Ignore{Scope: stored.ScopeOf(written)})
			entries = append(entries, newEntry(a.Name, entry, 0, []*diagnose.Problem{problem}, diagnose.Verdict{}))
			continue
		}
		unselected := whyUnselected(stored.ScopeOf(written), resources)
		for _, ignore := range ignores {
			problems := diagnose.WhyDead(ignore)
			if len(problems) == 0 && unselected != nil && !verdicts[0].Problem.IsDead() {
				problems = append(problems, unselected)
			}
			hides := a.hides[held{compare.InApplication, ignore}]
			entry := newEntry(a.Name, compare.NewEntry(compare.InApplication, i, ignore), hides, problems, verdicts[0])
			entries = append(entries, entry.unlessUnexamined(a.unexamined))
			verdicts = verdicts[1:]
		}
	}
	return entries
}

// whyUnselected returns nil if an entry selects one of an Application's objects. Otherwise an object that it nearly
// selects may show a mistake in a custom kind, which no file could.
func whyUnselected(scope match.Scope, resources []argoapp.Resource) *diagnose.Problem {
	if slices.ContainsFunc(resources, func(r argoapp.Resource) bool { return scope.Has(r.Key) }) {
		return nil
	}
	doubt := diagnose.Problemf(check.NoMatch, "it selects no object of the Application")
	for _, r := range resources {
		if !strings.EqualFold(r.Kind, scope.Kind) {
			continue
		}
		inGroup := scope.Kinds().Group.Match(r.Group)
		group, _, _ := strings.Cut(scope.Group, "/")
		lacksGroup := group == "" && !kube.IsBuiltin(schema.GroupKind{Kind: scope.Kind})
		switch {
		case inGroup && r.Kind != scope.Kind:
			return diagnose.Problemf(check.WrongKind, "the Application has no %s, but it has the kind %s", scope.Kind, r.Kind).
				Advise("write kind: %s", r.Kind)
		case !inGroup && (lacksGroup || strings.EqualFold(group, r.Group)):
			return diagnose.Problemf(check.WrongGroup, "the Application's %s is in the group %s", r.Kind, r.Group).
				Advise("write group: %s", r.Group)
		case !inGroup:
			// Two groups can have a kind of one name.
			doubt = diagnose.Problemf(check.NoMatch, "it selects no object: the Application's %s is in the group %s", r.Kind, r.Group).
				Advise("you may mean group: %s", cmp.Or(r.Group, `""`))
		case r.Namespace == "" && scope.Namespace != "":
			return diagnose.Problemf(check.ClusterScoped, "a %s has no namespace, so the entry matches nothing", r.Kind).
				Advise("remove the namespace")
		}
	}
	return doubt
}

// judgeOverrides gives a state to each ignore of argocd-cm, by what it hides in all of the Applications.
func judgeOverrides(apps []Application) (entries []Entry) {
	if len(apps) == 0 {
		return nil
	}
	settings, hides, sync := apps[0].settings, map[held]int{}, diagnose.Sync{}
	var unexamined []kube.Key
	for _, app := range apps {
		unexamined = append(unexamined, app.unexamined...)
		for entry, count := range app.hides {
			hides[entry] += count
		}
		if app.Respect && sync.Respect == "" {
			sync.Respect = "the Application " + app.Name
		}
	}
	argoCD := diagnose.Installation{Version: settings.Version}.WithOverrides(stored.Split(settings.Overrides.Entries()...))
	for _, key := range slices.Sorted(maps.Keys(settings.Overrides)) {
		name, lists := stored.OverrideName(key), settings.Overrides[key].IgnoreDifferences
		ignores := slices.DeleteFunc(stored.Split(stored.Entry{
			Group: name.Scope().Group, Kind: name.Scope().Kind,
			JSONPointers: lists.JSONPointers, JQPathExpressions: lists.JQPathExpressions,
			ManagedFieldsManagers: lists.ManagedFieldsManagers,
		}), func(ignore stored.Ignore) bool { return isBuiltin(ignore, settings.Version) })
		for i, verdict := range argoCD.Judge(ignores, sync) {
			ignore, count := ignores[i], hides[held{compare.InConfigMap, ignores[i]}]
			if ignore.List == stored.Managers && !name.TakesManagers() {
				count = 0 // the same manager under the working key has hidden them
			}
			problems := diagnose.WhyDeadOverride(name, ignore.List, ignore.Text)
			for _, problem := range problems {
				if meant := diagnose.Override(name, ignore.List == stored.Managers); problem.Replacement == string(meant.Name) {
					problem.Suggest("the key " + stored.KeyPrefix + meant.Name.Suffix())
				}
			}
			entry := newEntry("", compare.NewEntry(compare.InConfigMap, i, ignore), count, problems, verdict)
			entries = append(entries, entry.unlessUnexamined(unexamined))
		}
	}
	return entries
}

// isBuiltin reports whether Argo CD has added an ignore to those that people wrote in argocd-cm.
func isBuiltin(ignore stored.Ignore, version argoversion.Version) bool {
	return compare.IsBuiltinStatus(ignore) || !version.Has(argoversion.ComparesPreserveUnknownFields) &&
		ignore.Scope.Kind == "CustomResourceDefinition" && ignore.Text == "/spec/preserveUnknownFields"
}

// newEntry lets what an entry is seen to hide outweigh every reason why it should not work.
func newEntry(application string, named compare.Entry, hides int, problems []*diagnose.Problem, verdict diagnose.Verdict) Entry {
	ignore := named.Ignore
	entry := Entry{
		Application: application, Entry: named, List: ignore.List, Group: ignore.Scope.Group, Kind: ignore.Scope.Kind,
		State: Idle, Hides: hides,
	}
	if len(problems) == 0 && verdict.Problem != nil {
		problems = append(problems, verdict.Problem)
	}
	switch {
	case hides > 0:
		entry.State, problems = Active, nil
	case len(problems) == 0:
		entry.Reason = "Git and the cluster agree on all that it covers"
	case problems[0].IsDead():
		entry.State, entry.Check = Dead, problems[0].Check
	}
	for _, problem := range problems {
		entry.Reason, entry.Fix = joined(entry.Reason, problem.Cause), joined(entry.Fix, problem.Advice)
	}
	if entry.State != Dead {
		for _, warning := range verdict.Warnings {
			entry.Warnings = append(entry.Warnings, fmt.Sprintf("%s [%s]", warning.Message(), warning.Check))
		}
		return entry
	}
	if entry.Fix == "" {
		entry.Fix = "correct it, or remove it"
	} else if loss := verdict.Loss(); loss != nil {
		entry.Fix += fmt.Sprintf("; but once it works it can lose changes (%s), so consider removing it", loss.Check)
	}
	return entry
}

// unlessUnexamined keeps an entry from being called unneeded because of an object that could not be compared.
func (e Entry) unlessUnexamined(objects []kube.Key) Entry {
	if i := slices.IndexFunc(objects, e.Ignore.Scope.Has); i >= 0 && e.State == Idle {
		e.Reason, e.Fix = fmt.Sprintf("it may hide a change in %s, which could not be compared", objects[i]), ""
	}
	return e
}

func joined(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
