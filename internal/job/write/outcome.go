package write

import (
	"errors"
	"fmt"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// reportCompiled says what compiling found, and settles which Applications keep what they have.
func (p *planner) reportCompiled(a *application) {
	if a.Cycle != nil {
		p.report.say(a.Position, rules.Note, check.Cycle, "%s", cycleMessage(a.Application))
	}
	if a.Unexpanded != nil && a.Unexpanded.Reason == repo.Failed {
		p.report.say(a.Position, rules.Warning, check.NotRendered, "%s: %v", a.Title(), a.Unexpanded)
	} else if a.Unexpanded == nil && a.Template != nil && len(a.Generated) == 0 && a.Doubt != nil {
		p.report.say(a.Position, rules.Note, check.NoApplication, "%s: %v", a.Title(), a.Doubt)
	}
	if a.IsExpanded() {
		return
	}
	target := a.declaration().Declared
	switch wasGiven := slices.ContainsFunc(a.targets(), func(t *editor.Target) bool { return t.WasGiven }); {
	case wasGiven && !a.named:
		p.report.say(a.Position, rules.Note, check.Given, "%s keeps its entries, which were written with --write FILE from "+
			"manifests or rules that this run does not have; repeat that command to update them, or delete the word given",
			a.declaration().Title())
		a.keep()
		a.given = true
		return
	case a.Set != nil && !a.Set.IsExpanded():
		p.reportBeyondTemplate(a)
		a.keep() // the set is compiled as a template
		return
	case a.err == nil && p.keepInDoubt(a):
		return
	case wasGiven && !a.given && a.err == nil && a.rules != nil && len(without(a.has.entries, a.want.entries)) > 0:
		p.report.say(a.Position, rules.Warning, check.Given, "%s loses entries that were written from other manifests or rules "+
			"than this run has; to get them back, repeat the command that wrote them", a.Title())
	case a.rules == nil && a.err == nil:
	case a.err == nil && a.want.equal(a.has):
	case a.err == nil && (target == nil || target.Unmarked) && len(a.declaration().Patches) == 0:
		// The error of a file that cannot be read says it all.
		if !p.plan.Aborted && !a.declaration().InUnreadableFile {
			p.report.add(subject{}, unwritable(a))
		}
		a.leaveOut("nowhere to write")
		p.plan.LostRules = p.plan.LostRules || a.ownsRules
	}
	for _, d := range a.diagnostics {
		if d.Check == check.NotRendered {
			p.report.add(subject{}, d)
		} else {
			p.report.add(a.subject(), d)
		}
	}
	if refusal, ok := errors.AsType[rules.Diagnostics](a.err); ok && a.unrendered != nil {
		// The manifests would settle the warnings too.
		a.err = slices.DeleteFunc(slices.Clone(refusal), func(d rules.Diagnostic) bool { return d.Severity != rules.Error })
	}
	if a.err != nil {
		p.report.fail(a.subject(), a.err)
		a.leaveOut(a.whyRefused())
	}
	if !a.keeps {
		p.reportLosses(a)
	}
}

// reportBeyondTemplate names an Application with rules that its ApplicationSet lacks, where the set's other Applications
// are unknown. A branch for it could not be told from one that an earlier run wrote for them.
func (p *planner) reportBeyondTemplate(a *application) {
	set := p.byApp[a.Set]
	if sets.New(set.ruleNames()...).HasAll(a.ruleNames()...) {
		return
	}
	a.leaveOut("set not fully expanded")
	p.plan.LostRules = p.plan.LostRules || a.ownsRules
	p.report.add(a.subject(), rules.Diagnostic{
		Position: set.Position, Severity: rules.Warning, Check: check.NotWritten,
		Message: fmt.Sprintf("%s can give no Application rules of its own until all of them are known: %v", set.Title(), set.Unexpanded),
	})
}

func (a *application) whyRefused() string {
	if a.unrendered != nil && a.rules != nil {
		return "no manifests"
	}
	return "refused"
}

func unwritable(a *application) rules.Diagnostic {
	d := a.declaration()
	why := errUnmarked.Error() + "; if the chart takes the entries from its values, name those with --at and select them with a block"
	if d.Declared == nil && !d.InTemplate {
		why = "it is declared outside the files that this run edits; run on a directory that holds that file and does not exclude it, " +
			"name the values that make it with --at, or use the controller"
	}
	return rules.Diagnostic{
		Position: a.Position, Severity: rules.Warning, Check: check.NotWritten, Message: a.Title() + " does not get its rules: " + why,
	}
}

func (p *planner) reportLosses(a *application) {
	if len(a.has.entries) > 0 && a.rules == nil {
		p.report.say(a.Position, rules.Warning, check.EntriesRemoved,
			"%s loses all of the entries that driftrules wrote, since no rules apply to it in this run", a.Title())
	}
	if a.has.respect && !a.want.respect {
		effect := "it has no entries left"
		if len(a.Entries)+len(a.want.entries)+len(a.Overrides) > 0 {
			effect = "a sync will overwrite the fields that it still ignores"
		}
		p.report.say(a.Position, rules.Warning, check.RespectRemoved, "%s loses the %s that driftrules added: %s; "+
			"to keep the option, write it without the comment", a.Title(), ignoredifferences.Respect, effect)
	}
	// Kustomize replaces lists rather than merge them, and this run knows of no kustomization that uses the file.
	isPartial := a.Object != nil && a.Template == nil && a.Destination == (v1alpha1.ApplicationDestination{})
	if isPartial && !p.IsFile && len(a.has.entries) == 0 && len(a.want.entries) > 0 {
		p.report.say(a.Position, rules.Warning, check.PartialApplication, "%s has no destination; "+
			"if this is a Kustomize patch, its ignoreDifferences will replace those of the Application that it patches", a.Title())
	}
}
