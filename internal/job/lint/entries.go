package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// lintOwners judges Applications and argocd-cm together, since the options of the former decide what the latter's entries do.
func lintOwners(argoCD diagnose.Installation, owners []*declared.Owner) findings {
	var overrides []stored.Ignore
	var anyRespect string
	perFile, sealed := map[*gitops.File]int{}, map[*gitops.File]bool{}
	for _, owner := range owners {
		if anyRespect = cmp.Or(anyRespect, syncOf(owner).Respect); owner.App == nil {
			overrides = append(overrides, ignoresOf(entriesOf(owner, declared.IgnoreDifferences)...)...)
		}
		if _, known := sealed[owner.File]; !known {
			sealed[owner.File] = owner.File.IsSealed()
		}
		if owner.Patch == nil || !owner.Patch.InSet {
			perFile[owner.File]++
		}
	}
	argoCD = argoCD.WithOverrides(overrides)
	var found findings
	for _, owner := range owners {
		// A line of standard input is gone once it has been read, and one of a long list is hard to place.
		naming := owner.Name() != "" && (perFile[owner.File] > 1 || owner.File.Path == gitops.StdinName)
		ownerLinter{&found, owner, naming, sealed[owner.File]}.lint(argoCD, anyRespect)
	}
	return found
}

func (l ownerLinter) lint(argoCD diagnose.Installation, anyRespect string) {
	for _, mistake := range l.Mistakes {
		if !mistake.Inactive {
			l.report(mistake.Position, "", mistake.Problem, nil)
		}
	}
	l.noteTemplates()
	if l.App != nil {
		own, ofSet := entriesOf(l.Owner, declared.IgnoreDifferences), entriesOf(l.Owner, declared.IgnoreApplicationDifferences)
		verdicts := argoCD.Judge(ignoresOf(own...), syncOf(l.Owner))
		l.entries(verdicts, own...)
		l.entries(argoCD.JudgeInSet(ignoresOf(ofSet...)), ofSet...)
		l.noteOverwriting(own)
		return
	}
	for _, entry := range l.Entries {
		if entry.Feature == declared.IgnoreDifferences {
			// Each stands alone: they run in no order, and may belong to different installations.
			l.entries(argoCD.Judge(ignoresOf(entry), diagnose.Sync{Respect: anyRespect}), entry)
		} else {
			l.entries(argoCD.Texts(ignoresOf(entry)), entry)
		}
	}
}

// noteTemplates names the first of the owner's entries that a template fills in.
func (l ownerLinter) noteTemplates() {
	computed := slices.Clone(l.Computed)
	for _, entry := range l.Entries {
		for _, item := range entry.Items {
			if declared.IsTemplated(item.List, item.Text) {
				computed = append(computed, item.Position)
			}
		}
	}
	if len(computed) > 0 && !l.File.Generated(computed[0].Line) {
		unread := declared.Unread{Position: computed[0], Cause: "a template fills in this value", Source: "the rendered output"}
		l.found.addUnread(unread, l.File.Outline)
	}
}

// noteOverwriting tells of an Application that people have given entries, and that surely lacks Respect.
func (l ownerLinter) noteOverwriting(entries []*declared.Entry) {
	mayRespect := func(o *declared.Owner) bool { return o.Open || o.Respect.Line > 0 }
	isHandWritten := func(e *declared.Entry) bool {
		return len(e.Items) > 0 && !e.Items[0].Inactive && !l.File.Generated(e.Position.Line)
	}
	if !slices.ContainsFunc(entries, isHandWritten) || slices.ContainsFunc(l.OptionOwners(), mayRespect) {
		return
	}
	// The first to give an Application entries speaks for it: the base, or else one of its patches.
	hasList := func(o *declared.Owner) bool { return o.List.Line > 0 }
	speaksFor := func(base *declared.Owner) bool {
		first := slices.IndexFunc(base.Patches, hasList)
		return !hasList(base) && first >= 0 && base.Patches[first] == l.Owner
	}
	if l.Patch != nil && !slices.ContainsFunc(l.Bases, speaksFor) {
		return
	}
	l.naming = true
	l.report(l.List, "", diagnose.Problemf(check.SyncOverwrites, "its ignored fields are only hidden, and a sync still overwrites them").
		Advise("to keep their live values, add the sync option %s", ignoredifferences.Respect), nil)
}

func syncOf(owner *declared.Owner) (sync diagnose.Sync) {
	for _, o := range owner.OptionOwners() {
		if sync.Respect == "" && o.Respect.Line > 0 {
			sync.Respect = fmt.Sprintf("%s:%d", o.Respect.File, o.Respect.Line)
		}
		if app := o.App; app != nil {
			sync.ServerSide = sync.ServerSide || app.AppliesServerSide()
			sync.ServerSideDiff = sync.ServerSideDiff || app.Strategy() == argoapp.ServerSide
			sync.MutationWebhook = sync.MutationWebhook || app.IncludesMutationWebhook()
		}
	}
	return sync
}

func entriesOf(owner *declared.Owner, feature string) []*declared.Entry {
	return slices.DeleteFunc(slices.Clone(owner.Entries), func(e *declared.Entry) bool { return e.Feature != feature })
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
	// naming says that messages start with the owner's name.
	naming bool
	// sealed is the file's IsSealed.
	sealed bool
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
				l.reportFix(entry, mistake.Position, "", *mistake.Problem, mistake.Edit, anyLoss)
			}
		}
	}
}

func (l ownerLinter) item(entry *declared.Entry, item declared.Item, verdict diagnose.Verdict) {
	switch problem := verdict.Problem; {
	case problem.IsDead() && problem.Fixable:
		l.reportFix(entry, item.Position, quoted(item), *problem, item.Replace(problem.Replacement), verdict.Loss())
		return
	case problem != nil:
		l.report(item.Position, quoted(item), problem, nil)
	}
	for _, warning := range verdict.Warnings {
		l.report(item.Position, quoted(item), warning, nil)
	}
}

// reportFix does not bring a dead path or entry to life if it is unclear, or if it would then lose changes.
func (l ownerLinter) reportFix(
	entry *declared.Entry, at rules.Position, item string, p diagnose.Problem, edit *gitops.Edit, loss *diagnose.Problem,
) {
	if edit != nil && loss != nil {
		p.Advice += fmt.Sprintf("; but once it works it can lose changes (%s), so consider removing it", loss.Check)
	}
	if entry.Unclear || loss != nil {
		edit = nil
	}
	l.report(at, item, &p, edit)
}

// report adds a finding, which may be about an item.
func (l ownerLinter) report(at rules.Position, item string, p *diagnose.Problem, edit *gitops.Edit) {
	f := Finding{Application: declared.Readable(l.Name()), Subject: item, Group: p.Cause, item: item, edit: edit}
	message := p.Message()
	switch {
	// What compile wrote, it has judged with more knowledge. A rule for several kinds may name a field that only some have.
	case l.File.Generated(at.Line) && (!p.IsDead() || p.Check == check.ImpossiblePath || p.Check == check.IndexByValue),
		isAllowed(l.File.Outline, at.Line, p.Check):
		return
	case l.File.Generated(at.Line):
		message, f.edit = message+" (in the rules file that this was compiled from)", nil
	case edit != nil && l.File.Vendored != "":
		message, f.edit = message+" (--fix leaves this copy of another project's file alone)", nil
	case edit != nil && l.sealed:
		message, f.edit = message+" (edit the file with sops, since --fix would break its signature)", nil
	}
	if p.Severity() == rules.Error {
		f.Group = message // each fix is shown
	}
	if l.naming {
		f.Subject = strings.TrimSuffix(l.String()+": "+item, ": ")
	}
	if f.Subject != "" {
		message = f.Subject + ": " + message
	}
	f.Diagnostic = rules.Diagnostic{Position: at, Severity: p.Severity(), Check: p.Check, Message: declared.Readable(message)}
	*l.found = append(*l.found, f)
}

// maxQuoted is how much of a pointer or an expression a message repeats.
const maxQuoted = 100

var quotings = map[stored.List]string{stored.Pointers: "pointer %q", stored.JQ: "jq '%s'", stored.Managers: "manager %q"}

func quoted(item declared.Item) string {
	text := []rune(strings.Join(strings.Fields(item.Text), " "))
	if len(text) > maxQuoted {
		text = append(text[:maxQuoted], '…')
	}
	return fmt.Sprintf(quotings[item.List], string(text))
}
