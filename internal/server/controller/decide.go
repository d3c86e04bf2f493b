package controller

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A decision is what the rules ask of one Application.
type decision struct {
	selected    bool
	change      managed.Change
	diagnostics rules.Diagnostics
	// waiting says why the desired objects are unknown. The change then removes nothing.
	waiting error
}

// An askFunc adds what the Argo CD API tells of an Application. It fails if the desired objects cannot be had for now.
// It may still have set the overrides.
type askFunc func(app *argoapp.App) error

// decide fails if a check refuses the rules or the record is unreadable. The Application must then stay as it is.
func decide(file *rules.File, object *unstructured.Unstructured, ask askFunc) (decision, error) {
	current, err := managed.Read(object)
	if err != nil {
		return decision{}, err
	}
	app := current.Others()
	set, err := app.Rules(file)
	if err != nil {
		return decision{}, err
	}
	if set == nil {
		change, err := current.Set(ignoredifferences.Spec{})
		return decision{change: change}, err
	}

	d := decision{selected: true, waiting: ask(app)}
	set.RespectAhead = true
	if d.waiting != nil {
		d.change, err = enrol(current, app, *set)
		return d, err
	}
	compiled, err := app.Compile(withMarksIgnored(*set))
	if err != nil {
		return decision{}, err
	}
	d.diagnostics = compiled.Diagnostics
	d.change, err = current.Set(*compiled)
	return d, err
}

// enrol adds Respect to a new Application whose objects are unknown, so that it is there by the time of any entry.
func enrol(current *managed.Application, app *argoapp.App, set argoapp.Rules) (managed.Change, error) {
	if current.Enrolled() {
		return managed.Change{}, nil
	}
	set.Rules, set.Marks = nil, false
	compiled, err := app.Compile(set)
	// The objects may yet show that the hazard is none.
	if _, refused := errors.AsType[rules.Diagnostics](err); refused {
		return managed.Change{}, nil
	}
	if err != nil {
		return managed.Change{}, err
	}
	return current.Set(*compiled)
}

// withMarksIgnored also ignores each mark's own annotation, so that committing a mark calls for no sync.
func withMarksIgnored(set argoapp.Rules) argoapp.Rules {
	if !set.Marks {
		return set
	}
	set.Rules = slices.Clone(set.Rules)
	for _, mark := range []string{rules.Mark, rules.ArgoMark} {
		path := []string{fieldpath.Of("metadata", "annotations", mark).String()}
		set.Rules = append(set.Rules, rules.Rule{Name: "marks", Target: rules.Target{Has: path}, Paths: path, Allow: set.Allow, Position: set.Position})
	}
	return set
}
