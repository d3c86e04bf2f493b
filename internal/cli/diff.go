package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
)

type diffCommand struct {
	state  stateFlags
	report reportFlags
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{}
	cmd := &cobra.Command{
		Use:   "diff {SOURCE | --app NAME | --all}",
		Short: "Show Argo CD's verdict under the rules, and what each rule hid",
		Long: `Show Argo CD's verdict under the rules, and what each rule hid.

SOURCE is the app: a directory (Kustomize, Helm or plain), a manifest file, or -
for standard input. Argo CD's own diff code compares it with the objects in
--live FILE, or else in the kubeconfig's cluster.

With --repo, --app and --all name Applications in your checkout. Each is rendered
and compared in the same way, with its own entries and options. Without --repo,
--app and --all take the states that the Argo CD server has computed, logged in
as the argocd CLI is, and apply the rules on top of the stored entries.

Nothing is ever changed, and Secret values are masked. The exit code is 1 if an
object is drifted, missing or extra.`,
		Example: `  driftrules diff apps/shop -n shop
  driftrules diff desired.yaml --live live.yaml -r driftrules.yaml
  driftrules diff apps/shop --strategy server-side --argocd-version 3.4
  driftrules diff --repo . --app shop --context prod
  driftrules diff --app shop -r candidate.yaml
  driftrules diff --all -l env=prod -o markdown`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.state.register(cmd)
	c.report.register(cmd)
	return cmd
}

func (c *diffCommand) run(cmd *cobra.Command) error {
	file, err := c.state.rules.loadOptional(cmd, c.state.rulesDir())
	if err != nil {
		return err
	}
	explainer, err := explain.New(file)
	if err != nil {
		return err
	}
	reports, failures, err := eachApp(cmd, &c.state, file, func(app *compare.App) (*compare.Report, error) {
		explanation, err := explainer.Explain(cmd.Context(), app)
		if err != nil {
			return nil, err
		}
		return explanation.Report, nil
	})
	if err != nil {
		return err
	}
	if !c.state.all {
		return c.report.print(cmd, reports[0])
	}
	// Only with every Application compared is a block that selects none of them known to be idle.
	blocks := file.Applications
	if c.state.fleet.isPartial() || len(failures) > 0 {
		blocks = nil
	}
	return c.report.print(cmd, compare.Join(reports, failures, blocks))
}
