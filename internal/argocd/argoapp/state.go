package argoapp

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/argoproj/argo-cd/v2/common"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A State is Argo CD's last comparison of one Application.
type State struct {
	// Application is for reading only: Argo CD 2's type lacks newer fields.
	Application *v1alpha1.Application
	// Resources leave hooks out, and are in order of namespace, kind and name.
	Resources []Resource
}

// A Resource is one object of a comparison. The server has masked a Secret's values, and kept which of them differ.
type Resource struct {
	kube.Key
	// Desired is nil for an object to prune, and Live for a missing one.
	Desired, Live *unstructured.Unstructured
	// Normalized and Predicted are the live object before and after a sync, without what Argo CD ignores.
	Normalized, Predicted *unstructured.Unstructured
	// Status is empty for an object that does not count.
	Status v1alpha1.SyncStatusCode
}

// Settings are what argocd-cm adds to every comparison.
type Settings struct {
	Overrides                   stored.Overrides
	AppLabelKey, TrackingMethod string
	// Namespace is Argo CD's own.
	Namespace string
	Version   argoversion.Version
}

// ErrEmpty is for a source that renders without an error, but to nothing.
var ErrEmpty = errors.New("its source holds no Kubernetes objects")

// App returns the Application with its desired objects. If it has none, the App comes with an error that matches ErrEmpty.
func (s *State) App(settings *Settings) (*App, error) {
	var spec map[string]any
	text, _ := json.Marshal(&s.Application.Spec) // it has come from JSON
	_ = json.Unmarshal(text, &spec)
	app := ReadSpec(spec)
	app.Name, app.Namespace, app.Labels = s.Application.Name, s.Application.Namespace, s.Application.Labels
	app.Overrides, app.Version = settings.Overrides.Entries(), settings.Version
	app.CompareOptions = splitOptions(s.Application.Annotations[common.AnnotationCompareOptions])
	var err error
	app.Objects, err = s.Objects()
	return app, err
}

// Objects returns the desired objects. If there are none, the error matches ErrEmpty.
func (s *State) Objects() (objects []*unstructured.Unstructured, err error) {
	for _, r := range s.Resources {
		if r.Desired != nil {
			objects = append(objects, r.Desired)
		}
	}
	if objects == nil {
		return nil, fmt.Errorf("the Application %q: %w", s.Application.Name, ErrEmpty)
	}
	return objects, nil
}

// NameOf names an Application as the argocd CLI takes it.
func (s *Settings) NameOf(app *v1alpha1.Application) string {
	if s.Namespace == "" || app.Namespace == s.Namespace {
		return app.Name
	}
	return app.QualifiedName()
}
