package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Named returns the Application called NAME, or NAMESPACE/NAME.
func (r *Resolved) Named(name string) (*Application, error) {
	var found []*Application
	var names, origins []string
	for _, a := range r.Applications {
		if a.IsTemplate() {
			continue
		}
		if names = append(names, a.Name); a.Name == name || a.Namespace+"/"+a.Name == name {
			found, origins = append(found, a), append(origins, a.Position.String())
		}
	}
	switch nearest, near := pattern.Nearest(name, names); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%d Applications are called %q (%s); write NAMESPACE/NAME, or give --repo the folder or the file of one",
			len(found), name, strings.Join(origins, ", "))
	case near:
		return nil, fmt.Errorf("the repository has no Application %q; did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("the repository has no Application %q; driftrules apps lists those that it has", name)
}

// Matching returns the Applications whose labels match, in order of name.
func (r *Resolved) Matching(selector labels.Selector) []*Application {
	apps := slices.DeleteFunc(slices.Clone(r.Applications), func(a *Application) bool {
		return a.IsTemplate() || !selector.Matches(labels.Set(a.Labels))
	})
	slices.SortStableFunc(apps, func(a, b *Application) int { return strings.Compare(a.Name, b.Name) })
	return apps
}

// Load returns an Application with its objects and the rules in its sources, ready to compile.
func (r *Repository) Load(ctx context.Context, a *Application) (*argoapp.App, error) {
	manifests, err := r.Manifests(ctx, a, "")
	if err != nil {
		return nil, err
	}
	app := *a.App
	app.Objects = manifests.Objects
	if paths, _ := r.OwnRules(a); len(paths) > 0 {
		file, err := rulesfile.Load(r.Limits, paths...)
		if err != nil {
			return nil, err
		}
		app.OwnRules = []rules.Set{file.Set}
	}
	return &app, nil
}

// CRDs returns the CustomResourceDefinitions that the Applications deploy, as far as they can be rendered.
func (r *Repository) CRDs(ctx context.Context, resolved *Resolved) []*unstructured.Unstructured {
	return r.Deployed(ctx, resolved, "CustomResourceDefinition")
}

// Deployed is CRDs for the objects of any kinds.
func (r *Repository) Deployed(ctx context.Context, resolved *Resolved, kinds ...string) (objects []*unstructured.Unstructured) {
	seen := map[*rendering]bool{}
	for _, a := range resolved.Matching(labels.Everything()) {
		renderings, _ := r.renderSources(ctx, OnDisk, a, "") // Load gives the error
		for _, built := range renderings {
			if seen[built] {
				continue
			}
			seen[built] = true
			for _, kind := range kinds {
				for _, object := range built.having(`"` + kind + `"`) {
					if object.GetKind() == kind {
						objects = append(objects, object)
					}
				}
			}
		}
	}
	return objects
}
