package write

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// keepInDoubt has an Application keep its entries if it may be about to lose them only because this run cannot see all
// that an earlier one did, and reports whether it does.
func (p *planner) keepInDoubt(a *application) bool {
	branched := func(t *editor.Target) bool { return t.HadBranches || t.OldPatch != "" }
	hasBranches := a.IsTemplate() && slices.ContainsFunc(a.targets(), branched)
	if !hasBranches && len(without(a.has.entries, a.want.entries)) == 0 && (a.want.respect || !a.has.respect) {
		return false
	}
	doubt := a.Doubt
	if doubt == nil && a.unrendered != nil && a.unrendered.Reason == repo.MissingPath {
		doubt = a.unrendered
	}
	switch central := filepath.Join(p.Root, rulesfile.Name); {
	case p.Rules == nil && !p.reach.files[repo.RealPath(central)] && exists(central):
		p.report.fail(a.subject(), fmt.Errorf("it would lose entries that may be from %s, which this run does not read; "+
			"run from that folder, or name the file with -r", gitops.Shorten(central)))
	case doubt == nil || p.hasNoRules():
		return false
	case hasBranches && doubt.Reason == repo.NoParent:
		p.report.say(a.Position, rules.Note, check.Given, "%s keeps its entries, which are for the Applications that a parent makes "+
			"of it; to update them, run on a folder that holds that parent too", a.Title())
		a.keep()
		a.given = true
		return true
	case hasBranches, doubt.Reason == repo.Failed, doubt.Download, !p.IsFile && p.unreached().any():
		p.report.fail(a.subject(), fmt.Errorf("it keeps the entries that it has, since %w", doubt))
	default:
		return false
	}
	a.leaveOut("not fully resolved")
	return true
}

// hasNoRules reports whether the user is taking everything out, so that no Application can have rules.
func (p *planner) hasNoRules() bool {
	for _, own := range p.loaded {
		if own.file != nil && (len(own.file.Rules) > 0 || own.file.Marks) {
			return false
		}
	}
	return p.Rules != nil && len(p.Rules.Applications)+len(p.Rules.Rules)+len(p.unreached().files) == 0 && !p.Rules.Marks
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
