package repo

import (
	"context"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/load/render"
)

// Traced is Load, and says how the objects came about. Unless edited is nil, it renders anew each source that reads one
// of those files or may differ from one render to the next.
func (r *Repository) Traced(ctx context.Context, a *Application, edited render.Edited) (*argoapp.App, render.Trace, error) {
	var trace render.Trace
	app, err := r.Load(ctx, a)
	if err != nil {
		return nil, trace, err
	}
	renderings, _ := r.renderSources(ctx, OnDisk, a, "") // Load has given the error
	if edited != nil {
		app.Objects = app.Objects[:0]
	}
	for _, built := range renderings {
		if built.differsFrom.After(trace.DiffersFrom) {
			trace.DiffersFrom = built.differsFrom
		}
		isEdited := slices.ContainsFunc(built.read, func(path string) bool { return edited[path] != nil })
		if isEdited || edited != nil && !built.differsFrom.IsZero() {
			if built, err = r.renderWith(ctx, built.at, built.request, built.at.With(edited).Overlay); err != nil {
				return nil, trace, err
			}
		}
		if trace.Origins = append(trace.Origins, built.origins...); edited != nil {
			for _, object := range built.having("") {
				app.Objects = append(app.Objects, object)
			}
		}
	}
	return app, trace, nil
}
