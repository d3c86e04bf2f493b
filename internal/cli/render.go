package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/manifest"
	"github.com/driftrules/driftrules/internal/render"
)

func newRenderCommand() *cobra.Command {
	render.RunIfWorker()
	var flags renderFlags
	var namespace string
	cmd := &cobra.Command{
		Use:     "render DIRECTORY",
		Short:   "Print an app's manifests",
		Example: "  driftrules render apps/shop",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			objects, err := flags.renderDirectory(cmd.Context(), args[0], namespace)
			if err != nil {
				return err
			}
			return manifest.Write(cmd.OutOrStdout(), objects)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "the destination namespace")
	return cmd
}
