package live

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient/application"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// Read returns the state of the Application called NAME, or NAMESPACE/NAME. It asks for no refresh.
func (c *Client) Read(ctx context.Context, name string) (*argoapp.State, error) {
	app, err := c.get(ctx, name)
	if err != nil {
		return nil, err
	}
	return c.readFrom(ctx, app, rate.NewLimiter(rate.Inf, 0))
}

// readFrom is Read for an Application that has been looked at already. The limiter paces its requests.
func (c *Client) readFrom(ctx context.Context, app *v1alpha1.Application, limiter *rate.Limiter) (*argoapp.State, error) {
	// The objects carry no revision, so they are read between two looks at the Application that agree.
	const attempts = 5
	for range attempts {
		if err := checkCompared(app); err != nil {
			return nil, inApplication(app, err)
		}
		if err := limiter.Wait(ctx); err != nil {
			return nil, err
		}
		query := &application.ResourcesQuery{ApplicationName: &app.Name, AppNamespace: &app.Namespace}
		managed, err := call(ctx, c, func(ctx context.Context, conn *connection) (*application.ManagedResourcesResponse, error) {
			return conn.applications.ManagedResources(ctx, query)
		})
		if err != nil {
			return nil, inApplication(app, err)
		}
		if err := limiter.Wait(ctx); err != nil {
			return nil, err
		}
		before := app.Status
		if app, err = c.get(ctx, app.QualifiedName()); err != nil {
			return nil, err
		}
		if reflect.DeepEqual(before.Sync, app.Status.Sync) && checkCompared(app) == nil {
			return newState(app, managed.Items)
		}
	}
	return nil, inApplication(app, fmt.Errorf("%w: its status keeps changing", ErrNotCompared))
}

func inApplication(app *v1alpha1.Application, err error) error {
	return fmt.Errorf("the Application %q: %w", app.Name, err)
}

// FailedComparisons are the conditions under which Argo CD's desired objects cannot be trusted.
var FailedComparisons = map[string]bool{
	v1alpha1.ApplicationConditionComparisonError: true, v1alpha1.ApplicationConditionInvalidSpecError: true,
}

func checkCompared(app *v1alpha1.Application) error {
	if found := app.Status.GetConditions(FailedComparisons); len(found) > 0 {
		// The condition's message is left out: it comes from a renderer, and can quote a Secret.
		return fmt.Errorf("%w (%s); for the cause, run: argocd app get %s", ErrNotCompared, found[0].Type, app.QualifiedName())
	}
	if status := app.Status.Sync.Status; status != v1alpha1.SyncStatusCodeSynced && status != v1alpha1.SyncStatusCodeOutOfSync {
		return fmt.Errorf("%w yet", ErrNotCompared)
	}
	return nil
}

func newState(app *v1alpha1.Application, items []*v1alpha1.ResourceDiff) (*argoapp.State, error) {
	statuses := make(map[kube.Key]v1alpha1.SyncStatusCode, len(app.Status.Resources))
	for _, r := range app.Status.Resources {
		statuses[keyOf(r.Group, r.Kind, r.Namespace, r.Name)] = r.Status
	}
	state := &argoapp.State{Application: app}
	for _, item := range items {
		if item == nil || item.Hook || item.Kind == "" {
			continue
		}
		r := argoapp.Resource{Key: keyOf(item.Group, item.Kind, item.Namespace, item.Name)}
		r.Status = statuses[r.Key]
		for object, text := range map[**unstructured.Unstructured]string{
			&r.Desired: item.TargetState, &r.Live: item.LiveState,
			&r.Normalized: item.NormalizedLiveState, &r.Predicted: item.PredictedLiveState,
		} {
			var content map[string]any
			if json.Unmarshal([]byte(cmp.Or(text, "null")), &content) != nil {
				return nil, inApplication(app, fmt.Errorf("the server's copy of %s is not JSON", r.Key))
			}
			if content != nil {
				*object = &unstructured.Unstructured{Object: content}
			}
		}
		state.Resources = append(state.Resources, r)
	}
	slices.SortFunc(state.Resources, func(a, b argoapp.Resource) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
	return state, nil
}

func keyOf(group, kind, namespace, name string) kube.Key {
	return kube.Key{GroupKind: schema.GroupKind{Group: group, Kind: kind}, Namespace: namespace, Name: name}
}
