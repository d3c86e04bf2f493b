package write

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// reach is what the rules have been used for.
type reach struct {
	files map[string]bool
	// configMap says that the defaults have somewhere to go.
	configMap bool
	unreached *unreached
}

// unreached are the rules files and the blocks that reach no Application.
type unreached struct {
	files  []string
	blocks []rules.Block
}

func (u *unreached) any() bool { return len(u.files)+len(u.blocks) > 0 }

// unreached may be called once every Application has its rules.
func (p *planner) unreached() *unreached {
	if p.reach.unreached != nil {
		return p.reach.unreached
	}
	u := &unreached{}
	for _, path := range p.RulesFiles {
		// The user has named other rules in place of the one at the top.
		isReplaced := p.NamedRules && (repo.SameFile(filepath.Dir(path), p.Path) || repo.SameFile(filepath.Dir(path), "."))
		if !p.reach.files[repo.RealPath(path)] && !p.isRunsRules(path) && !isReplaced {
			u.files = append(u.files, path)
		}
	}
	for _, block := range cmp.Or(p.Rules, &rules.File{}).Applications {
		isSelected := func(a *application) bool { return !a.IsExpanded() && a.IsSelectedBy(block) }
		if !slices.Contains(block.Allow, check.NoApplication) && !slices.ContainsFunc(p.apps, isSelected) {
			u.blocks = append(u.blocks, block)
		}
	}
	p.reach.unreached = u
	return u
}

func (r *reach) useFile(path string) {
	if r.files == nil {
		r.files = map[string]bool{}
	}
	r.files[repo.RealPath(path)] = true
}

// matchRules notes, by position, whether each rule selects one of an app's objects. A preset need not.
//
// It also looks for misspelt paths in the kinds that other Applications define. Those schemas shape no entry, since a
// run on one file does not have them.
func (p *planner) matchRules(a *application, app *argoapp.App) {
	index := match.NewIndex(app.Objects, app.Destination.Namespace)
	a.matches = map[rules.Position]bool{}
	for _, rule := range a.rules.Rules {
		if rule.Preset != "" {
			continue
		}
		selections, _ := match.Selections(&rule) // the parser has checked the target
		var matched, isCustom bool
		for _, s := range selections {
			s, _ = index.WithoutImpossibleNamespace(s)
			for _, object := range index.Select(s) {
				matched, isCustom = true, isCustom || !kube.IsBuiltin(object.GroupKind)
			}
		}
		if a.matches[rule.Position] = matched; isCustom && !p.IsFile {
			schemas := kube.ReadSchemas(p.crds(), app.CRDs, app.Objects)
			a.diagnostics = append(a.diagnostics, match.UnknownPaths(&rule, index, schemas)...)
		}
	}
}

// reportReach names each rules file, block and rule that a run over a directory has no use for.
func (p *planner) reportReach() {
	if p.IsFile {
		return
	}
	for _, path := range p.unreached().files {
		p.plan.LostRules = true
		p.report.say(rules.Position{File: path}, rules.Warning, check.NotWritten, "this rules file reaches no Application, since none "+
			"has its folder in this repository as source.path; "+
			"move it to such a folder, or leave it out with repository.exclude or --exclude")
	}
	for _, path := range slices.DeleteFunc(slices.Clone(p.MisnamedRulesFiles), p.isRunsRules) {
		p.plan.IdleRules = true
		p.report.say(rules.Position{File: path}, rules.Warning, check.NotWritten, "this file is not read, since only %s is looked for; "+
			"rename it, name it with -r, or leave it out with repository.exclude or --exclude", rulesfile.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Config.Generators)) {
		if !slices.ContainsFunc(p.apps, func(a *application) bool { return a.Template != nil && a.Template.SetName == name }) {
			p.plan.IdleRules = true
			p.report.say(p.Rules.Position, rules.Warning, check.NoApplication,
				"repository.generators has answers for %q, but no ApplicationSet under %s has that name", name, p.Path)
		}
	}
	// A rule is known to be idle only if every Application that it reaches was rendered.
	mayMatch := map[rules.Position]bool{}
	for _, a := range p.apps {
		if a.rules == nil {
			continue
		}
		for _, rule := range a.rules.Rules {
			matched, known := a.matches[rule.Position]
			mayMatch[rule.Position] = mayMatch[rule.Position] || matched || !known
		}
	}
	for _, may := range mayMatch {
		p.plan.IdleRules = p.plan.IdleRules || !may
	}
	if p.Rules != nil {
		p.reportRunsRules(mayMatch)
	}
}

func (p *planner) reportRunsRules(mayMatch map[rules.Position]bool) {
	own := p.Rules.Rules
	if p.Rules.Marks {
		own = append(slices.Clip(own), rules.Rule{Position: p.Rules.Position})
	}
	if i := slices.IndexFunc(own, func(rule rules.Rule) bool { return !p.reach.files[repo.RealPath(rule.Position.File)] }); i >= 0 {
		p.plan.LostRules = true
		p.report.say(own[i].Position, rules.Warning, check.NotWritten, "this file's own rules and presets reach no Application, "+
			"since it is in no source.path; move them into an applications block, or name one Application's file with --write")
	}
	for _, block := range p.unreached().blocks {
		p.plan.IdleRules = true
		p.report.say(block.Position, rules.Warning, check.NoApplication, "this block selects no Application under %s; "+
			"correct its select (driftrules apps lists the Applications), or add allow: [%s]", p.Path, check.NoApplication)
	}
	for _, block := range p.Rules.Applications {
		for _, rule := range block.Rules {
			if may, reached := mayMatch[rule.Position]; reached && !may {
				p.report.say(rule.Position, rules.Note, check.NoMatch, "the target matches no object of the selected Applications")
			}
		}
	}
	if len(p.Rules.Defaults) > 0 && !p.reach.configMap {
		p.plan.IdleRules = true
		p.report.say(p.Rules.Defaults[0].Position, rules.Warning, check.NotWritten, "the defaults are not written, since %s holds no "+
			"argocd-cm to edit; add one as a manifest or a Kustomize patch, name a chart's values with --at, "+
			"or merge the output of compile --to argocd-cm yourself", p.Path)
	}
}
