package write

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An application gives rules to an Application or an ApplicationSet.
type application struct {
	*planner
	place   *editor.Target
	object  *unstructured.Unstructured
	name    string // of the Applications that it makes
	sources []source
	// named says that the user named it, so that it gets the run's own rules and SOURCE.
	named bool

	rendered bool // rendering was tried, with this result
	objects  []*unstructured.Unstructured
	unknown  error // why there are none
}

func (p *planner) newApplication(place *editor.Target) *application {
	identities := place.App().Identities
	a := &application{planner: p, place: place, object: place.Object(), name: identities[len(identities)-1].Name}
	spec, _ := yamlfile.Value(place.Node).(map[string]any)
	a.sources = p.repository.sources(spec)
	return a
}

func (a *application) isSet() bool { return a.object.GetKind() == "ApplicationSet" }

func (a *application) subject() subject {
	name := "Application " + a.name
	if a.isSet() {
		name = "ApplicationSet " + a.object.GetName()
	}
	if gitops.IsMasked(name) || strings.HasSuffix(name, " ") {
		name = "the " + strings.Fields(name)[0]
	}
	return subject{name, rules.Position{File: a.place.File.Path, Line: a.place.Line}}
}

// rules returns all that applies, or nil if nothing does, and the part of it that is the Application's own.
func (a *application) rules() (all *rules.Set, own []rules.Set, err error) {
	if a.named && a.Rules != nil {
		own = append(own, a.Rules.Set)
	}
	if !a.named || !a.NamedRules && !a.hasSource() {
		found, err := a.rulesInSources()
		if err != nil {
			return nil, nil, err
		}
		own = append(own, found...)
	}
	sets := own
	if a.Rules != nil {
		selected, err := a.Rules.Select(a.place.App().Identities...)
		if err != nil {
			return nil, nil, err
		}
		if selected != nil {
			sets = append(slices.Clip(own), *selected)
		}
	}
	if len(sets) == 0 {
		return nil, nil, nil
	}
	joined, err := sets[0].With(sets[1:]...)
	return &joined, own, err
}

func (a *application) propose(ctx context.Context) {
	if set, _, err := a.rules(); set != nil && err == nil {
		if spec, err := a.compileSet(ctx, *set, false); err == nil {
			a.place.Entries = spec.Entries
		}
	}
}

func (a *application) compile(ctx context.Context) error {
	a.place.Entries = nil
	set, own, err := a.rules()
	switch {
	case err != nil:
		return err
	case set == nil && (a.Rules == nil || a.passedOverRules()) && (a.place.HadEntries || a.place.HadRespect):
		return errOrphaned
	case set != nil && a.place.Unmarked:
		a.report.say(a.subject().position, rules.Warning, check.NotWritten, "%s does not get its rules: %v", a.subject().name, errUnmarked)
		return nil
	case set != nil:
		spec, err := a.compileSet(ctx, *set, true)
		if err != nil {
			return err
		}
		a.place.Entries, a.place.Respect = spec.Entries, spec.AddRespect
		a.report.add(a.subject(), withoutSharedMisses(spec.Diagnostics, own)...)
	}
	a.reportLosses(set != nil)
	a.reportPatch()
	return nil
}

// compileSet compiles beside people's entries, or as if there were none.
func (a *application) compileSet(ctx context.Context, set rules.Set, besideTheirs bool) (*ignoredifferences.Spec, error) {
	app := a.place.App()
	if a.varies(app.Namespace) {
		app.Namespace = ""
	}
	app.Namespace = cmp.Or(a.Namespace, app.Namespace)
	if a.Rules != nil {
		app.Defaults = a.Rules.Defaults
	}
	if app.Overrides = a.overrides; !besideTheirs {
		app.Entries, app.Overrides = nil, nil
	}
	// People's entries may by now rely on our Respect, so it outlives our own entries for as long as onSync says keep.
	app.RespectAhead = a.place.HadRespect && len(app.Entries)+len(app.Overrides) > 0

	if !a.ownsManifests() {
		if spec, err := app.Compile(set); !wantsManifests(spec, err) {
			return spec, err
		}
	}
	if len(set.Rules) > 0 || set.Marks || set.OnSync == rules.Keep {
		if err := a.render(ctx, app.Namespace); err != nil {
			return nil, err
		}
	}
	app.Objects = a.objects
	spec, err := app.Compile(set)
	if a.unknown != nil && wantsManifests(spec, err) {
		a.report.say(a.subject().position, rules.Note, check.NotRendered, "%s is compiled without its manifests, since %v; to give them, pass SOURCE and name this file with --write", a.subject().name, a.unknown)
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
		return slices.Contains([]string{check.NeedsManifests, check.OneSidedCondition, check.RemovedItem, check.FrozenList}, d.Check)
	})
}

// withoutSharedMisses drops the notes on rules of blocks that match nothing here: they are meant for many Applications.
func withoutSharedMisses(found rules.Diagnostics, own []rules.Set) rules.Diagnostics {
	isOwn := map[rules.Position]bool{}
	for _, set := range own {
		for _, rule := range set.Rules {
			isOwn[rule.Position] = true
		}
	}
	return slices.DeleteFunc(found, func(d rules.Diagnostic) bool { return d.Check == check.NoMatch && !isOwn[d.Position] })
}

func (a *application) reportLosses(hasRules bool) {
	about := a.subject()
	if a.place.HadEntries && !hasRules {
		a.report.say(about.position, rules.Warning, check.EntriesRemoved, "%s loses all of our entries, since no rules apply to it in this run", about.name)
	}
	app := a.place.App()
	if !a.place.HadRespect || a.place.Respect || slices.Contains(app.SyncOptions, ignoredifferences.Respect) {
		return
	}
	effect := "it has no entries left"
	if len(app.Entries)+len(a.place.Entries)+len(a.overrides) > 0 {
		effect = "a sync will overwrite the fields that it still ignores"
	}
	a.report.say(about.position, rules.Warning, check.RespectRemoved, "%s loses the %s that we added: %s; to keep the option, write it without our comment", about.name, ignoredifferences.Respect, effect)
}

// reportPatch warns of an Application that is not whole. Kustomize replaces its lists rather than merge them.
func (a *application) reportPatch() {
	isPartial := a.object.GetKind() == "Application" && !a.place.File.Template && yamlfile.Lookup(a.place.Node, "destination") == nil
	if isPartial && !a.single && !a.place.HadEntries && len(a.place.Entries) > 0 {
		a.report.say(a.subject().position, rules.Warning, check.PartialApplication, "%s has no destination; if this is a Kustomize patch, its ignoreDifferences will replace those of the Application that it patches", a.subject().name)
	}
}
