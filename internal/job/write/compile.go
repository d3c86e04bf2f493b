package write

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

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
		if !a.IsExpanded() {
			p.chooseRules(a)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, a := range p.apps {
		group.Go(func() error {
			if !a.IsExpanded() && ctx.Err() == nil {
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
	a.rules.RespectAhead, a.rules.HadRespect = a.has.respect && len(app.Entries)+len(app.Overrides) > 0, a.has.respect

	// Entries that need no manifests are the same for every Application, and do not change with the manifests.
	spec, err := app.Compile(*a.rules)
	isEnough := !a.ownsRules && !p.hasSource(a) && isClean(spec, err)
	if isLazy && !isEnough && (len(a.rules.Rules) > 0 || a.rules.Marks || a.rules.OnSync == rules.Keep) {
		m = p.manifests(ctx, a)
	}
	if app.Objects = m.Objects; m.Objects != nil {
		p.matchRules(a, &app)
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
