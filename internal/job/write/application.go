package write

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An application gives rules to an Application or an ApplicationSet.
type application struct {
	*planner
	target  *editor.Target
	app     *argoapp.App
	sources []source
	// named says that the user named it, so that it gets the run's own rules and SOURCE.
	named bool

	rendered bool // rendering was tried, with this result
	objects  []*unstructured.Unstructured
	unknown  error // why there are none
}

func (p *planner) newApplication(target *editor.Target) *application {
	app := target.App()
	a := &application{planner: p, target: target, app: app, sources: p.repository.sources(app)}
	return a
}

func (a *application) subject() subject {
	name := a.app.String()
	if gitops.IsMasked(name) || strings.HasSuffix(name, " ") {
		name = "the " + strings.Fields(name)[0]
	}
	return subject{name, rules.Position{File: a.target.File.Path, Line: a.target.Line}}
}

// rules returns all that applies, or nil if nothing does.
func (a *application) rules() (*argoapp.Rules, error) {
	var own []rules.Set
	if a.named && a.Rules != nil {
		own = append(own, a.Rules.Set)
	}
	if !a.named || !a.NamedRules && !a.hasSource() {
		found, err := a.rulesInSources()
		if err != nil {
			return nil, err
		}
		own = append(own, found...)
	}
	return a.app.Rules(cmp.Or(a.Rules, &rules.File{}), own...)
}

func (a *application) propose(ctx context.Context) {
	if set, err := a.rules(); set != nil && err == nil {
		if spec, err := a.compileSet(ctx, *set, false); err == nil {
			a.target.Entries = spec.Entries
		}
	}
}

func (a *application) compile(ctx context.Context) error {
	a.target.Entries = nil
	set, err := a.rules()
	switch {
	case err != nil:
		return err
	case set == nil && (a.Rules == nil || a.passedOverRules()) && (a.target.HadEntries || a.target.HadRespect):
		return errOrphaned
	case set != nil && a.target.Unmarked:
		a.report.say(a.subject().position, rules.Warning, check.NotWritten, "%s does not get its rules: %v", a.subject().name, errUnmarked)
		return nil
	case set != nil:
		spec, err := a.compileSet(ctx, *set, true)
		if err != nil {
			return err
		}
		a.target.Entries, a.target.Respect = spec.Entries, spec.AddRespect
		a.report.add(a.subject(), spec.Diagnostics...)
	}
	a.reportLosses(set != nil)
	a.reportPatch()
	return nil
}

// compileSet compiles beside people's entries, or as if there were none.
func (a *application) compileSet(ctx context.Context, set argoapp.Rules, withHandWritten bool) (*ignoredifferences.Spec, error) {
	app := a.target.App()
	if a.varies(app.Destination.Namespace) {
		app.Destination.Namespace = ""
	}
	app.Destination.Namespace = cmp.Or(a.Namespace, app.Destination.Namespace)
	if app.Overrides = a.overrides; !withHandWritten {
		app.Entries, app.Overrides = nil, nil
	}
	// People's entries may by now rely on our Respect, so it outlives our own entries for as long as onSync says keep.
	set.RespectAhead = a.target.HadRespect && len(app.Entries)+len(app.Overrides) > 0

	if !a.ownsManifests() {
		if spec, err := app.Compile(set); !wantsManifests(spec, err) {
			return spec, err
		}
	}
	if len(set.Rules) > 0 || set.Marks || set.OnSync == rules.Keep {
		if err := a.render(ctx, app.Destination.Namespace); err != nil {
			return nil, err
		}
	}
	app.Objects = a.objects
	spec, err := app.Compile(set)
	if a.unknown != nil && wantsManifests(spec, err) {
		a.report.say(a.subject().position, rules.Note, check.NotRendered, "%s is compiled without its manifests, since %v; "+
			"to give them, pass SOURCE and name this file with --write", a.subject().name, a.unknown)
	}
	return spec, err
}

// wantsManifests reports whether compiling without them fell short.
func wantsManifests(spec *ignoredifferences.Spec, err error) bool {
	found, _ := errors.AsType[rules.Diagnostics](err)
	if spec != nil {
		found = spec.Diagnostics
	}
	return slices.ContainsFunc(found, func(d rules.Diagnostic) bool {
		return slices.Contains(hazard.Checks, d.Check) ||
			slices.Contains([]string{check.NeedsManifests, check.OneSidedCondition, check.ShiftedIndex}, d.Check)
	})
}

func (a *application) reportLosses(hasRules bool) {
	about := a.subject()
	if a.target.HadEntries && !hasRules {
		a.report.say(about.position, rules.Warning, check.EntriesRemoved,
			"%s loses all of our entries, since no rules apply to it in this run", about.name)
	}
	app := a.target.App()
	if !a.target.HadRespect || a.target.Respect || app.HasRespect() {
		return
	}
	effect := "it has no entries left"
	if len(app.Entries)+len(a.target.Entries)+len(a.overrides) > 0 {
		effect = "a sync will overwrite the fields that it still ignores"
	}
	a.report.say(about.position, rules.Warning, check.RespectRemoved, "%s loses the %s that we added: %s; "+
		"to keep the option, write it without our comment", about.name, ignoredifferences.Respect, effect)
}

// reportPatch warns of an Application that is not whole. Kustomize replaces its lists rather than merge them.
func (a *application) reportPatch() {
	isPartial := a.target.Object().GetKind() == "Application" &&
		!a.target.File.Template && yamlfile.Lookup(a.target.Node, "destination") == nil
	if isPartial && !a.single && !a.target.HadEntries && len(a.target.Entries) > 0 {
		a.report.say(a.subject().position, rules.Warning, check.PartialApplication, "%s has no destination; "+
			"if this is a Kustomize patch, its ignoreDifferences will replace those of the Application that it patches", a.subject().name)
	}
}
