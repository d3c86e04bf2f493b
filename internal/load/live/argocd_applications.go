package live

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient/account"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/application"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/settings"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/version"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
)

// get returns the Application called NAME, or NAMESPACE/NAME.
func (c *Client) get(ctx context.Context, qualified string) (*v1alpha1.Application, error) {
	namespace, name, found := strings.Cut(qualified, "/")
	if !found {
		namespace, name = "", qualified
	}
	app, err := call(ctx, c, func(ctx context.Context, conn *connection) (*v1alpha1.Application, error) {
		return conn.applications.Get(ctx, &application.ApplicationQuery{Name: &name, AppNamespace: &namespace})
	})
	switch {
	case !errors.Is(err, ErrPermission):
		return app, err
	// Argo CD denies what does not exist too, so as not to give names away.
	case c.mayGetEveryApplication(ctx):
		return nil, fmt.Errorf("%w: %q", ErrNotFound, qualified)
	}
	return nil, fmt.Errorf("%w: the token may not get the Application %q, if there is one; it needs the Argo CD permission %q",
		ErrPermission, qualified, "applications, get")
}

func (c *Client) mayGetEveryApplication(ctx context.Context) bool {
	answer, err := call(ctx, c, func(ctx context.Context, conn *connection) (*account.CanIResponse, error) {
		return conn.accounts.CanI(ctx, &account.CanIRequest{Resource: "applications", Action: "get", Subresource: "*/*"})
	})
	return err == nil && answer.Value == "yes"
}

// Settings returns the server's.
func (c *Client) Settings(ctx context.Context) (*argoapp.Settings, error) {
	answer, err := call(ctx, c, func(ctx context.Context, conn *connection) (*settings.Settings, error) {
		return conn.settings.Get(ctx, &settings.SettingsQuery{})
	})
	if err != nil {
		return nil, err
	}
	release, err := call(ctx, c, func(ctx context.Context, conn *connection) (*version.VersionMessage, error) {
		return conn.version.Version(ctx, &emptypb.Empty{})
	})
	if err != nil {
		return nil, err
	}
	number, _ := argoversion.Parse(release.Version) // a build of Argo CD's main branch counts as the newest release
	overrides := make(map[string]v1alpha1.ResourceOverride, len(answer.ResourceOverrides))
	for key, override := range answer.ResourceOverrides {
		if override != nil {
			overrides[key] = *override
		}
	}
	return &argoapp.Settings{
		Overrides: overrides, AppLabelKey: answer.AppLabelKey, TrackingMethod: answer.TrackingMethod, Namespace: answer.ControllerNamespace,
		Version: number,
	}, nil
}
