package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

type appsCommand struct {
	rules       rulesFlags
	render      renderFlags
	repo        repoFlags
	at, output  string
	environment environmentFlags
	strict      bool
}

func newAppsCommand() *cobra.Command {
	c := &appsCommand{}
	cmd := &cobra.Command{
		Use:   "apps [PATH]",
		Short: "List a repository's Applications, and the rules that reach each",
		Long: `List a repository's Applications, and the rules that reach each.

PATH is a directory, the current one by default. Applications are found in plain
files and kustomizations, generated from ApplicationSets, and rendered from other
Applications. ENTRIES says whether compile --write would change one: it is
current, stale, given (written with --write FILE from other input) or none.

With --strict the exit code is 1 unless every Application that rules reach is
rendered and current, and every rule and block reaches something.`,
		Example: `  driftrules apps
  driftrules apps --clusters clusters.yaml --allow-remote
  driftrules apps --strict -o json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, append(args, ".")[0]) },
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	c.repo.register(cmd)
	c.environment.register(cmd, argoversion.Newest)
	cmd.Flags().StringVar(&c.at, "at", "", "read the mappings at `FIELDPATH` as compile --write does")
	cmd.Flags().BoolVar(&c.strict, "strict", false, "exit with 1 unless all that rules reach is rendered and current, and no rule is idle")
	choiceFlag(cmd, &c.output, "output", "o", "the format to print", "text", "json")
	return cmd
}

func (c *appsCommand) run(cmd *cobra.Command, path string) error {
	at, err := fieldpath.Parse(c.at, schema.GroupKind{})
	if err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	options := write.Options{RulesPaths: c.rules.paths(path), NamedRules: c.rules.named(), RenderAll: true}
	if options.Rules, err = c.rules.load(cmd, path); err != nil && !errors.Is(err, errNoRules) {
		return err
	}
	if err := c.environment.load(cmd, options.Rules); err != nil {
		return err
	}
	where := repo.Options{Path: path, At: gitops.At{Path: at}, Complete: c.environment.apply, AppOriginsOnly: true}
	repository, err := c.repo.open(cmd, &c.render, options.Rules, where, false)
	if err != nil {
		return err
	}
	defer repository.Renderer.Close()
	plan, err := write.New(cmd.Context(), repository, options)
	if err != nil {
		return err
	}
	// The listing says why an Application is not rendered.
	report.Diagnostics(cmd.ErrOrStderr(), slices.DeleteFunc(slices.Clone(plan.Diagnostics), func(d rules.Diagnostic) bool {
		return d.Check == check.NotRendered && d.Position.Line > 0
	}))
	if c.output == "json" {
		err = report.JSON(cmd.OutOrStdout(), plan.Listing)
	} else {
		err = report.Apps(cmd.OutOrStdout(), plan.Listing)
	}
	report.RunSummary(cmd.ErrOrStderr(), plan.Listing, "stale")
	isSound := plan.Listing.IsComplete() && !plan.LostRules && !plan.IdleRules && len(plan.Changes) == 0 && plan.Diagnostics.Err() == nil
	switch {
	case err != nil:
		return err
	case plan.InvalidRules:
		return errors.New("a rules file is invalid")
	case c.strict && !isSound:
		return errFound
	}
	return nil
}
