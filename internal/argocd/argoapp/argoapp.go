// Package argoapp is the one model of an Argo CD Application. Every front end reads its Applications into an App,
// from a file, a rendered object or the API, and gets their entries from App.Compile.
//
// An App is never written back: Argo CD 2's types would lose newer fields.
package argoapp

import (
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An App is an Application, or the template of an ApplicationSet.
type App struct {
	Name, Namespace, Project string
	Labels                   map[string]string
	Destination              v1alpha1.ApplicationDestination
	// Sources holds the content of each. As in Argo CD, the list replaces the single one.
	Sources     []map[string]any
	SyncOptions []string
	// Entries are its own, and Overrides those of argocd-cm. What a front end is about to replace is left out of both.
	Entries, Overrides []stored.Entry
	// Objects are its desired objects, or nil if they are unknown.
	Objects []*unstructured.Unstructured
	// OwnRules are from the rules files in its sources, where those have been read.
	OwnRules []rules.Set
	// Template is set for the template of an ApplicationSet.
	Template *Template
	// GeneratedBy is the template that an Application was made from, where that is known.
	GeneratedBy *App
	// Path is the file that declares it, with slashes and from the top of the repository, where that is known.
	Path string
	// OverlayPaths are, in the same form, the kustomization that builds it and the patches that name it.
	OverlayPaths []string

	// CompareOptions are those in its annotation. ServerSideDiffByDefault is the controller's flag.
	CompareOptions          []string
	ServerSideDiffByDefault bool
	// Version is that of its Argo CD, or zero if it is unknown.
	Version argoversion.Version
	// ConfigMap is argocd-cm's data, or nil if it is unknown.
	ConfigMap map[string]string
	// CRDs define custom kinds, beside the definitions among its Objects, which come first.
	CRDs []*unstructured.Unstructured

	hasSpec bool
}

// Of returns the app that is known by its manifests and its destination namespace alone. No block selects it.
func Of(objects []*unstructured.Unstructured, namespace string) *App {
	return &App{Objects: objects, Destination: v1alpha1.ApplicationDestination{Namespace: namespace}}
}

// SpecPath returns the keys that lead from an Application or an ApplicationSet to the Application's spec.
// For any other object it returns nil.
func SpecPath(object *unstructured.Unstructured) []string {
	switch kind := object.GroupVersionKind(); {
	case kind.Group == "argoproj.io" && kind.Kind == "Application":
		return []string{"spec"}
	case kind.Group == "argoproj.io" && kind.Kind == "ApplicationSet":
		return []string{"spec", "template", "spec"}
	}
	return nil
}

// Read returns the App in an object, if it holds one.
func Read(object *unstructured.Unstructured) (*App, bool) {
	path := SpecPath(object)
	if path == nil {
		return nil, false
	}
	spec, _ := kube.ValueAt(object.Object, path...).(map[string]any)
	app := ReadSpec(spec)
	app.Name, app.Namespace, app.Labels = object.GetName(), object.GetNamespace(), kube.Texts(object, "metadata", "labels")
	app.CompareOptions = compareOptionsOf(object, path)
	if len(path) > 1 {
		app.Template = &Template{SetName: app.Name, IsGo: kube.ValueAt(object.Object, "spec", "goTemplate") == true}
		app.Template.Patch = textAt(object.Object, "spec", "templatePatch")
		app.Name = textAt(object.Object, "spec", "template", "metadata", "name")
		app.Template.setLabels, app.Labels = app.Labels, kube.Texts(object, "spec", "template", "metadata", "labels")
	}
	return app, true
}

// ReadSpec reads an Application's spec, or a mapping laid out as one. Items that Argo CD would reject are passed over.
func ReadSpec(spec map[string]any) *App {
	app := &App{
		Project:     textAt(spec, "project"),
		Sources:     itemsAt[map[string]any](spec, "sources"),
		SyncOptions: itemsAt[string](spec, "syncPolicy", "syncOptions"),
		Entries:     stored.Read(spec["ignoreDifferences"]),
		hasSpec:     true,
	}
	app.Destination.Name, app.Destination.Server = textAt(spec, "destination", "name"), textAt(spec, "destination", "server")
	app.Destination.Namespace = textAt(spec, "destination", "namespace")
	app.NameCluster(localCluster, v1alpha1.KubernetesInternalAPIServerAddr)
	if source, ok := spec["source"].(map[string]any); ok && len(app.Sources) == 0 {
		app.Sources = append(app.Sources, source)
	}
	// The hydrator renders its dry source, and Argo CD syncs the result.
	if dry, ok := kube.ValueAt(spec, "sourceHydrator", "drySource").(map[string]any); ok {
		app.Sources = []map[string]any{dry}
	}
	return app
}

const localCluster = "in-cluster"

// NameCluster completes a destination that gives only the name of this cluster, or only its URL.
func (a *App) NameCluster(name, server string) {
	if d := &a.Destination; d.Name == name && d.Server == "" || d.Server == server && d.Name == "" {
		d.Name, d.Server = name, server
	}
}

// String names the App for people, as in "ApplicationSet shop".
func (a *App) String() string {
	if a.Template != nil {
		return "ApplicationSet " + a.Template.SetName
	}
	return "Application " + a.Name
}

// HasRespect reports whether a sync leaves its ignored fields alone.
func (a *App) HasRespect() bool { return slices.Contains(a.SyncOptions, ignoredifferences.Respect) }

// AppliesServerSide reports whether it has the sync option ServerSideApply=true.
func (a *App) AppliesServerSide() bool { return slices.Contains(a.SyncOptions, serverSideApply) }

func textAt(content map[string]any, keys ...string) string {
	text, _ := kube.ValueAt(content, keys...).(string)
	return text
}

func itemsAt[T any](content map[string]any, keys ...string) []T {
	var items []T
	list, _ := kube.ValueAt(content, keys...).([]any)
	for _, item := range list {
		if item, ok := item.(T); ok {
			items = append(items, item)
		}
	}
	return items
}

// IsConfigMap reports whether the object is argocd-cm.
func IsConfigMap(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "ConfigMap" && object.GetName() == "argocd-cm"
}
