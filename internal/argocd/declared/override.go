package declared

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// An override is the lists that argocd-cm holds for one kind, under a split key or in resource.customizations.
type override struct {
	overrideID
	legacy bool
	// key names the kind, and is nil in the operator's own fields. The reader is that of the YAML that it stands in.
	key *yaml.Node
	reader
	// sharesKey says that the key also holds something else, such as a health check.
	sharesKey bool
	verdict   diagnose.OverrideResult
}

// An overrideID is where Argo CD files an override.
type overrideID struct {
	feature string
	name    stored.OverrideName
}

func (r reader) override(o override, value yamlfile.Field) override {
	o.reader = r.newEntry(o.feature, o.key)
	inner, roots := o.embeddedMappings(value)
	// An empty value is no mistake here: it is how a chart's or Argo CD's own default is switched off.
	for _, root := range roots {
		inner.lists(inner.fields(root, listFields, true))
	}
	o.verdict = diagnose.Override(o.name, o.feature == IgnoreDifferences && o.firstManager() != nil)
	if isTemplated(string(o.name)) {
		o.verdict = diagnose.OverrideResult{Written: o.name.Scope(), Name: o.name}
		o.verdict.Meant = withoutTemplates(o.verdict.Written)
	}
	e := o.entry
	e.Written, e.Scope = o.verdict.Written, o.verdict.Meant
	e.Unclear = e.Unclear || o.verdict.Doubtful || len(roots) == 0 || inner.inactive
	return o
}

func (r reader) firstManager() *Item {
	if i := slices.IndexFunc(r.entry.Items, func(item Item) bool { return item.List == stored.Managers }); i >= 0 {
		return &r.entry.Items[i]
	}
	return nil
}

// checkOverrides notes what depends on argocd-cm's other keys.
func checkOverrides(overrides []override) {
	split, claims := map[overrideID]override{}, map[overrideID]int{}
	for _, o := range overrides {
		if o.key == nil {
			continue
		}
		if !o.legacy {
			split[o.overrideID] = o
		}
		if claims[o.overrideID]++; o.verdict.Name != o.name {
			claims[overrideID{o.feature, o.verdict.Name}]++
		}
	}
	for _, o := range overrides {
		// Renaming a key must not make it replace another entry, nor stop it from doing so.
		if o.key != nil {
			o.checkKey(claims[o.overrideID] == 1 && claims[overrideID{o.feature, o.verdict.Name}] == 1 && !o.sharesKey)
		}
		if winner, ok := split[o.overrideID]; ok && (o.legacy || o.key == nil) {
			o.checkCarriedOver(winner)
		}
	}
}

// checkKey notes the key's problems. One new name cures them all, so only the first is active.
func (o override) checkKey(mayRename bool) {
	key, problems := string(o.verdict.Name), o.verdict.Problems
	if !o.legacy {
		key = stored.LegacyKey + "." + o.feature + "." + o.verdict.Name.Suffix()
	}
	if !o.legacy && !o.inactive && strings.Contains(o.key.Value, "/") {
		slash := diagnose.Problemf(check.InvalidKey, "Kubernetes allows no slash in a key, and rejects the ConfigMap")
		slash.Fixable = !o.verdict.Doubtful
		problems = slices.Insert(problems, 0, slash)
	}
	for i, problem := range problems {
		m := o.add(o.key, problem).readAs(key)
		m.Inactive = m.Inactive || i > 0
		if key != o.key.Value {
			if m.Suggest(key); mayRename {
				m.Edit = o.replace(o.key, key)
			}
		} else if problem.Check == check.DeadManagers {
			m.Position = o.firstManager().Position
		}
	}
}

func (o override) checkCarriedOver(winner override) {
	kept := map[string]bool{}
	for _, item := range winner.entry.Items {
		kept[item.Text] = true
	}
	if i := slices.IndexFunc(o.entry.Items, func(item Item) bool { return !kept[item.Text] && !isTemplated(item.Text) }); i >= 0 {
		lost := o.entry.Items[i]
		const cause = "the key %s replaces this whole entry, so %q has no effect"
		lost.in.addf(lost.node, check.ReplacedEntry, cause, winner.key.Value, lost.Text).
			readAs("an addition to that key").Advise("move it under that key")
	}
}
