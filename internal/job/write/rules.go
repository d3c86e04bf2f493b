package write

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

type loadedRules struct {
	file *rules.File
	err  error
}

// errOrphaned keeps a forgotten -r from emptying every file.
var errOrphaned = errors.New("it holds entries that driftrules wrote, but the run has no rules file for it; name one with -r, " +
	"which to remove them need hold only version: 1")

// chooseRules finds all that applies to an Application: the run's own rules if the user named it, the rules files in
// its sources, and the blocks that select it.
func (p *planner) chooseRules(a *application) {
	paths, foreign := p.OwnRules(a.Application)
	var own []rules.Set
	if a.named && p.Rules != nil {
		own = append(own, p.Rules.Set)
	}
	if a.ownsRules = len(paths) > 0; !a.named || !p.NamedRules && !p.hasSource(a) {
		for _, path := range foreign {
			p.report.say(a.Position, rules.Warning, check.NotWritten, "%s does not get %s, since its repoURL is none of this "+
				"repository's remotes; add that remote, or name this repository for that URL with --checkout URL=.", a.Title(), path)
		}
		for _, path := range paths {
			file, err := p.load(path)
			if err != nil {
				a.err, p.plan.Aborted, p.plan.InvalidRules = err, true, true
				return
			}
			own = append(own, file.Set)
		}
	}
	file := cmp.Or(p.Rules, &rules.File{})
	a.rules, a.err = a.Rules(file, own...)
	if a.rules == nil && a.err == nil && !a.has.isEmpty() && (p.Rules == nil || len(foreign) > 0) {
		a.err = errOrphaned
	}
	a.given = a.named && p.isGiven(a, paths)
}

// load reads a rules file once, however many Applications share it.
func (p *planner) load(path string) (*rules.File, error) {
	p.reach.useFile(path)
	result, ok := p.loaded[path]
	if ok {
		return result.file, result.err
	}
	result.file, result.err = rulesfile.Load(p.Limits, path)
	if p.loaded[path] = result; result.err == nil && !p.isRunsRules(path) {
		p.report.add(subject{}, result.file.Notes...)
		if len(result.file.Defaults)+len(result.file.Applications) > 0 {
			p.plan.IdleRules = true
			p.report.say(rules.Position{File: path}, rules.Note, check.NotWritten,
				"its defaults and applications are written only if it is named with -r")
		}
	}
	return result.file, result.err
}

func (p *planner) isRunsRules(path string) bool {
	return slices.ContainsFunc(p.RulesPaths, func(name string) bool { return repo.SameFile(name, path) })
}

// isGiven reports whether a run over the repository would compile a named Application from other manifests or rules.
func (p *planner) isGiven(a *application, ownFiles []string) bool {
	if p.Objects != nil || p.Overridden || p.SourceDir != "" && !p.Deploys(a.Application, p.SourceDir) {
		return true
	}
	if p.Rules == nil {
		return false
	}
	isAmong := func(paths ...string) func(string) bool {
		return func(path string) bool {
			return slices.ContainsFunc(paths, func(other string) bool { return repo.SameFile(path, other) })
		}
	}
	all := func(paths []string, test func(string) bool) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !test(path) })
	}
	central := isAmong(filepath.Join(p.Root, rulesfile.Name), rulesfile.Name, os.Getenv(settings.RulesFileName))
	hasOwn := len(p.Rules.Rules) > 0 || p.Rules.Marks || p.Rules.OnSync != ""
	skipsOwn := (p.NamedRules || p.hasSource(a)) && !all(ownFiles, isAmong(p.RulesPaths...))
	return skipsOwn || hasOwn && !all(p.RulesPaths, isAmong(ownFiles...)) ||
		slices.ContainsFunc(p.Rules.Applications, a.IsSelectedBy) && !all(p.RulesPaths, central)
}
