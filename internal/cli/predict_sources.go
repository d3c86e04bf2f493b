package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/predict"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// predictInputs are the apps to predict for, and what is around them.
type predictInputs struct {
	// all has the selected apps, and those that may share files with them.
	selected, all []predict.Source
	// installed are the CRDs and the roles that the cluster will have.
	installed []*unstructured.Unstructured
	// unresolved are the files and the ApplicationSets that may hold more apps.
	unresolved []compare.Failure
}

// repoInputs selects the Application of --app, or else all that match --selector.
func (c *predictCommand) repoInputs(ctx context.Context, r resolvedRepo) (in predictInputs, err error) {
	selector, err := labels.Parse(c.selector)
	if err != nil {
		return in, fmt.Errorf("--selector: %w", err)
	}
	selected := r.Matching(selector)
	if len(selected) == 0 && c.selector != "" {
		return in, fmt.Errorf("no Application of the repository matches %q; driftrules apps lists those that it has", c.selector)
	}
	if c.app == "" {
		in.unresolved = r.unresolved()
	} else {
		found, err := r.Named(c.app)
		if err != nil {
			return in, err
		}
		selected = []*repo.Application{found}
	}
	if len(r.Files) == 0 {
		return in, fmt.Errorf("%s holds no Application or ApplicationSet; to predict for manifests, give them as SOURCE", c.repo.path)
	}
	in.selected, in.all = c.sourcesOf(r, selected), c.sourcesOf(r, r.Matching(labels.Everything()))
	in.installed = r.Deployed(ctx, r.Resolved, kube.CRD.Kind, "ClusterRole")
	return in, nil
}

func (c *predictCommand) sourcesOf(r resolvedRepo, apps []*repo.Application) []predict.Source {
	sources := make([]predict.Source, len(apps))
	for i, a := range apps {
		sources[i] = predict.Source{Title: a.Name, Position: a.Position, OneOfMany: c.app == ""}
		sources[i].Load = func(ctx context.Context, edited render.Edited) (*argoapp.App, render.Trace, error) {
			app, trace, err := r.Traced(ctx, a, edited)
			if err != nil {
				return nil, trace, fmt.Errorf("%s: %w", a.Position, err)
			}
			c.environment.apply(app)
			return app, trace, nil
		}
	}
	return sources
}

// oneSource returns SOURCE, in the Application of --application if there is one.
func (c *predictCommand) oneSource(cmd *cobra.Command, limits settings.Limits) (predict.Source, error) {
	app, described, err := readApplication(cmd, c.application)
	if err == nil {
		err = app.Configure(described)
	}
	if err != nil {
		return predict.Source{}, err
	}
	app.Destination.Namespace = cmp.Or(c.namespace, app.Destination.Namespace)
	if c.environment.apply(app); c.environment.strategy == string(argoapp.ServerSide) {
		app.SetStrategy(argoapp.StructuredMerge)
		app.SetStrategy(argoapp.ServerSide) // which keeps server-side apply
	}
	var trace render.Trace
	onDisk := sync.OnceValue(func() (err error) {
		app.Objects, trace, err = c.readSource(cmd, app.Destination.Namespace, nil, limits)
		return err
	})
	load := func(_ context.Context, edited render.Edited) (*argoapp.App, render.Trace, error) {
		if err := onDisk(); err != nil || edited == nil {
			return app, trace, err
		}
		objects, trace, err := c.readSource(cmd, app.Destination.Namespace, edited, limits)
		other := *app
		other.Objects = objects
		return &other, trace, err
	}
	return predict.Source{Position: rules.Position{File: inputName(c.source)}, Load: load}, nil
}

func (c *predictCommand) readSource(
	cmd *cobra.Command, namespace string, edited render.Edited, limits settings.Limits,
) (objects []*unstructured.Unstructured, trace render.Trace, err error) {
	if isDirectory(c.source) {
		objects, trace, err = c.render.traceDirectory(cmd.Context(), c.source, namespace, edited)
		return objects, trace, cmp.Or(err, needObjects(c.source, objects))
	}
	path := ""
	if info, err := os.Stat(c.source); err == nil && c.source != "-" && info.Mode().IsRegular() {
		path, _ = gitops.RealPath(c.source) // it is there
	}
	if edited[path] != nil {
		objects, err = kube.ParseObjects(c.source, edited[path], limits)
	} else {
		objects, err = readSource(cmd, c.source, namespace, &c.render)
	}
	return objects, render.Trace{Origins: slices.Repeat([]string{path}, len(objects))}, err
}
