// Package diff reads Applications from a running Argo CD, ready to compare.
package diff

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/load/live"
)

// Each returns what visit makes of a fleet's Applications, in order of name. One that fails is among the failures, and
// the rest go on.
func Each[T any](
	ctx context.Context, client *live.Client, fleet live.Fleet, crds []*unstructured.Unstructured, visit func(*compare.App) (T, error),
) (results []T, failures []compare.Failure, err error) {
	type outcome struct {
		name   string
		result T
		err    error
	}
	outcomes, err := live.Each(ctx, client, fleet, func(reading live.Reading) outcome {
		o := outcome{name: reading.Settings.NameOf(reading.Application), err: reading.Err}
		if o.err != nil {
			return o
		}
		var app *compare.App
		if app, o.err = compare.FromServer(reading.State, reading.Settings, crds...); o.err == nil {
			app.OneOfMany = true
			o.result, o.err = visit(app)
		}
		return o
	})
	if err != nil {
		return nil, nil, err
	}
	for _, o := range outcomes {
		if o.err != nil {
			failures = append(failures, compare.Failure{Application: o.name, Message: o.err.Error()})
		} else {
			results = append(results, o.result)
		}
	}
	return results, failures, nil
}

// Read returns the Application called NAME, or NAMESPACE/NAME.
func Read(ctx context.Context, client *live.Client, name string, crds []*unstructured.Unstructured) (*compare.App, error) {
	settings, err := client.Settings(ctx)
	if err != nil {
		return nil, err
	}
	state, err := client.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	return compare.FromServer(state, settings, crds...)
}
