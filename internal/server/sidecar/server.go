package sidecar

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	"github.com/argoproj/argo-cd/v2/common"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
)

const (
	warmWorkers = 2
	// stopTimeout leaves time to clean up within a pod's default grace period of 30 seconds.
	stopTimeout  = 25 * time.Second
	probeTimeout = 5 * time.Second
)

// serve answers on socket until ctx ends, then lets the requests in progress finish.
func serve(ctx context.Context, socket string, s settings.Settings, log *slog.Logger) error {
	scratch := scratchFor(socket)
	if err := os.RemoveAll(scratch); err != nil {
		log.Warn("cannot clear the scratch folder", "error", err)
	}
	defer os.RemoveAll(scratch)
	renderer, err := render.NewWarm(s, warmWorkers, scratch)
	if err != nil {
		return err
	}
	defer renderer.Close()
	listener, err := listen(socket)
	if err != nil {
		return err
	}

	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(apiclient.MaxGRPCMessageSize),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: common.GetGRPCKeepAliveEnforcementMinimum()}),
		grpc.WaitForHandlers(true),
	)
	apiclient.RegisterConfigManagementPluginServiceServer(server, &service{renderer: renderer, settings: s, scratch: scratch, log: log})
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	log.Info("serving", "socket", socket, "version", settings.Version(), "workers", s.Workers.Max)

	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		server.Stop()
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	defer time.AfterFunc(stopTimeout, server.Stop).Stop()
	server.GracefulStop()
	<-served
	return nil
}

// scratchFor names a folder that a restarted server finds again, and that no other server shares.
func scratchFor(socket string) string {
	sum := sha256.Sum256([]byte(socket))
	return filepath.Join(cmp.Or(os.Getenv(common.EnvCMPWorkDir), os.TempDir()), fmt.Sprintf("driftrules-cmp-%x", sum[:6]))
}

// listen replaces the socket that a killed server leaves behind.
func listen(socket string) (net.Listener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("%w; the repo-server's plugins volume belongs at $%s", err, common.EnvPluginSockFilePath)
	}
	return listener, nil
}

func probe(ctx context.Context, socket string) error {
	conn, err := grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return err
}
