//go:build e2e

package scenario

import (
	"context"
	"encoding/json"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/driftrules/driftrules/e2e/stack"
)

const serverSideApply = "ServerSideApply=true"

// App is an Argo CD Application whose source is a folder of the scenario's repository.
type App struct {
	Name string

	s *Scenario
	// rules is the path of the rules file that is in force, however it reached Argo CD, if the scenario has said.
	rules string
	// recompile, if set, brings the Application in step with a commit, as its owner's CI would.
	recompile func()
}

// application is the part of an Application that scenarios read and write.
type application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Project     string `json:"project"`
		Source      source `json:"source"`
		Destination struct {
			Server    string `json:"server"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		SyncPolicy        syncPolicy `json:"syncPolicy,omitzero"`
		IgnoreDifferences []object   `json:"ignoreDifferences,omitempty"`
	} `json:"spec"`
	Operation object `json:"operation,omitempty"`
	Status    status `json:"status,omitzero"`
}

type source struct {
	RepoURL string `json:"repoURL"`
	Path    string `json:"path"`
	Plugin  object `json:"plugin,omitempty"`
}

type syncPolicy struct {
	SyncOptions []string `json:"syncOptions,omitempty"`
}

// Option changes the Application that Deploy creates.
type Option func(*application)

// Named names the Application and its folder, for a scenario that has several. The default is $NS.
func Named(name string) Option {
	return func(a *application) { a.Name = name }
}

// Labelled gives the Application a label.
func Labelled(key, value string) Option {
	return func(a *application) { metav1.SetMetaDataLabel(&a.ObjectMeta, key, value) }
}

// ViaSidecar has the driftrules plugin render the source.
func ViaSidecar(a *application) { a.Spec.Source.Plugin = object{"name": "driftrules"} }

// ServerSide has syncs use server-side apply.
func ServerSide(a *application) { a.Spec.SyncPolicy.SyncOptions = []string{serverSideApply} }

// ServerSideDiff has Argo CD compare by a dry run.
func ServerSideDiff(a *application) {
	metav1.SetMetaDataAnnotation(&a.ObjectMeta, "argocd.argoproj.io/compare-options", "ServerSideDiff=true")
}

// Deploy commits files to a folder of the repository, creates an Application for it, and syncs that once.
func (s *Scenario) Deploy(files Files, options ...Option) *App {
	s.t.Helper()
	app := s.Create(files, options...)
	app.Sync()
	return app
}

// Create is Deploy without the sync.
func (s *Scenario) Create(files Files, options ...Option) *App {
	s.t.Helper()
	var manifest application
	manifest.APIVersion, manifest.Kind, manifest.Name = "argoproj.io/v1alpha1", "Application", s.Namespace
	for _, option := range options {
		option(&manifest)
	}
	manifest.Name = s.Expand(manifest.Name)
	spec := &manifest.Spec
	spec.Project, spec.Source.RepoURL, spec.Source.Path = "default", "$REPO", manifest.Name
	spec.Destination.Server, spec.Destination.Namespace = "https://kubernetes.default.svc", s.Namespace
	if spec.Source.Plugin != nil {
		s.must(s.Stack.EnsureSidecar())
	}

	s.Commit(files.under(spec.Source.Path))
	text, err := json.Marshal(manifest)
	s.must(err)
	s.Kubectl("create", inArgoCD, "--validate=false", "--filename", s.Write("application.json", string(text)))
	return s.App(manifest.Name)
}

// App returns an Application that something else creates, such as a parent app, and waits until it exists.
// It is deleted when the test ends, and leaves its objects behind.
func (s *Scenario) App(name string) *App {
	s.t.Helper()
	a := &App{Name: s.Expand(name), s: s}
	s.Await("the Application "+a.Name, func() error {
		_, err := a.get()
		return err
	})
	s.t.Cleanup(func() {
		s.Kubectl("delete", "application", a.Name, inArgoCD, "--ignore-not-found", "--wait=false")
	})
	return a
}

func (f Files) under(dir string) Files {
	moved := Files{}
	for name, content := range f {
		moved[path.Join(dir, name)] = content
	}
	return moved
}

// Source returns the app's folder in the work tree, relative to the scenario's Dir.
func (a *App) Source() string {
	a.s.t.Helper()
	return path.Join("repo", a.mustGet().Spec.Source.Path)
}

// Commit commits files to the app's folder. Rules given to Ignore are then compiled again.
func (a *App) Commit(files Files) {
	a.s.t.Helper()
	a.s.Commit(files.under(a.mustGet().Spec.Source.Path))
	if a.recompile != nil {
		a.recompile()
	}
}

// Patch changes the Application with a JSON merge patch, which may be written in YAML.
func (a *App) Patch(patch string) {
	a.s.t.Helper()
	a.s.Patch("application/"+a.Name, patch, inArgoCD)
}

// Field returns what a kubectl JSONPath template, such as "{.spec}", prints for the Application.
func (a *App) Field(template string) string {
	a.s.t.Helper()
	return a.s.Kubectl("get", "application", a.Name, inArgoCD, "--output=jsonpath="+template)
}

func (s *Scenario) applications() dynamic.ResourceInterface {
	return s.Stack.Client.Resource(stack.Applications).Namespace(stack.Namespace)
}

func (a *App) get() (*application, error) {
	live, err := a.s.applications().Get(context.Background(), a.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var app application
	return &app, runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &app)
}

func (a *App) mustGet() *application {
	a.s.t.Helper()
	app, err := a.get()
	a.s.must(err)
	return app
}

// object is free-form Kubernetes content.
type object = map[string]any

func (a *App) merge(patch object) error {
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = a.s.applications().Patch(context.Background(), a.Name, types.MergePatchType, text, metav1.PatchOptions{})
	return err
}
