// Package appset works out the Applications that an ApplicationSet generates, as the controller of Argo CD 3.4 does.
//
// Argo CD's own generators are not linked: they bring every Git provider's SDK, and their types would drop newer fields.
// An end-to-end scenario holds this package to the real controller.
package appset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/settings"
)

// Inputs are what generators read.
type Inputs struct {
	// Repository opens a Git repository for the git generator. Its errors are passed on, wrapped.
	// Return one Listing for each repository, and its folders are read once for all sets.
	Repository func(ctx context.Context, url, revision string) (fs.FS, error)
	// Clusters are the clusters that have a Secret. Nil means that they are unknown; empty means that there is only the local one.
	Clusters []Cluster
	// Answers are what a generator that calls a service would get. Nil means that they are unknown.
	Answers []map[string]any
	// ArgoCD is the release whose controller expands the set.
	ArgoCD argoversion.Version
	// Limit bounds the number of Applications. The default is Limits.Generated.
	Limit settings.Limit
	// Limits bound the files that are read and what templates produce. The default is settings.DefaultLimits.
	Limits settings.Limits
}

// With an error that matches one of these, Expand also returns the Applications that the error does not concern.
var (
	// ErrNeedsService is about a generator that calls a service, where Inputs has no Answers.
	ErrNeedsService = errors.New("calls a service")
	// ErrNeedsClusters is about a clusters generator, where Inputs has no Clusters.
	ErrNeedsClusters = errors.New("needs the list of clusters")
	// ErrBadName is about Applications that share a name, or have an invalid one. Argo CD creates none of them.
	ErrBadName = errors.New("cannot be created")
)

// Expand returns the Applications of a set, in the set's namespace and without finalizers.
//
// If a template or a generator is at fault, Argo CD creates no Application at all, and none is returned. If only an input
// is lacking (see ErrNeedsService, and the errors of Inputs.Repository), those of the other generators come with the error.
func Expand(ctx context.Context, set *unstructured.Unstructured, in Inputs) ([]*unstructured.Unstructured, error) {
	spec, err := decode[setSpec](set.Object["spec"])
	if err != nil {
		return nil, fmt.Errorf("spec: %w", err)
	}
	in.Limits = cmp.Or(in.Limits, settings.DefaultLimits())
	in.Limit = cmp.Or(in.Limit, in.Limits.Generated)
	templates, err := newRenderer(ctx, spec.GoTemplate, spec.GoTemplateOptions, in.Limits)
	if err != nil {
		return nil, err
	}
	e := &expansion{Inputs: in, spec: spec, namespace: set.GetNamespace(), templates: templates, listings: map[gitSource]*Listing{}}

	// A template notices the context only between two function calls, and one call may be slow.
	var apps []*unstructured.Unstructured
	done := make(chan error, 1)
	go func() {
		var err error
		apps, err = e.applications(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return apps, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

type setSpec struct {
	GoTemplate           bool             `json:"goTemplate"`
	GoTemplateOptions    []string         `json:"goTemplateOptions"`
	ApplyNestedSelectors bool             `json:"applyNestedSelectors"`
	Generators           []map[string]any `json:"generators"`
	Template             map[string]any   `json:"template"`
	TemplatePatch        *string          `json:"templatePatch"`
}

// An expansion is the work on one set.
type expansion struct {
	Inputs
	spec      setSpec
	namespace string
	templates *renderer
	listings  map[gitSource]*Listing
}

// A missingInput is an error that Argo CD would not have, since it has the input.
type missingInput struct{ error }

func (m missingInput) Unwrap() error { return m.error }

func (e *expansion) applications(ctx context.Context) ([]*unstructured.Unstructured, error) {
	type batch struct {
		template map[string]any
		params   []params
	}
	var batches []batch
	var missing []error
	count := 0
	for i, generator := range e.spec.Generators {
		kinds := kindsOf(generator)
		if len(kinds) == 0 {
			return nil, fmt.Errorf("generators[%d]: %w", i, errNoGenerator)
		}
		for _, kind := range kinds {
			template, err := e.templateOf(generator[kind])
			if err != nil {
				return nil, err
			}
			generated, err := e.generate(ctx, kind, generator[kind], generator["selector"], 0)
			if err != nil {
				err = fmt.Errorf("generators[%d].%w", i, err)
				if !errors.As(err, &missingInput{}) {
					return nil, err
				}
				missing = append(missing, err)
			}
			count += len(generated)
			if err := e.Limit.Check(int64(count)); err != nil {
				return nil, err
			}
			batches = append(batches, batch{template, generated})
		}
	}
	apps := make([]*unstructured.Unstructured, 0, count)
	for _, b := range batches {
		for _, p := range b.params {
			app, err := e.application(b.template, p)
			if err != nil {
				return nil, err
			}
			apps = append(apps, app)
		}
	}
	apps, err := withoutBadNames(apps)
	return apps, errors.Join(append(missing, err)...)
}

func withoutBadNames(apps []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	uses := make(map[string]int, len(apps))
	for _, app := range apps {
		uses[app.GetName()]++
	}
	var faults []string
	kept := apps[:0]
	for _, app := range apps {
		switch name := app.GetName(); {
		case uses[name] == 0: // reported already
		case len(validation.IsDNS1123Subdomain(name)) > 0:
			faults, uses[name] = append(faults, fmt.Sprintf("%.300q is not a valid name", name)), 0
		case uses[name] > 1:
			faults, uses[name] = append(faults, fmt.Sprintf("%d are named %q", uses[name], name)), 0
		default:
			kept = append(kept, app)
		}
	}
	if len(faults) == 0 {
		return kept, nil
	}
	const shown = 5
	if len(faults) > shown {
		faults = append(faults[:shown], fmt.Sprintf("and %d more names", len(faults)-shown))
	}
	return kept, fmt.Errorf("some Applications %w: %s", ErrBadName, strings.Join(faults, ", "))
}
