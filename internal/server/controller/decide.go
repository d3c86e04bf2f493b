package controller

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A decision is what the rules ask of one Application.
type decision struct {
	selected    bool
	change      managed.Change
	diagnostics rules.Diagnostics
	// waiting says why the desired objects are unknown. The change then removes nothing.
	waiting error
	// held says what the change leaves in place against the rules, and why.
	held string
	// compiled has the rules behind each entry, and onSync is where that key stands.
	compiled []normalizers.Entry
	onSync   rules.Position
}

// A readFunc adds what the Argo CD API tells of an Application. It fails if the desired objects cannot be had for now.
// It may still have set the overrides.
type readFunc func(app *argoapp.App) error

// decide fails if a check refuses the rules or the record is unreadable. The Application must then stay as it is.
func decide(file *rules.File, object *unstructured.Unstructured, read readFunc) (decision, error) {
	return decideKeeping(removal{}, file, object, read)
}

// decideKeeping leaves some of what is managed in place. The checks see that as the Application's own.
func decideKeeping(kept removal, file *rules.File, object *unstructured.Unstructured, read readFunc) (decision, error) {
	current, err := managed.Read(object)
	if err != nil {
		return decision{}, err
	}
	app, keptEntries := current.Unmanaged(), current.Only(kept.ignores)
	app.Entries = append(app.Entries, keptEntries...)
	if kept.respect {
		app.SyncOptions = append(app.SyncOptions, ignoredifferences.Respect)
	}
	set, err := app.Rules(file)
	if err != nil {
		return decision{}, err
	}
	if set == nil {
		return decision{change: current.Set(ignoredifferences.Spec{Entries: keptEntries, AddRespect: kept.respect})}, nil
	}

	d := decision{selected: true, waiting: read(app), onSync: set.Position}
	set.RespectAhead, set.HadRespect = true, current.HasRespect()
	if d.waiting != nil {
		d.change = respectOnly(current, app, *set)
		return d, nil //nolint:nilerr // waiting is part of the decision
	}
	compiled, err := app.Compile(withMarksIgnored(*set))
	if err != nil {
		return decision{}, err
	}
	compiled.Entries, compiled.AddRespect = slices.Concat(keptEntries, compiled.Entries), compiled.AddRespect || kept.respect
	d.diagnostics, d.compiled, d.change = compiled.Diagnostics, compiled.Compiled, current.Set(*compiled)
	return d, nil
}

// respectOnly adds Respect to a new Application whose objects are unknown, so that it is there by the time of any entry.
func respectOnly(current *managed.Application, app *argoapp.App, set argoapp.Rules) managed.Change {
	set.Rules, set.Marks = nil, false
	// A refusal is not reported: the objects may yet show that the hazard is none.
	if compiled, err := app.Compile(set); err == nil && !current.HasRecord() {
		return current.Set(*compiled)
	}
	return managed.Change{}
}

// withMarksIgnored also ignores each mark's own annotation, so that committing a mark calls for no sync.
func withMarksIgnored(set argoapp.Rules) argoapp.Rules {
	if !set.Marks {
		return set
	}
	set.Rules = slices.Clone(set.Rules)
	for _, mark := range []string{rules.Mark, rules.ArgoMark} {
		path := []string{fieldpath.Of("metadata", "annotations", mark).String()}
		rule := rules.Rule{Name: "marks", Target: rules.Target{Has: path}, Paths: path, Allow: set.Allow, Position: set.Position}
		set.Rules = append(set.Rules, rule)
	}
	return set
}
