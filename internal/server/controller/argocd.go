package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/live"
)

// overridesLifetime is how long one reading of argocd-cm serves every Application.
const overridesLifetime = 10 * time.Second

// argoCD asks the Argo CD API for what compiling needs.
type argoCD struct {
	// client is nil unless the API is configured.
	client *live.Client
	errors prometheus.Counter

	mu        sync.Mutex
	overrides []stored.Entry
	readAt    time.Time
}

func (a *argoCD) read(ctx context.Context, app *argoapp.App) (err error) {
	if a.client == nil {
		return nil
	}
	var state *argoapp.State
	if app.Overrides, err = a.readOverrides(ctx); err == nil {
		state, err = a.client.Read(ctx, app.Namespace+"/"+app.Name)
	}
	if err == nil {
		app.Objects, err = state.Objects()
	} else if !errors.Is(err, live.ErrNotCompared) {
		a.errors.Inc()
	}
	return err
}

// readOverrides returns the last that it read together with an error.
func (a *argoCD) readOverrides(ctx context.Context) ([]stored.Entry, error) {
	a.mu.Lock()
	last, readAt := a.overrides, a.readAt
	a.mu.Unlock()
	if time.Since(readAt) < overridesLifetime {
		return last, nil
	}
	settings, err := a.client.Settings(ctx)
	if err != nil {
		return last, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.overrides, a.readAt = settings.Overrides.Entries(), time.Now()
	return a.overrides, nil
}
