package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// lintOwners judges Applications and argocd-cm together, since the options of the former decide what the latter's entries do.
func lintOwners(owners []*declared.Owner) findings {
	var overrides []stored.Ignore
	var anyRespect string
	for _, owner := range owners {
		if anyRespect = cmp.Or(anyRespect, syncOf(owner).Respect); owner.App == nil {
			overrides = append(overrides, ignoresOf(ignoringEntries(owner)...)...)
		}
	}
	argoCD := diagnose.NewInstallation(overrides)
	var found findings
	for _, owner := range owners {
		l := ownerLinter{&found, owner}
		for _, mistake := range owner.Mistakes {
			if !mistake.Inactive {
				l.report(mistake.Position, mistake.Problem, nil)
			}
		}
		if owner.App != nil {
			entries := ignoringEntries(owner)
			l.entries(argoCD.Judge(ignoresOf(entries...), syncOf(owner)), entries...)
		}
		for _, entry := range owner.Entries {
			if entry.Feature != declared.IgnoreDifferences {
				l.entries(diagnose.Texts(ignoresOf(entry)), entry)
			} else if owner.App == nil {
				// Each stands alone: they run in no order, and may belong to different installations.
				l.entries(argoCD.Judge(ignoresOf(entry), diagnose.Sync{Respect: anyRespect}), entry)
			}
		}
	}
	return found
}

func syncOf(owner *declared.Owner) (sync diagnose.Sync) {
	if owner.App != nil && owner.App.HasRespect() {
		sync.Respect = fmt.Sprintf("%s:%d", owner.Respect.File, owner.Respect.Line)
	}
	sync.ServerSide = owner.App != nil && owner.App.AppliesServerSide()
	return sync
}

func ignoringEntries(owner *declared.Owner) []*declared.Entry {
	return slices.DeleteFunc(slices.Clone(owner.Entries), func(e *declared.Entry) bool { return e.Feature != declared.IgnoreDifferences })
}

// judgedItems are those that Argo CD will read as they stand.
func judgedItems(entry *declared.Entry) []declared.Item {
	isUnjudged := func(i declared.Item) bool { return i.Inactive || declared.IsTemplated(i.List, i.Text) }
	return slices.DeleteFunc(slices.Clone(entry.Items), isUnjudged)
}

func ignoresOf(entries ...*declared.Entry) []stored.Ignore {
	var ignores []stored.Ignore
	for _, entry := range entries {
		for _, item := range judgedItems(entry) {
			ignores = append(ignores, stored.Ignore{Scope: entry.Scope, List: item.List, Text: item.Text})
		}
	}
	return ignores
}

type ownerLinter struct {
	found *findings
	*declared.Owner
}

// entries reports on entries, given a verdict for each of their ignoresOf.
func (l ownerLinter) entries(verdicts []diagnose.Verdict, entries ...*declared.Entry) {
	for _, entry := range entries {
		var anyLoss *diagnose.Problem
		for _, item := range judgedItems(entry) {
			l.item(entry, item, verdicts[0])
			anyLoss, verdicts = cmp.Or(anyLoss, verdicts[0].Loss()), verdicts[1:]
		}
		for _, mistake := range entry.Mistakes {
			if !mistake.Inactive {
				l.reportFix(entry, mistake.Position, *mistake.Problem, mistake.Edit, anyLoss)
			}
		}
	}
}

func (l ownerLinter) item(entry *declared.Entry, item declared.Item, verdict diagnose.Verdict) {
	switch problem := verdict.Problem; {
	case problem.IsDead() && problem.Fixable:
		l.reportFix(entry, item.Position, *about(item, problem), item.Replace(problem.Replacement), verdict.Loss())
		return
	case problem != nil:
		l.report(item.Position, about(item, problem), nil)
	}
	for _, warning := range verdict.Warnings {
		l.report(item.Position, about(item, warning), nil)
	}
}

// reportFix does not bring a dead path or entry to life if it is unclear, or if it would then lose changes.
func (l ownerLinter) reportFix(e *declared.Entry, at rules.Position, p diagnose.Problem, edit *gitops.Edit, loss *diagnose.Problem) {
	if edit != nil && loss != nil {
		p.Advice += fmt.Sprintf("; but once it works it can lose changes (%s), so consider removing it", loss.Check)
	}
	if e.Unclear || loss != nil {
		edit = nil
	}
	l.report(at, &p, edit)
}

// report adds a finding. What compile wrote, it has judged with more knowledge, and only it may change.
func (l ownerLinter) report(at rules.Position, p *diagnose.Problem, edit *gitops.Edit) {
	message := p.Message()
	if l.File.Generated(at.Line) {
		// A rule for several kinds may name a field that only some of them have.
		if !p.IsDead() || p.Check == check.ImpossiblePath || p.Check == check.IndexByValue {
			return
		}
		message, edit = message+" (in the rules file that this was compiled from)", nil
	}
	if !isAllowed(l.File.Outline, at.Line, p.Check) {
		*l.found = append(*l.found, Finding{rules.Diagnostic{Position: at, Severity: p.Severity(), Check: p.Check, Message: message}, edit})
	}
}

// maxQuoted is how much of a pointer or an expression a message repeats.
const maxQuoted = 100

var subjects = map[stored.List]string{stored.Pointers: "pointer %q: %s", stored.JQ: "jq '%s': %s", stored.Managers: "manager %q: %s"}

// about returns a problem that starts by quoting its item.
func about(item declared.Item, problem *diagnose.Problem) *diagnose.Problem {
	text := []rune(strings.Join(strings.Fields(item.Text), " "))
	if len(text) > maxQuoted {
		text = append(text[:maxQuoted], '…')
	}
	quoting := *problem
	quoting.Cause = fmt.Sprintf(subjects[item.List], string(text), problem.Cause)
	return &quoting
}
