package write

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An addition is what driftrules adds to one Application.
type addition struct {
	entries []stored.Entry
	respect bool
	// patch is a block for the templatePatch of an ApplicationSet.
	patch string
}

func (a addition) sameEntries(other addition) bool {
	return a.patch == other.patch && equality.Semantic.DeepEqual(a.entries, other.entries)
}

func (a addition) equal(other addition) bool {
	return a.respect == other.respect && a.sameEntries(other)
}

func (a addition) isEmpty() bool { return a.equal(addition{}) }

// An application is one Application as people wrote it, with what it has from an earlier run and what it is to get.
type application struct {
	*repo.Application
	has, want addition
	// rules is nil if none reach it.
	rules *argoapp.Rules
	// named says that the user named it, so that it gets the run's own rules and SOURCE.
	named bool
	// ownsRules says that its rules were written for these very manifests, which are then always used.
	ownsRules bool
	// given says that a run over a directory would not find its rules or its manifests.
	given bool
	// keeps says that it keeps what it has, and leftOut why that is not what the rules give.
	keeps   bool
	leftOut string

	// objects counts its manifests, unless unrendered says why there are none.
	objects    int
	unrendered *repo.Problem
	// matches holds, for each of its rules that is no preset's, whether it selects an object.
	matches map[rules.Position]bool

	diagnostics rules.Diagnostics
	err         error
}

func (a *application) subject() subject { return subject{a.Title(), a.Position} }

// declaration is the Application to edit for this one.
func (a *application) declaration() *repo.Application { return cmp.Or(a.Set, a.Application) }

// targets are all that it is made from.
func (a *application) targets() []*editor.Target {
	d := a.declaration()
	return slices.DeleteFunc(append([]*editor.Target{d.Declared}, d.Patches...), func(t *editor.Target) bool { return t == nil })
}

func (a *application) keep() { a.keeps, a.want = true, a.has }

func (a *application) leaveOut(why string) {
	a.keep()
	a.leftOut = cmp.Or(a.leftOut, why)
}

// isExpanded reports whether it is an ApplicationSet that is compiled through the Applications that it generates.
func (a *application) isExpanded() bool { return len(a.Generated) > 0 && a.Unexpanded == nil }

// compileAll sets what each Application and argocd-cm is to get, beside the hand-written entries or as if there were none.
func (p *planner) compileAll(ctx context.Context, withHandWritten bool) error {
	resolved, err := p.Resolve(ctx, repo.HandWritten)
	if err != nil {
		return err
	}
	p.apps, p.byApp = nil, map[*repo.Application]*application{}
	// A file's own rules are for the Applications that deploy SOURCE, if any can be told from the others.
	deploys := func(a *repo.Application) bool { return p.SourceDir != "" && p.Deploys(a, p.SourceDir) }
	anyDeploys := slices.ContainsFunc(resolved.Applications, deploys)
	for _, found := range resolved.Applications {
		a := &application{Application: found, named: p.IsFile && (!anyDeploys || deploys(found))}
		p.apps, p.byApp[found] = append(p.apps, a), a
		if a.has = p.written(a); !withHandWritten {
			a.Entries, a.Overrides = nil, nil
		}
		if !a.isExpanded() {
			p.chooseRules(a)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, a := range p.apps {
		group.Go(func() error {
			if !a.isExpanded() && ctx.Err() == nil {
				p.compile(ctx, a)
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, a := range p.apps {
		p.reportCompiled(a)
	}
	p.compileConfigMaps(withHandWritten)
	return nil
}

// written returns what earlier runs have given an Application: all that it has on disk, less what people wrote.
func (p *planner) written(a *application) addition {
	onDisk := p.onDisk.Find(a.Application)
	if target := a.Declared; target != nil && (onDisk == nil || a.Object == nil) {
		return addition{entries: target.OldEntries, respect: target.HadRespect}
	}
	if onDisk == nil {
		return addition{}
	}
	return addition{entries: without(onDisk.Entries, a.Entries), respect: onDisk.HasRespect() && !a.HasRespect()}
}

// without takes the first of each of the unwanted entries out.
func without(entries, unwanted []stored.Entry) []stored.Entry {
	entries = slices.Clone(entries)
	for _, entry := range unwanted {
		if i := slices.IndexFunc(entries, func(other stored.Entry) bool { return equality.Semantic.DeepEqual(entry, other) }); i >= 0 {
			entries = slices.Delete(entries, i, i+1)
		}
	}
	return entries
}

func (p *planner) hasSource(a *application) bool {
	return a.named && (p.SourceDir != "" || p.Objects != nil)
}

// manifests returns an Application's objects, or nil if it is to be compiled without them.
func (p *planner) manifests(ctx context.Context, a *application) (m repo.Manifests) {
	var err error
	switch {
	case a.named && p.Objects != nil:
		m.Objects = p.Objects
	case a.named:
		m, err = p.Manifests(ctx, a.Application, p.SourceDir)
	default:
		m, err = p.Manifests(ctx, a.Application, "")
	}
	a.objects = len(m.Objects)
	if a.unrendered, _ = errors.AsType[*repo.Problem](err); m.IsRemote && !p.Config.Remote || a.objects == 0 {
		return repo.Manifests{} // apps has downloaded what --write would not
	}
	return m
}

// compile sets what one Application is to get. It runs beside others, so it changes nothing but the Application.
func (p *planner) compile(ctx context.Context, a *application) {
	var m repo.Manifests
	isLazy := p.IsFile && !p.RenderAll
	if !isLazy {
		m = p.manifests(ctx, a)
	}
	if a.rules == nil {
		return
	}
	app := *a.App
	if a.IsTemplate() && repo.IsTemplated(app.Destination.Namespace) {
		app.Destination.Namespace = ""
	}
	// Hand-written entries may by now rely on the Respect that was added, so it stays for as long as onSync says keep.
	a.rules.RespectAhead = a.has.respect && len(app.Entries)+len(app.Overrides) > 0

	// Entries that need no manifests are the same for every Application, and do not change with the manifests.
	spec, err := app.Compile(*a.rules)
	isEnough := !a.ownsRules && !p.hasSource(a) && isClean(spec, err)
	if isLazy && !isEnough && (len(a.rules.Rules) > 0 || a.rules.Marks || a.rules.OnSync == rules.Keep) {
		m = p.manifests(ctx, a)
	}
	if app.Objects = m.Objects; m.Objects != nil {
		a.matches = matches(a.rules.Rules, &app)
		exact, exactErr := app.Compile(*a.rules)
		// An earlier run that was given SOURCE wrote the exact form, which is no less right.
		if !isEnough || !isClean(exact, exactErr) || a.has.sameEntries(addition{entries: exact.Entries}) {
			spec, err = exact, exactErr
		} else {
			spec.Diagnostics = exact.Diagnostics
		}
	} else if refusal := p.withoutManifests(a, spec, err); refusal != nil {
		spec, err = nil, refusal
	}
	if a.err = err; err == nil {
		a.want, a.diagnostics = addition{entries: spec.Entries, respect: spec.AddRespect}, append(a.diagnostics, spec.Diagnostics...)
	}
}

func diagnosticsOf(spec *ignoredifferences.Spec, err error) rules.Diagnostics {
	if spec != nil {
		return spec.Diagnostics
	}
	found, _ := errors.AsType[rules.Diagnostics](err)
	return found
}

// isClean reports whether compiling drew no error and no warning.
func isClean(spec *ignoredifferences.Spec, err error) bool {
	return err == nil && !slices.ContainsFunc(spec.Diagnostics, func(d rules.Diagnostic) bool { return d.Severity != rules.Note })
}

// withoutManifests returns an error if an Application that could not be rendered must keep the entries that it has.
func (p *planner) withoutManifests(a *application, spec *ignoredifferences.Spec, err error) error {
	problem := a.unrendered
	if problem == nil {
		if p.hasSource(a) && len(a.rules.Rules) > 0 {
			return errors.New(p.SourceDir + " holds no Kubernetes objects")
		}
		return nil
	}
	// A warning about a hand-written entry stands at the set, and says nothing against the rules.
	fallsShort := slices.ContainsFunc(diagnosticsOf(spec, err), func(d rules.Diagnostic) bool {
		return d.Severity == rules.Error || d.Severity == rules.Warning && d.Position != a.rules.Position
	})
	hasFailed := problem.Reason == repo.Failed || problem.Download
	severity, outcome := rules.Note, " is compiled without its manifests, since "
	switch {
	case p.hasSource(a), problem.Download && p.Config.Remote, hasFailed && fallsShort:
		return problem
	case err != nil:
		severity, outcome = rules.Error, " keeps its entries: its rules are refused without its manifests, and "
	case hasFailed, problem.Reason == repo.MissingPath && len(a.Sources) > 0:
		severity = rules.Warning
	case !fallsShort:
		return nil
	}
	a.diagnostics = append(a.diagnostics, rules.Diagnostic{
		Position: a.Position, Severity: severity, Check: check.NotRendered, Message: a.Title() + outcome + problem.Error(),
	})
	return nil
}

// reportCompiled says what compiling found, and settles which Applications keep what they have.
func (p *planner) reportCompiled(a *application) {
	if a.Cycle != nil {
		p.report.say(a.Position, rules.Note, check.Cycle, "%s", cycleMessage(a.Application))
	}
	if a.isExpanded() {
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
	case a.Set != nil && a.Set.Unexpanded != nil:
		a.keep() // the set is compiled as a template
		return
	case a.rules == nil && a.err == nil:
	case a.err == nil && a.want.equal(a.has):
	case a.err == nil && (target == nil || target.Unmarked) && len(a.declaration().Patches) == 0:
		if !p.plan.Aborted {
			p.report.add(subject{}, unwritable(a))
		}
		a.leaveOut("nowhere to write")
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

func (a *application) whyRefused() string {
	if a.unrendered != nil && a.rules != nil {
		return "no manifests"
	}
	return "refused"
}

func unwritable(a *application) rules.Diagnostic {
	d := a.declaration()
	why := errUnmarked.Error()
	if d.Declared == nil && !d.InTemplate {
		why = "it is declared outside the files that this run edits; run on a directory that holds that file, " +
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
