package controller

import (
	"errors"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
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
}

// known is what the Argo CD API tells of an Application. Without the API, that is nothing.
type known struct {
	objects []*unstructured.Unstructured
	// overrides are the entries in argocd-cm.
	overrides []v1alpha1.ResourceIgnoreDifferences
}

// An askFunc fails if the desired objects cannot be had for now. The overrides may still be known.
type askFunc func() (known, error)

// decide fails if a check refuses the rules or the record is unreadable. The Application must then stay as it is.
func decide(file *rules.File, object *unstructured.Unstructured, ask askFunc) (decision, error) {
	current, err := managed.Read(object)
	if err != nil {
		return decision{}, err
	}
	app := current.Others()
	set, err := file.Select(app.Identities...)
	if err != nil {
		return decision{}, err
	}
	if set == nil {
		change, err := current.Set(ignoredifferences.Spec{})
		return decision{change: change}, err
	}

	told, err := ask()
	d := decision{selected: true, waiting: err}
	app.Objects, app.Overrides = told.objects, withoutDefaults(told.overrides, file.Defaults)
	app.Defaults, app.RespectAhead = file.Defaults, true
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

// withoutDefaults leaves out of argocd-cm's entries what the defaults compile to. Those are checked as rules,
// so that their allow holds.
func withoutDefaults(overrides []v1alpha1.ResourceIgnoreDifferences, defaults []rules.Rule) []v1alpha1.ResourceIgnoreDifferences {
	if len(overrides) == 0 {
		return nil
	}
	compiled, err := normalizers.CompileDefaults(defaults, normalizers.Options{})
	if err != nil {
		return overrides // they cannot have reached argocd-cm
	}
	rest := slices.Clone(overrides)
	for _, entry := range compiled.Entries {
		ours := ignoredifferences.Entry(entry)
		for i, other := range rest {
			if other.Group == ours.Group && other.Kind == ours.Kind {
				rest[i].JSONPointers = without(other.JSONPointers, ours.JSONPointers)
				rest[i].JQPathExpressions = without(other.JQPathExpressions, ours.JQPathExpressions)
			}
		}
	}
	return rest
}

func without(texts, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(unwanted, text) })
}

// enrol adds Respect to a new Application whose objects are unknown, so that it is there by the time of any entry.
func enrol(current *managed.Application, app *argoapp.App, set rules.Set) (managed.Change, error) {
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
func withMarksIgnored(set rules.Set) rules.Set {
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
