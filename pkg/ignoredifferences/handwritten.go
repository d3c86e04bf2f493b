package ignoredifferences

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A respectCheck reports what Respect does beyond the rules: to the entries that people wrote, and to objects without any entry.
type respectCheck struct {
	set     rules.Set
	app     Application
	objects func() *match.Index
	// adding says that driftrules is about to add the option, and so would start any harm.
	adding bool
	// fromRules are left out: they were checked as rules, with each rule's allow.
	fromRules []sets.Set[stored.Ignore]

	finder hazard.Finder
	found  rules.Diagnostics
}

func (c *respectCheck) run() rules.Diagnostics {
	if len(c.app.Entries)+len(c.app.Overrides) > 0 {
		c.finder.Schemas = kube.ReadSchemas(c.app.Environment.CRDs, c.app.Objects)
	}
	c.checkEntries("the Application's", c.app.Entries)
	c.checkEntries("argocd-cm's", c.app.Overrides)
	version, _ := argoversion.Parse(c.app.Environment.Version) // none is the zero Version, and compiling has refused a wrong one
	if c.adding && !version.Has(argoversion.RespectRestoresOtherFields) {
		c.checkDisruptionBudgets()
	}
	return c.found
}

func (c *respectCheck) checkEntries(owner string, entries []stored.Entry) {
	var kept []string
	for _, ignore := range stored.Split(entries...) {
		if slices.ContainsFunc(c.fromRules, func(ignores sets.Set[stored.Ignore]) bool { return ignores.Has(ignore) }) {
			continue
		}
		known := c.objects().InScope(ignore.Scope)
		if c.app.Objects != nil && len(known) == 0 {
			continue
		}
		reach, subject := ignore.Reach(), fmt.Sprintf("%q for %s", ignore.Text, strings.TrimSpace(ignore.Scope.Kind+" "+ignore.Scope.Name))
		for _, h := range c.finder.OfReach(reach, ignore.Scope.Kinds(), match.ByKind(known...)) {
			c.report(h.Severity(c.adding), h.Check, subject, h.Loss())
		}
		if c.adding && affectsSync(ignore, reach) {
			c.checkFrozenObject(ignore, reach, known, subject)
			if diagnose.IsOneSided(reach) {
				c.report(rules.Warning, check.OneSidedCondition, subject, "tests a label or an annotation, so where only Git's object "+
					"passes the test, a sync under "+Respect+" deletes the field")
			}
			kept = append(kept, subject)
		}
	}
	if len(kept) > 0 && !c.app.HadRespect {
		c.note(check.KeptOnSync, fmt.Sprintf("adding %s also changes %s hand-written entries, which so far only hid drift: "+
			"a sync will no longer apply Git's changes to %s", Respect, owner, strings.Join(check.Distinct(kept), ", ")))
	}
}

// affectsSync reports whether an ignore may name something that Git sets.
func affectsSync(ignore stored.Ignore, reach fieldpath.Reach) bool {
	return ignore.List == stored.Managers || reach.Partial ||
		slices.ContainsFunc(reach.Paths, func(path fieldpath.Path) bool { return !path.HasPrefix("status") })
}

// checkFrozenObject only warns of jq with a condition, which may well spare the objects that matter.
func (c *respectCheck) checkFrozenObject(ignore stored.Ignore, reach fieldpath.Reach, known []*match.Object, subject string) {
	severity := rules.Error
	if reach.Conditional || c.app.HadRespect {
		severity = rules.Warning
	}
	if ignore.List == stored.Managers && hazard.IsArgoManager(ignore.Text) {
		c.report(severity, check.FrozenObject, subject, hazard.ArgoManagerLoss)
	}
	for _, path := range reach.Paths {
		if content, frozen := hazard.FrozenContent(path, ignore.Scope.Kinds(), known); frozen {
			c.report(severity, check.FrozenObject, subject, fmt.Sprintf("covers all of %s, so under %s no change to that in Git "+
				"would be applied again, while the Application shows Synced", content, Respect))
			return
		}
	}
}

var disruptionBudget = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}

// checkDisruptionBudgets follows from the selector's patch strategy, replace, which puts the live one into every patch.
func (c *respectCheck) checkDisruptionBudgets() {
	for _, object := range c.app.Objects {
		if kube.KeyOf(object).GroupKind == disruptionBudget {
			c.note(check.FrozenSelector, "under "+Respect+", Argo CD before 3.3.13 and 3.4.5 never applies a change to the selector of a "+
				"PodDisruptionBudget, even if no entry names it; sync once without that option whenever Git changes one")
			return
		}
	}
}

func (c *respectCheck) report(severity rules.Severity, id, subject, loss string) {
	if slices.Contains(c.set.Allow, id) {
		return
	}
	wayOut := "remove the sync option"
	if c.adding {
		wayOut = hazard.WithoutRespect
	}
	cause := fmt.Sprintf("the existing entry %s: it %s", subject, loss)
	c.found = append(c.found, rules.Diagnostic{
		Position: c.set.Position, Severity: severity, Check: id, Cause: cause,
		Message: fmt.Sprintf("%s; change or remove that entry, %s, or add allow: [%s]", cause, wayOut, id),
	})
}

func (c *respectCheck) note(id, message string) {
	c.found = append(c.found, rules.Diagnostic{Position: c.set.Position, Severity: rules.Note, Check: id, Message: message})
}
