// Package write works out what compile --write changes: which rules each Application and argocd-cm in a file or a
// directory has, and what the files must then hold.
package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Options describe one run.
type Options struct {
	// Adopt takes over the hand-written entries that the rules give too.
	Adopt bool

	// Rules is the run's rules file, read from RulesPaths, or nil if there is none. NamedRules says that the user
	// chose it, so that the Applications of a single file do not look for their own.
	Rules      *rules.File
	RulesPaths []string
	NamedRules bool

	// SourceDir or Objects are the app of a single file's Application, if the user gave it.
	SourceDir string
	Objects   []*unstructured.Unstructured
	// Overridden says that flags change how it is rendered.
	Overridden bool
	// RenderAll has a single file's Applications rendered even where the rules have no need of it.
	RenderAll bool
}

// A Plan is what a run would do.
type Plan struct {
	Changes     []gitops.Change
	Diagnostics rules.Diagnostics
	// Aborted says that no file may be changed. Without it, an error among the Diagnostics concerns only the
	// Applications that it names, which keep their entries.
	Aborted bool
	// InvalidRules says that an Application's rules file is the cause.
	InvalidRules bool
	// HasRules says that the run or an Application has a rules file.
	HasRules bool
	// LostRules says that a rules file, or the run's own rules, reach no Application. IdleRules says so of a block, a
	// rule or the defaults.
	LostRules, IdleRules bool
	Listing              Listing
}

type planner struct {
	Options
	*repo.Repository
	plan   Plan
	report report
	reach  reach

	// onDisk has the Applications as they are, and apps as people wrote them, with what each is to get.
	onDisk *repo.Resolved
	apps   []*application
	byApp  map[*repo.Application]*application
	loaded map[string]loadedRules
	// crds returns those that any Application deploys.
	crds func() []*unstructured.Unstructured
}

// New plans a run, and writes nothing.
func New(ctx context.Context, repository *repo.Repository, options Options) (*Plan, error) {
	p := &planner{Options: options, Repository: repository, loaded: map[string]loadedRules{}}
	if !slices.ContainsFunc(p.Files, p.isWanted) && len(p.Unreadable) == 0 && (len(p.At.Path) > 0 || !p.BuildsApps()) {
		return nil, p.nothingFound()
	}
	p.reportFiles()
	var err error
	if p.onDisk, err = p.Resolve(ctx, repo.OnDisk); err != nil {
		return nil, err
	}
	p.crds = sync.OnceValue(func() []*unstructured.Unstructured { return p.CRDs(ctx, p.onDisk) })
	p.report.add(subject{}, p.onDisk.Unbuilt...)
	if p.Adopt {
		if err := p.adopt(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.compileAll(ctx, true); err != nil {
		return nil, err
	}
	p.distribute(ctx)
	edited := p.edit()
	if err := p.prove(ctx, edited); err != nil {
		return nil, err
	}
	p.reportReach()
	p.plan.Aborted = p.plan.Aborted || p.IsFile && p.report.failed
	for _, f := range p.Files {
		if result := edited(f); result != f.OnDisk && !p.plan.Aborted {
			p.plan.Changes = append(p.plan.Changes, gitops.Change{Path: f.OnDisk.Path, Old: f.OnDisk.Data, New: result.Data})
		}
	}
	p.plan.Diagnostics, p.plan.HasRules, p.plan.Listing = p.report.diagnostics(), p.Rules != nil || len(p.loaded) > 0, p.listing()
	return &p.plan, nil
}

// isWanted reports whether a file has what the run is for, so that a typo in At does not edit other mappings.
func (p *planner) isWanted(f *repo.File) bool {
	if len(f.Targets) == 0 {
		return f.OnDisk.Template && !p.IsFile && len(p.At.Path) == 0
	}
	return len(p.At.Path) == 0 || f.Targets[0].Named || f.OnDisk.Template && len(f.OnDisk.Documents) == 0
}

func (p *planner) nothingFound() error {
	if len(p.At.Path) > 0 {
		return fmt.Errorf("%s has no mapping at %s; create it first, as {}", p.Path, p.At.Path)
	}
	return fmt.Errorf("%s holds no Application, ApplicationSet, argocd-cm, configs.cm or ArgoCD resource; "+
		"name another mapping with --at, or in a Helm template put the comments %q and %q", p.Path, gitops.BeginComment, gitops.EndComment)
}

var errUnmarked = errors.New("in a Helm template, driftrules writes only between the comments \"" + gitops.BeginComment + "\" and \"" +
	gitops.EndComment + "\"; put them under ignoreDifferences, or under the data of argocd-cm")

func (p *planner) reportFiles() {
	p.report.add(subject{}, p.LeftAlone...)
	for _, err := range p.Unreadable {
		if !p.IsFile {
			err = withAdvice(err, "to leave the file out, name it in repository.exclude or with --exclude")
		}
		p.report.fail(subject{}, err)
	}
	for _, f := range p.Files {
		at := rules.Position{File: f.OnDisk.Path}
		if p.IsFile && !slices.ContainsFunc(f.Targets, func(target *editor.Target) bool { return !target.Unmarked }) {
			p.report.fail(subject{position: at}, errUnmarked)
			p.plan.Aborted = true
		}
		for _, at.Line = range f.Strays {
			p.report.say(at, rules.Warning, check.NotWritten,
				"these entries are in no mapping that this run recognises, so they may be stale; name it with --at")
		}
	}
}

// adopt compiles as if nobody had written an entry, and removes the hand-written entries that say the same.
func (p *planner) adopt(ctx context.Context) error {
	said := p.report
	p.report = report{}
	if err := p.compileAll(ctx, false); err != nil {
		return err
	}
	// Whatever failed fails again when the rest is compiled.
	p.report, p.reach = said, reach{}
	for target, apps := range p.byDeclaration() {
		if !slices.ContainsFunc(apps, func(a *application) bool { return a.keeps || !a.want.sameEntries(apps[0].want) }) {
			target.Entries = apps[0].want.entries
		}
	}
	for _, f := range p.Files {
		p.report.fail(subject{position: rules.Position{File: f.OnDisk.Path}}, f.Adopt())
		for _, target := range f.Targets {
			target.Entries, target.Keys = nil, nil
		}
	}
	return nil
}

// edit returns the files as they are to be. One that cannot be edited stays as it is, and so do its Applications.
func (p *planner) edit() repo.Version {
	results, failed := map[*repo.File]*gitops.File{}, map[*editor.Target]bool{}
	for _, f := range p.Files {
		result, err := f.Result()
		if results[f] = f.OnDisk; err == nil && result.Text != f.OnDisk.Text {
			results[f] = result
		}
		p.report.fail(subject{position: rules.Position{File: f.OnDisk.Path}}, err)
		p.report.add(subject{}, f.Diagnostics...)
		for _, target := range f.Targets {
			failed[target] = err != nil
		}
	}
	for _, a := range p.apps {
		if slices.ContainsFunc(a.targets(), func(target *editor.Target) bool { return failed[target] }) {
			a.leaveOut("file not editable")
		}
	}
	return func(f *repo.File) *gitops.File { return results[f] }
}
