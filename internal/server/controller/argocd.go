package controller

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// overridesLifetime is how long one reading of argocd-cm serves every Application.
const overridesLifetime = 10 * time.Second

// argoCD asks the Argo CD API for what compiling needs.
type argoCD struct {
	// client is nil unless the API is configured.
	client *live.Client
	errors prometheus.Counter

	mu        sync.Mutex
	overrides []v1alpha1.ResourceIgnoreDifferences
	readAt    time.Time
}

func (a *argoCD) read(ctx context.Context, app *unstructured.Unstructured) (told known, err error) {
	if a.client == nil {
		return known{}, nil
	}
	if told.overrides, err = a.readOverrides(ctx); err == nil {
		told.objects, err = a.readObjects(ctx, app)
	}
	if err != nil && !errors.Is(err, live.ErrNotCompared) && !errors.Is(err, live.ErrEmpty) {
		a.errors.Inc()
	}
	return told, err
}

func (a *argoCD) readObjects(ctx context.Context, app *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	compared, err := a.client.Read(ctx, client.ObjectKeyFromObject(app).String())
	if err != nil {
		return nil, err
	}
	desired, err := compared.Desired()
	return desired.Objects, err
}

// readOverrides returns the last that it read together with an error.
func (a *argoCD) readOverrides(ctx context.Context) ([]v1alpha1.ResourceIgnoreDifferences, error) {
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
	overrides, err := asEntries(settings.Overrides)
	if err != nil {
		return last, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.overrides, a.readAt = overrides, time.Now()
	return overrides, nil
}

// asEntries reads the API's overrides as argocd-cm's legacy key, whose form they have.
func asEntries(overrides map[string]v1alpha1.ResourceOverride) ([]v1alpha1.ResourceIgnoreDifferences, error) {
	text, err := json.Marshal(overrides)
	if err != nil {
		return nil, err
	}
	return ignoredifferences.Overrides(map[string]string{stored.LegacyKey: string(text)})
}
