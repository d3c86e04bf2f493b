// Package write works out what compile --write changes: which rules and manifests each Application and argocd-cm
// in a file or a directory has, and what its file must then hold.
package write

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Options describe one run.
type Options struct {
	// Path is the file or the directory to edit, and At names further mappings in it.
	Path string
	At   gitops.At
	// Adopt takes over people's entries that the rules give too.
	Adopt bool

	// Rules is the run's rules file, read from RulesPaths, or nil if there is none. NamedRules says that the user
	// chose it, so that the Applications of a single file do not look for their own.
	Rules      *rules.File
	RulesPaths []string
	NamedRules bool

	// SourceDir or Objects are the app of a single file's Application, if the user gave it.
	SourceDir string
	Objects   []*unstructured.Unstructured
	// Namespace, if set, replaces each Application's destination.
	Namespace string

	Limits settings.Limits
	// Render returns the objects of the app in a directory.
	Render func(ctx context.Context, dir string, app render.Request) ([]*unstructured.Unstructured, error)
}

// A Plan is what a run would do.
type Plan struct {
	Changes []gitops.Change
	// Diagnostics are warnings and notes.
	Diagnostics rules.Diagnostics
}

// ErrNoRules says that neither the run nor any Application has a rules file. It is joined with the run's
// [rules.Diagnostics], which may say why.
var ErrNoRules = errors.New("no rules file")

type planner struct {
	Options
	single     bool // Path is a file
	repository *repository
	overrides  []v1alpha1.ResourceIgnoreDifferences
	report     report
	usedRules  map[string]bool // the rules files whose own rules reached an Application
}

// An openFile is one that has targets.
type openFile struct {
	*editor.Editor
	file *gitops.File
}

// New plans a run, and writes nothing. If any file cannot be edited, the error is a [rules.Diagnostics] that holds
// all that was found.
func New(ctx context.Context, options Options) (*Plan, error) {
	info, err := os.Stat(options.Path)
	if err != nil {
		return nil, err
	}
	p := &planner{Options: options, single: !info.IsDir(), usedRules: map[string]bool{}}
	if p.repository, err = findRepository(options.Path, info.IsDir(), options.Limits); err != nil {
		return nil, err
	}
	files, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, p.isWanted) && !p.report.failed {
		return nil, p.nothingFound()
	}
	plan := &Plan{}
	for i, f := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if result := p.edit(ctx, f); result != nil && result.Text != f.file.Text {
			plan.Changes = append(plan.Changes, gitops.Change{Path: f.file.Path, Old: f.file.Data, New: result.Data})
		}
		files[i] = openFile{}
	}
	p.noteUnusedRules()
	plan.Diagnostics = p.report.diagnostics()
	switch {
	case p.report.failed:
		return nil, plan.Diagnostics
	case p.Rules == nil && len(p.repository.rules) == 0:
		return nil, errors.Join(ErrNoRules, plan.Diagnostics)
	}
	return plan, nil
}

// open reads every file first, since an Application is checked against the argocd-cm beside it.
func (p *planner) open(ctx context.Context) ([]openFile, error) {
	paths, err := gitops.Walk(p.Path)
	if err != nil {
		return nil, err
	}
	var files []openFile
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file, err := gitops.Load(path, p.Limits)
		if file == nil {
			p.report.fail(subject{position: rules.Position{File: path.Name}}, err)
			continue
		}
		e, err := editor.Open(file, p.At)
		if err != nil {
			p.report.fail(subject{position: rules.Position{File: path.Name}}, err)
			continue
		}
		for _, line := range e.Strays {
			p.report.say(rules.Position{File: file.Path, Line: line}, rules.Warning, check.NotWritten,
				"these entries are in no mapping that this run recognises, so they may be stale; name it with --at")
		}
		for _, target := range e.Targets {
			if target.Kind == gitops.ConfigMap {
				// One that Argo CD cannot load ignores nothing, and is refused only if it is to get something.
				entries, _ := ignoredifferences.Overrides(target.Data())
				p.overrides = append(p.overrides, entries...)
			}
		}
		if len(e.Targets) > 0 {
			files = append(files, openFile{e, file})
		} else {
			p.report.add(subject{}, e.Diagnostics...)
		}
	}
	return files, nil
}

// isWanted reports whether a file has what the run is for, so that a typo in At does not edit other mappings.
func (p *planner) isWanted(f openFile) bool {
	return len(p.At.Path) == 0 || f.Targets[0].Named || f.file.Template && len(f.file.Documents) == 0
}

func (p *planner) nothingFound() error {
	if len(p.At.Path) > 0 {
		return fmt.Errorf("%s has no mapping at %s; create it first, as {}", p.Path, p.At.Path)
	}
	return fmt.Errorf("%s holds no Application, ApplicationSet, argocd-cm, configs.cm or ArgoCD resource; "+
		"name another mapping with --at, or in a Helm template put the comments %q and %q", p.Path, gitops.BeginComment, gitops.EndComment)
}

// edit returns a file as it is to be, or nil after reporting why it cannot be edited.
func (p *planner) edit(ctx context.Context, f openFile) *gitops.File {
	whole := subject{position: rules.Position{File: f.file.Path}}
	if p.single && !slices.ContainsFunc(f.Targets, func(target *editor.Target) bool { return !target.Unmarked }) {
		p.report.fail(whole, errUnmarked)
		return nil
	}
	jobs := p.jobs(f)
	if p.Adopt {
		for _, j := range jobs {
			j.propose(ctx)
		}
		if err := f.Adopt(); err != nil {
			p.report.fail(whole, err)
			return nil
		}
	}
	failed := false
	for _, j := range jobs {
		if err := j.compile(ctx); err != nil {
			p.report.fail(j.subject(), err)
			failed = true
		}
	}
	if failed {
		return nil
	}
	result, err := f.Result()
	p.report.fail(whole, err)
	p.report.add(subject{}, f.Diagnostics...)
	return result
}

var errUnmarked = fmt.Errorf("in a Helm template we write only between the comments %q and %q; "+
	"put them under ignoreDifferences, or under the data of argocd-cm", gitops.BeginComment, gitops.EndComment)

// A job sets what one target is to get.
type job interface {
	subject() subject
	// propose sets what the rules would give without people's entries. Whatever fails is left for compile to report.
	propose(ctx context.Context)
	compile(ctx context.Context) error
}

func (p *planner) jobs(f openFile) []job {
	var jobs []job
	var apps []*application
	for _, target := range f.Targets {
		if target.Kind == gitops.ConfigMap {
			jobs = append(jobs, configMap{p, target})
			continue
		}
		if target.Node == nil && !p.single && !f.file.Template {
			continue // a patch of an Application's metadata
		}
		app := p.newApplication(target)
		jobs, apps = append(jobs, app), append(apps, app)
	}
	// A file's own rules are for the Applications that deploy SOURCE, if any can be told from the others.
	anyDeploys := p.SourceDir != "" && slices.ContainsFunc(apps, (*application).deploysSource)
	for _, app := range apps {
		app.named = p.single && (!anyDeploys || app.deploysSource())
	}
	return jobs
}

func (p *planner) noteUnusedRules() {
	if p.single || p.Rules == nil {
		return
	}
	for _, rule := range p.Rules.Rules {
		if path, _ := gitops.RealPath(rule.Position.File); !p.usedRules[path] {
			p.report.say(rule.Position, rules.Warning, check.NotWritten, "this file's own rules and presets reach no Application, "+
				"since it is in no source.path; move them into an applications block, or name one Application's file with --write")
			return
		}
	}
}
