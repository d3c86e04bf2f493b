package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/internal/server/controller"
)

type controllerCommand struct {
	rules                             rulesFlags
	argo                              argoFlags
	kube                              kubeFlags
	namespaces                        []string
	allNamespaces                     bool
	dryRun, remove, plan, leaderElect bool
	maxRemovals                       int
	output                            string
	metricsAddress, healthAddress     string
}

func newControllerCommand() *cobra.Command {
	c := &controllerCommand{}
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Keep a central rules file up to date on the Applications in a cluster",
		Long: `Keep a central rules file up to date on the Applications in a cluster.

Each Application that the file's applications blocks select gets their entries
in spec.ignoreDifferences, after its own, and loses them with the rules. The
file is reloaded when it changes. The log is JSON, on stderr.

With --server, --argocd-context or $ARGOCD_SERVER, rules are decided on the
objects in Git, which the Argo CD API gives. Marks need that.

An edit removes nothing if it brings in a select that matches no Application,
or would take entries from more Applications than --max-removals.

--plan shows what the file would change, and exits with 0 if that is nothing,
else with 1. With the Argo CD API it also shows the live values that a sync
would then overwrite.`,
		Example: `  driftrules controller --plan -r driftrules.yaml -n argocd --server argocd.example.com
  driftrules controller -r driftrules.yaml -n argocd --server argocd.example.com
  driftrules controller --remove -n argocd`,
		Args: func(cmd *cobra.Command, args []string) error { return cmp.Or(cobra.NoArgs(cmd, args), c.check(cmd)) },
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.rules.register(cmd)
	c.argo.register(cmd)
	c.kube.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("server").Usage = "read desired objects from the Argo CD API at `HOST[:PORT]` (default $ARGOCD_SERVER)"
	flags.StringSliceVarP(&c.namespaces, "namespace", "n", nil,
		"manage the Applications in `NAMESPACE`; repeat it for several (default the kubeconfig's, or the pod's)")
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "manage the Applications in every namespace")
	flags.BoolVar(&c.dryRun, "dry-run", false, "say what would change, and write nothing")
	flags.BoolVar(&c.remove, "remove", false, "take everything that the controller added off every Application, and exit")
	flags.BoolVar(&c.leaderElect, "leader-elect", false,
		"work only while holding a Lease in the first namespace, so that several replicas can run")
	flags.StringVar(&c.metricsAddress, "metrics-bind-address", "", "serve /metrics on `[HOST]:PORT` (default off)")
	flags.StringVar(&c.healthAddress, "health-probe-bind-address", "", "serve /healthz and /readyz on `[HOST]:PORT` (default off)")
	flags.BoolVar(&c.plan, "plan", false, "show what the rules would change, write nothing, and exit")
	flags.IntVar(&c.maxRemovals, "max-removals", 0,
		"hold back an edit that would take entries from more than `N` Applications (default off)")
	choiceFlag(cmd, &c.output, "output", "o", "with --plan, the format to print", "text", "json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("remove", "plan")
	cmd.MarkFlagsMutuallyExclusive("remove", "max-removals")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	// --remove does not go by the rules, whatever they select.
	cmd.MarkFlagsMutuallyExclusive("remove", "rules")
	return cmd
}

func (c *controllerCommand) check(cmd *cobra.Command) error {
	switch {
	case c.maxRemovals < 0:
		return errors.New("--max-removals must be 0 or more; leave it out for no limit")
	case !c.plan && cmd.Flags().Changed("output"):
		return errors.New("--output is for --plan")
	case !c.plan && c.argo.options.Core:
		return errors.New("--core is for --plan; give a running controller --server")
	}
	return nil
}

func (c *controllerCommand) run(cmd *cobra.Command) error {
	paths := c.rules.paths("")
	if len(paths) == 0 && !c.remove {
		return errNoRules
	}
	cluster, err := c.cluster(cmd)
	if err != nil {
		return err
	}
	if c.remove {
		return c.runRemove(cmd, cluster)
	}
	s, err := settings.FromEnv()
	if err != nil {
		return err
	}
	options := controller.Options{Cluster: cluster, Rules: paths, Limits: s.Limits, LeaderElect: c.leaderElect}
	options.MetricsAddress, options.HealthAddress = c.metricsAddress, c.healthAddress
	if cmd.Flags().Changed("max-removals") {
		options.MaxRemovals = &c.maxRemovals
	}
	// The server of a person's last argocd login may belong to another cluster, so it is never assumed.
	if c.argo.options.Core || cmp.Or(c.argo.options.Server, c.argo.options.Context, os.Getenv(apiclient.EnvArgoCDServer)) != "" {
		options.ArgoCD = c.argo.newClient()
		defer options.ArgoCD.Close()
	}
	if c.plan {
		return c.runPlan(cmd, options)
	}
	if err := controller.Run(cmd.Context(), options); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *controllerCommand) runPlan(cmd *cobra.Command, options controller.Options) error {
	options.Log = slog.New(slog.DiscardHandler)
	plan, err := controller.Plan(cmd.Context(), options)
	if err != nil {
		return err
	}
	switch err := report.Plan(cmd.OutOrStdout(), c.output, plan); {
	case err != nil:
		return err
	case len(plan.Failures) > 0:
		return fmt.Errorf("the plan is incomplete: %d of the Applications failed", len(plan.Failures))
	case len(plan.Applications) > 0:
		return errFound
	}
	return nil
}

func (c *controllerCommand) runRemove(cmd *cobra.Command, cluster controller.Cluster) error {
	suffix := ""
	if c.dryRun {
		suffix = " (dry run)"
	}
	return controller.Remove(cmd.Context(), cluster, func(name, what string) {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s%s\n", name, what, suffix)
	})
}

func (c *controllerCommand) cluster(cmd *cobra.Command) (cluster controller.Cluster, err error) {
	for _, namespace := range c.namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return cluster, fmt.Errorf("-n %q is not the name of a namespace; for every namespace use -A", namespace)
		}
	}
	kubeconfig := c.kube.config()
	cluster = controller.Cluster{DryRun: c.dryRun, Log: slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))}
	if cluster.Config, err = kubeconfig.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return cluster, errors.New("no cluster is named: give --kubeconfig, set KUBECONFIG, or run in a pod with a service account")
	} else if err != nil {
		return cluster, err
	}
	if len(c.namespaces) > 0 {
		cluster.Namespaces = slices.Compact(slices.Sorted(slices.Values(c.namespaces)))
		cluster.Home = c.namespaces[0]
		return cluster, nil
	}
	cluster.Home, _, err = kubeconfig.Namespace()
	cluster.Namespaces = []string{cluster.Home}
	if c.allNamespaces {
		cluster.Namespaces = []string{""}
	}
	return cluster, err
}
