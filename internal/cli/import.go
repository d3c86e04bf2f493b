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

PATH is a file, a directory to search, or - for YAML on standard input. The
entries of argocd-cm become "defaults". Several Applications or Flux objects
become blocks under "applications". A single one, and Terraform, become "rules".

A comment above each rule says where it came from. If a rule is left out, or now
hides more or less than before, a note says so on stderr and in the file. A rule
that had no effect is corrected where its meaning is clear, so it starts to hide
something. Read the notes before you use the result.`,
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
