// Package diff reads Applications from a running Argo CD, ready to compare.
package diff

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/load/live"
)

// Each Application takes three requests, two of which the server passes on to Kubernetes.
const (
	parallelApps = 8
	appInterval  = time.Second / 20
)

// Each reads the Applications that match a label selector, several at a time at a bounded rate, and returns what
// visit makes of them, in order of name. One that fails is among the failures, and the rest go on. Progress is
// called for each, one call at a time.
func Each[T any](
	ctx context.Context, client *live.Client, selector string, crds []*unstructured.Unstructured,
	visit func(*compare.App) (T, error), progress func(done, total int),
) ([]T, []compare.Failure, error) {
	apps, err := client.List(ctx, selector)
	if err != nil {
		return nil, nil, err
	}
	const orForbidden = `, or the token lacks the Argo CD permission "applications, get"`
	if len(apps) == 0 && selector != "" {
		return nil, nil, fmt.Errorf("no Application matches %q"+orForbidden, selector)
	} else if len(apps) == 0 {
		return nil, nil, errors.New("there are no Applications" + orForbidden)
	}
	settings, err := client.Settings(ctx)
	if err != nil {
		return nil, nil, err
	}
	var (
		results, errs = make([]T, len(apps)), make([]error, len(apps))
		limiter       = rate.NewLimiter(rate.Every(appInterval), parallelApps)
		group         errgroup.Group
		mu            sync.Mutex
		done          int
	)
	group.SetLimit(parallelApps)
	for i := range apps {
		group.Go(func() error {
			if err := limiter.Wait(ctx); err != nil {
				return err
			}
			var app *compare.App
			if app, errs[i] = read(ctx, client, apps[i].QualifiedName(), settings, crds); errs[i] == nil {
				app.OneOfMany = true
				results[i], errs[i] = visit(app)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(apps))
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	var good []T
	var failures []compare.Failure
	for i, err := range errs {
		if err != nil {
			failures = append(failures, compare.Failure{Application: settings.NameOf(&apps[i]), Message: err.Error()})
		} else {
			good = append(good, results[i])
		}
	}
	return good, failures, nil
}

// Read returns the Application called NAME, or NAMESPACE/NAME.
func Read(ctx context.Context, client *live.Client, name string, crds []*unstructured.Unstructured) (*compare.App, error) {
	settings, err := client.Settings(ctx)
	if err != nil {
		return nil, err
	}
	return read(ctx, client, name, settings, crds)
}

func read(
	ctx context.Context, client *live.Client, name string, settings *argoapp.Settings, crds []*unstructured.Unstructured,
) (*compare.App, error) {
	state, err := client.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	return compare.FromServer(state, settings, crds...)
}
