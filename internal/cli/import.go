package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/importer"
	"github.com/driftrules/driftrules/internal/report"
)

func newImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import PATH...",
		Short: "Print a rules file made from Argo CD, Flux or Terraform configuration",
		Long: `Print a rules file made from Argo CD, Flux or Terraform configuration.

PATH is a file, a directory to search, or - for YAML on standard input. argocd-cm
becomes defaults. Several Applications or Flux objects become applications; one
of them, and Terraform, become rules.

Each rule has its origin as a comment. Whatever is dropped, broader or narrower
than the original gets a note, on stderr and at the rule. A rule that had no
effect comes along, corrected where its meaning is clear, so read the notes
before you use the result.`,
		Example: `  driftrules import argocd/shop.yaml > apps/shop/driftrules.yaml
  driftrules import clusters/production terraform/
  kubectl get applications -n argocd -o yaml | driftrules import -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := settings.FromEnv()
			if err != nil {
				return err
			}
			text, notes, err := importer.Import(paths, cmd.InOrStdin(), s.Limits)
			report.Diagnostics(cmd.ErrOrStderr(), notes)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
