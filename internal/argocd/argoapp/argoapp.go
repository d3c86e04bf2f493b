// Package argoapp reads what compiling needs from Applications and ApplicationSets. It never turns them into
// Argo CD 2's types and back, which would lose newer fields.
package argoapp

import (
	"maps"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An App is an Application, or the template of an ApplicationSet.
type App struct {
	// SpecPath leads from the object to the Application's spec.
	SpecPath []string
	// Identities are what blocks select by: for an ApplicationSet, its own name and its template's.
	Identities []rules.Application
	// Application holds the destination, the entries that Argo CD can read, and the sync options.
	ignoredifferences.Application

	template *template // nil for an Application
}

// Read returns the App in an object, if it holds one.
func Read(object *unstructured.Unstructured) (*App, bool) {
	kind := object.GroupVersionKind()
	if kind.Group != "argoproj.io" || kind.Kind != "Application" && kind.Kind != "ApplicationSet" {
		return nil, false
	}
	app, owners := &App{SpecPath: []string{"spec"}}, []*unstructured.Unstructured{object}
	if kind.Kind == "ApplicationSet" {
		app.SpecPath = []string{"spec", "template", "spec"}
		app.template = &template{isGo: valueAt(object.Object, "spec", "goTemplate") == true}
		app.template.patch, _ = valueAt(object.Object, "spec", "templatePatch").(string)
		content, _ := valueAt(object.Object, "spec", "template").(map[string]any)
		owners = append(owners, &unstructured.Unstructured{Object: content})
	}
	spec, _ := valueAt(object.Object, app.SpecPath...).(map[string]any)
	project, _ := spec["project"].(string)
	labels := map[string]string{}
	for _, owner := range owners {
		maps.Copy(labels, kube.Texts(owner, "metadata", "labels"))
		app.Identities = append(app.Identities, rules.Application{Name: owner.GetName(), Project: project, Labels: labels})
	}
	app.Application = ReadSpec(spec)
	return app, true
}

// ReadSpec reads an Application's spec, or a mapping laid out as one. Items that Argo CD would reject are passed over.
func ReadSpec(spec map[string]any) ignoredifferences.Application {
	var app ignoredifferences.Application
	app.Namespace, _ = valueAt(spec, "destination", "namespace").(string)
	entries, _ := spec["ignoreDifferences"].([]any)
	for _, item := range entries {
		var entry v1alpha1.ResourceIgnoreDifferences
		if content, ok := item.(map[string]any); ok && runtime.DefaultUnstructuredConverter.FromUnstructured(content, &entry) == nil {
			app.Entries = append(app.Entries, entry)
		}
	}
	options, _ := valueAt(spec, "syncPolicy", "syncOptions").([]any)
	for _, item := range options {
		if option, ok := item.(string); ok {
			app.SyncOptions = append(app.SyncOptions, option)
		}
	}
	return app
}

func valueAt(content map[string]any, keys ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(content, keys...)
	return value
}

// Compile compiles a set of rules for the App. For an ApplicationSet it refuses what the template would lose.
func (a *App) Compile(set rules.Set) (*ignoredifferences.Spec, error) {
	spec, err := ignoredifferences.ForApplication(set, a.Application)
	if err == nil && a.template != nil {
		err = a.template.fit(spec)
	}
	if err != nil {
		return nil, err
	}
	return spec, nil
}

// IsConfigMap reports whether the object is argocd-cm.
func IsConfigMap(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "ConfigMap" && object.GetName() == "argocd-cm"
}
