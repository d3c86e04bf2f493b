package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// eachInRepo is eachApp for the Applications of --repo.
func eachInRepo[T any](
	cmd *cobra.Command, f *stateFlags, file *rules.File, visit func(*compare.App) (T, error),
) (results []T, failures []compare.Failure, err error) {
	if err := f.live.load(cmd); err != nil {
		return nil, nil, err
	}
	r, err := f.repo.resolve(cmd, &f.render, file)
	if err != nil {
		return nil, nil, err
	}
	defer r.Renderer.Close()
	selected, err := f.selectIn(r)
	if err != nil {
		return nil, nil, err
	}
	noteDestinations(cmd, selected)
	ctx := cmd.Context()
	crds, given := compare.NewInventory(r.CRDs(ctx, r.Resolved)), f.live.settings()
	one := func(found *repo.Application) (result T, err error) {
		application, err := r.Load(ctx, found)
		if err != nil {
			return result, fmt.Errorf("%s: %w", found.Position, err)
		}
		application.CRDs = crds.For(application)
		if err := application.Configure(given); err != nil {
			return result, err
		}
		f.environment.apply(application)
		app, err := f.live.pair(cmd, application)
		if err != nil {
			return result, err
		}
		app.Title, app.OneOfMany = application.Name, f.all
		app.RenderAgain = func() ([]*unstructured.Unstructured, error) {
			_, trace, _ := r.Traced(ctx, found, nil) // it has just been loaded
			time.Sleep(time.Until(trace.DiffersFrom))
			again, _, err := r.Traced(ctx, found, render.Edited{})
			if err != nil {
				return nil, err
			}
			return again.Objects, nil
		}
		return visit(app)
	}
	show := f.fleet.withProgress(cmd).Progress
	for i, found := range selected {
		switch result, err := one(found); {
		case err != nil && !f.all, ctx.Err() != nil:
			return nil, nil, cmp.Or(ctx.Err(), err)
		case err != nil:
			failures = append(failures, compare.Failure{Application: found.Name, Message: err.Error()})
		default:
			results = append(results, result)
		}
		show(i+1, len(selected))
	}
	return results, failures, nil
}

func (f *stateFlags) selectIn(r resolvedRepo) ([]*repo.Application, error) {
	if !f.all {
		found, err := r.Named(f.app.name)
		return []*repo.Application{found}, err
	}
	selector, err := labels.Parse(f.fleet.Selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	selected := slices.DeleteFunc(r.Matching(selector), func(a *repo.Application) bool {
		return len(f.fleet.Projects) > 0 && !slices.Contains(f.fleet.Projects, a.Project)
	})
	if len(selected) == 0 {
		return nil, errors.New("no Application of the repository is selected; driftrules apps lists those that it has")
	}
	return selected, nil
}

// noteDestinations explains the drift that shows when the Applications of several clusters are compared with one.
func noteDestinations(cmd *cobra.Command, apps []*repo.Application) {
	var clusters []string
	for _, app := range apps {
		cluster := cmp.Or(app.Destination.Name, strings.TrimSuffix(app.Destination.Server, "/"))
		clusters = append(clusters, strings.Replace(cluster, "https://kubernetes.default.svc", "in-cluster", 1))
	}
	if clusters = check.Distinct(clusters); len(clusters) > 1 {
		note(cmd, "the Applications go to %d clusters, such as %s and %s, but all are compared with one; select those of one with -l",
			len(clusters), clusters[0], clusters[1])
	}
}
