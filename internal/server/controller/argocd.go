package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/live"
)

// settingsLifetime is how long one reading of argocd-cm serves every Application.
const settingsLifetime = 10 * time.Second

var errNotServed = errors.New("Argo CD does not serve Applications in this namespace") //nolint:staticcheck // a proper name

// argoCD asks the Argo CD API for what compiling needs.
type argoCD struct {
	// client is nil unless the API is configured.
	client *live.Client
	errors prometheus.Counter

	mu       sync.Mutex
	settings *argoapp.Settings
	readAt   time.Time
}

// reader returns a function that asks the API at most once, so that two versions of the rules meet the same objects.
func (a *argoCD) reader(ctx context.Context, object *unstructured.Unstructured) readFunc {
	var settings *argoapp.Settings
	var state *argoapp.State
	read := sync.OnceValue(func() (err error) {
		settings, state, err = a.read(ctx, object)
		return err
	})
	return func(app *argoapp.App) error {
		if a.client == nil {
			return nil
		}
		err := read()
		if settings != nil {
			app.Overrides, app.Version = settings.Overrides.Entries(), settings.Version
		}
		if err == nil {
			app.Objects, err = state.Objects()
		}
		return err
	}
}

// read may return the last settings together with an error.
func (a *argoCD) read(ctx context.Context, app *unstructured.Unstructured) (*argoapp.Settings, *argoapp.State, error) {
	var state *argoapp.State
	settings, err := a.readSettings(ctx)
	if err == nil {
		state, err = a.client.Read(ctx, client.ObjectKeyFromObject(app).String())
		if isNotServed(app, settings, err) {
			return settings, nil, errNotServed
		}
	}
	if err != nil && !errors.Is(err, live.ErrNotCompared) {
		a.errors.Inc()
	}
	return settings, state, err
}

// isNotServed tells a namespace that Argo CD does not serve from a missing permission, since it gives both the same answer.
// Either the token may get every Application, or Argo CD has never looked at this one.
func isNotServed(app *unstructured.Unstructured, settings *argoapp.Settings, err error) bool {
	isUnseen := kube.ValueAt(app.Object, "status", "controllerNamespace") == nil
	return app.GetNamespace() != settings.Namespace && (errors.Is(err, live.ErrNotFound) || errors.Is(err, live.ErrPermission) && isUnseen)
}

func (a *argoCD) readSettings(ctx context.Context) (*argoapp.Settings, error) {
	a.mu.Lock()
	last, readAt := a.settings, a.readAt
	a.mu.Unlock()
	if time.Since(readAt) < settingsLifetime {
		return last, nil
	}
	settings, err := a.client.Settings(ctx)
	if err != nil {
		return last, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.settings, a.readAt = settings, time.Now()
	return settings, nil
}
