package sidecar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/render/redact"
	"github.com/driftrules/driftrules/pkg/rules"
)

// replyTime is taken off the caller's deadline, so that it gets this server's message and not a bare timeout.
const replyTime = 100 * time.Millisecond

var errCallerDeadline = fmt.Errorf("rendering did not finish in the time that Argo CD allows (--repo-server-timeout-seconds): %w",
	context.DeadlineExceeded)

type service struct {
	renderer *render.Renderer
	settings settings.Settings
	scratch  string
	log      *slog.Logger
	requests atomic.Int64 // being received, waiting or being rendered
}

// CheckPluginConfiguration says that there is no discovery, which spares the repo-server one archive for each request.
func (*service) CheckPluginConfiguration(context.Context, *emptypb.Empty) (*apiclient.CheckPluginConfigurationResponse, error) {
	return &apiclient.CheckPluginConfigurationResponse{}, nil
}

// MatchRepository claims no app. Argo CD 2.12, which calls it for every one, then uses the plugin only where it is named.
func (s *service) MatchRepository(stream apiclient.ConfigManagementPluginService_MatchRepositoryServer) error {
	if err := s.discard(stream); err != nil {
		return err
	}
	return stream.SendAndClose(&apiclient.RepositoryResponse{})
}

// GetParametersAnnouncement lists the parameters, which are the same for every app.
func (s *service) GetParametersAnnouncement(stream apiclient.ConfigManagementPluginService_GetParametersAnnouncementServer) error {
	if err := s.discard(stream); err != nil {
		return err
	}
	return stream.SendAndClose(&apiclient.ParametersAnnouncementResponse{ParameterAnnouncements: announcements()})
}

// GenerateManifest returns all of an app's objects or none, since Argo CD would prune the rest.
func (s *service) GenerateManifest(stream apiclient.ConfigManagementPluginService_GenerateManifestServer) error {
	start := time.Now()
	ctx, cancel := s.withDeadlines(stream.Context())
	defer cancel()
	metadata, result, err := s.generate(ctx, stream)
	logged, _ := render.RequestFromEnv(environ(metadata)) // generate has reported its error
	log := s.log.With("app", logged.Env["ARGOCD_APP_NAME"], "revision", logged.Env["ARGOCD_APP_REVISION"], "path", metadata.GetAppRelPath())
	if err != nil {
		failure := asStatus(err)
		log.Error("rendering failed", "error", failure.Message(), "milliseconds", time.Since(start).Milliseconds())
		drain(ctx, stream)
		return failure.Err()
	}
	for _, diagnostic := range result.Diagnostics {
		if diagnostic.Severity == rules.Warning { // notes would repeat on every refresh
			log.Warn(diagnostic.Message, "check", diagnostic.Check, "position", diagnostic.Position.String())
		}
	}
	log.Info("rendered", "type", result.Type, "objects", len(result.Manifests), "milliseconds", time.Since(start).Milliseconds())
	return stream.SendAndClose(&apiclient.ManifestResponse{Manifests: result.Manifests, SourceType: string(result.Type)})
}

func (s *service) generate(ctx context.Context, stream appStream) (*apiclient.ManifestRequestMetadata, render.Result, error) {
	defer s.requests.Add(-1)
	if err := s.settings.Queue.Check(s.requests.Add(1) - s.settings.Workers.Max); err != nil {
		return nil, render.Result{}, status.Error(codes.ResourceExhausted, "the sidecar is busy: "+err.Error())
	}
	archive := &spool{dir: s.scratch, limits: s.settings.Limits}
	defer archive.close()
	metadata, err := receive(ctx, stream, archive)
	if err != nil {
		return metadata, render.Result{}, err
	}
	location, err := archive.location(metadata.AppRelPath)
	if err != nil {
		return metadata, render.Result{}, err
	}
	request, err := render.RequestFromEnv(environ(metadata))
	if err != nil {
		return metadata, render.Result{}, err
	}
	// It is read each time, since Kubernetes updates a mounted ConfigMap in place.
	operators, err := rulesfile.Read(s.settings.Limits, s.settings.RulesFile)
	if err != nil {
		return metadata, render.Result{}, fmt.Errorf("%s: %w", settings.RulesFileName, err)
	}
	result, err := s.renderer.Generate(ctx, location, request, render.RulesFiles{Own: true, Others: operators})
	return metadata, result, err
}

// discard reads a request whose files do not matter.
func (s *service) discard(stream appStream) error {
	ctx, cancel := s.withDeadlines(stream.Context())
	defer cancel()
	_, err := receive(ctx, stream, io.Discard)
	return asStatus(err).Err()
}

func (s *service) withDeadlines(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if deadline = deadline.Add(-replyTime); ok && time.Until(deadline) < s.settings.Timeout {
		return context.WithDeadlineCause(ctx, deadline, errCallerDeadline)
	}
	return context.WithTimeoutCause(ctx, s.settings.Timeout, render.TimeoutCause(s.settings))
}

func asStatus(err error) *status.Status {
	if known, ok := status.FromError(err); ok {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return status.FromContextError(err)
	}
	return status.New(codes.FailedPrecondition, redact.Shorten(err.Error()))
}

func environ(metadata *apiclient.ManifestRequestMetadata) []string {
	var entries []string
	for _, entry := range metadata.GetEnv() {
		entries = append(entries, entry.GetName()+"="+entry.GetValue())
	}
	return entries
}
