package rewrite

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// addEntries compiles into the objects that configure Argo CD itself.
func (r *rewriter) addEntries(object *unstructured.Unstructured) error {
	if app, ok := argoapp.Read(object); ok {
		child := r.children[object]
		child.Object = object
		return r.addToChild(app, child)
	}
	if argoapp.IsConfigMap(object) {
		return r.addToConfigMap(object)
	}
	return nil
}

func (r *rewriter) addToApp(object *unstructured.Unstructured, app *argoapp.App, own ...rules.Set) error {
	set, err := app.Rules(r.file, own...)
	if set == nil {
		return err
	}
	if set.Marks && (app.Objects == nil || !slices.ContainsFunc(own, func(s rules.Set) bool { return s.Marks })) {
		// One file may serve the controller too, so this must not fail the parent app.
		set.Marks = false
		r.report(rules.Diagnostic{
			Position: set.Position, Severity: rules.Warning, Check: check.NeedsManifests,
			Message: "the marks of " + app.String() +
				" are not read, since its objects are not rendered here; the controller can read them",
		})
	}
	app.Overrides, app.ServerSideDiffByDefault, app.CRDs = r.shared.Overrides, r.shared.ServerSideDiffByDefault, r.shared.CRDs
	spec, err := app.Compile(*set)
	if err != nil {
		return err
	}
	r.report(spec.Diagnostics...)
	return argoapp.Add(object, spec.Entries, spec.AddRespect)
}

func (r *rewriter) addToConfigMap(object *unstructured.Unstructured) error {
	data, err := ignoredifferences.ForConfigMap(r.file, kube.Texts(object, "data"))
	if err != nil {
		return err
	}
	r.report(data.Diagnostics...)
	for key, value := range data.Keys {
		if err := kube.SetAt(object.Object, value, "data", key); err != nil {
			return err
		}
	}
	return nil
}
