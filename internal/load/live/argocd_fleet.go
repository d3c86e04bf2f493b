package live

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient/application"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
)

const (
	// DefaultRate is in requests a second. Each Application takes two, of which the server passes one on to Kubernetes.
	DefaultRate = 40
	// ParallelReads is how many Applications are read at once.
	ParallelReads = 8
)

// A Fleet is some of the Applications that the token may get, and how to read them.
type Fleet struct {
	// Name is NAME or NAMESPACE/NAME. It takes the place of Selector and Projects.
	Name     string
	Selector string
	Projects []string

	// Rate is the most requests a second. Zero is DefaultRate.
	Rate int
	// Progress is called after each Application, one call at a time.
	Progress func(done, total int)
}

// A Reading is one Application of a fleet. If Err is set, the State holds the Application and no resources.
type Reading struct {
	*argoapp.State
	Settings *argoapp.Settings
	Err      error
}

// Each reads a fleet, several Applications at a time, and returns what visit makes of them, in order of name.
// An Application that cannot be read stops no other.
func Each[T any](ctx context.Context, c *Client, fleet Fleet, visit func(Reading) T) ([]T, error) {
	apps, err := c.list(ctx, fleet)
	if err != nil {
		return nil, err
	}
	settings, err := c.Settings(ctx)
	if err != nil {
		return nil, err
	}
	var (
		results = make([]T, len(apps))
		limiter = rate.NewLimiter(rate.Limit(cmp.Or(fleet.Rate, DefaultRate)), 1)
		group   errgroup.Group
		mu      sync.Mutex
		done    int
	)
	group.SetLimit(ParallelReads)
	for i := 0; i < len(apps) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			reading := Reading{Settings: settings}
			if reading.State, reading.Err = c.readFrom(ctx, &apps[i], limiter); reading.Err != nil {
				reading.State = &argoapp.State{Application: &apps[i]}
			}
			results[i] = visit(reading)
			mu.Lock()
			defer mu.Unlock()
			if done++; fleet.Progress != nil {
				fleet.Progress(done, len(apps))
			}
			return nil
		})
	}
	return results, cmp.Or(group.Wait(), ctx.Err())
}

// list returns at least one Application, or an error.
func (c *Client) list(ctx context.Context, fleet Fleet) ([]v1alpha1.Application, error) {
	if fleet.Name != "" {
		app, err := c.get(ctx, fleet.Name)
		if err != nil {
			return nil, err
		}
		return []v1alpha1.Application{*app}, nil
	}
	list, err := call(ctx, c, func(ctx context.Context, conn *connection) (*v1alpha1.ApplicationList, error) {
		return conn.applications.List(ctx, &application.ApplicationQuery{Selector: &fleet.Selector, Projects: fleet.Projects})
	})
	if err != nil {
		return nil, err
	}
	if len(list.Items) > 0 {
		return list.Items, nil
	}
	none, projects := "there are no Applications", strings.Join(fleet.Projects, " or ")
	if fleet.Selector != "" {
		none = fmt.Sprintf("no Application matches %q", fleet.Selector)
	}
	if projects != "" {
		none += " in the project " + projects
	}
	return nil, fmt.Errorf(`%s, or the token lacks the Argo CD permission "applications, get"`, none)
}
