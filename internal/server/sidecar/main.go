// Package sidecar is a server for Argo CD's ConfigManagementPluginService.
//
// The server only receives, checks and supervises. Whatever a repository holds is unpacked and parsed in a worker.
package sidecar

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/argoproj/argo-cd/v2/common"
	"github.com/spf13/cobra"

	_ "github.com/driftrules/driftrules/internal/base/argoopts" // a malformed ARGOCD_OPTS must stop neither the server nor a worker
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
)

// Main runs cmp-server with the process's arguments, and returns the exit code.
func Main() int {
	render.RunIfWorker()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if err := NewCommand(log).ExecuteContext(ctx); err != nil {
		log.Error("cmp-server failed", "error", err)
		return 2
	}
	return 0
}

// NewCommand returns the cmp-server command.
func NewCommand(log *slog.Logger) *cobra.Command {
	var configDir string
	var probeOnly bool
	cmd := &cobra.Command{
		Use:   "cmp-server",
		Short: "Serve driftrules to Argo CD's repo-server, as a sidecar",
		Long: fmt.Sprintf(`Serve driftrules to Argo CD's repo-server, as a sidecar.

The socket is in $%s, and is named after the plugin in plugin.yaml.
Settings come from DRIFTRULES_* environment variables.`, common.EnvPluginSockFilePath),
		Example:       "  cmp-server --config-dir-path " + common.DefaultPluginConfigFilePath + "\n  cmp-server --probe",
		Version:       settings.Version(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			socket, configErr := socketPath(configDir)
			s, settingsErr := settings.FromEnv()
			if err := errors.Join(configErr, settingsErr); err != nil {
				return err
			}
			if probeOnly {
				return probe(cmd.Context(), socket)
			}
			return serve(cmd.Context(), socket, s, log)
		},
	}
	cmd.Flags().StringVar(&configDir, "config-dir-path", common.DefaultPluginConfigFilePath, "the `DIR` that holds plugin.yaml")
	cmd.Flags().BoolVar(&probeOnly, "probe", false, "exit with 0 if the running server answers, for a Kubernetes exec probe")
	return cmd
}
