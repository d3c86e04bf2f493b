package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/base/settings"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this build",
		Example: "  driftrules version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(),
				"driftrules %s %s %s/%s\n", settings.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
