// Package cli holds the driftrules commands: their flags and their printing.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/report"
)

// errFound makes a command exit with 1: it ran, and has printed drift, lint errors or stale files.
var errFound = errors.New("found something to fix")

// Main runs the command that the process's arguments name, and returns the exit code.
func Main() int {
	render.RunIfWorker()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	root := NewCommand()
	root.SetArgs(commandFirst(os.Args[1:]))
	switch err := untilInterrupted(ctx, root.ExecuteContext); {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	default:
		report.Error(root.ErrOrStderr(), err)
		return 2
	}
}

// untilInterrupted runs a command. After a signal the command has a moment to stop by itself. Then it is given up,
// though never in the middle of saving files: Argo CD's diff code, for one, takes no context.
func untilInterrupted(ctx context.Context, run func(context.Context) error) error {
	const grace = time.Second
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		gitops.StopSaving()
		done <- errors.New("interrupted")
	})
	return <-done
}

// NewCommand returns the driftrules command, with all of its subcommands.
func NewCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "driftrules",
		Short: "Compile one rules file into Argo CD's ignoreDifferences",
		Long: `Compile one rules file into Argo CD's ignoreDifferences.

Every field that the rules name is ignored, no other field is, and a rule that
Argo CD would mishandle is reported before it is used.

Results go to stdout and notes to stderr. The exit code is 0 for a clean result,
1 for drift, lint errors or stale files, and 2 if the command could not run or a
check refused a rule.`,
		Version:       settings.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return live.LoadEnvironment() }
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newCompileCommand(),
		newAppsCommand(),
		newRenderCommand(),
		newDiffCommand(),
		newCompareCommand(),
		newPredictCommand(),
		newSuggestCommand(),
		newAuditCommand(),
		newLintCommand(),
		newImportCommand(),
		newPresetsCommand(),
		newControllerCommand(),
		newVersionCommand(),
	)
	for _, command := range root.Commands() {
		validate := command.Args
		watchRepeats(command)
		command.Args = func(cmd *cobra.Command, args []string) error {
			return usageError(cmd, cmp.Or(checkRepeats(cmd), validate(cmd, args)))
		}
	}
	return root
}

// usageError points a wrong command line to the help.
func usageError(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}
