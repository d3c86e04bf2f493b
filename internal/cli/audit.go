package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/report"
)

type auditCommand struct {
	argo        argoFlags
	kube        kubeFlags
	fleet       fleetFlags
	environment environmentFlags
	report      reportFlags
	details     bool
}

func newAuditCommand() *cobra.Command {
	c := &auditCommand{}
	cmd := &cobra.Command{
		Use:   "audit [--app NAME | -l SELECTOR | --project NAME]",
		Short: "Show what the ignore rules of a running Argo CD hide right now",
		Long: `Show what the ignore rules of a running Argo CD hide right now.

audit reads every Application, logged in as the argocd CLI is. It needs no rules
file, and changes nothing. It reports:

  - hidden changes that matter, such as an image that was changed by hand
  - changes in Git that an entry keeps every sync from applying
  - visible drift, grouped across Applications, with its cause and its cure
  - whether each entry of ignoreDifferences is active, idle or dead

Secret values are masked. The exit code is 1 if a finding is an error. Otherwise
it is 2 if an Application could not be compared.`,
		Example: `  driftrules audit
  driftrules audit --app shop
  driftrules audit --project payments -o html > audit.html`,
		Args: func(cmd *cobra.Command, args []string) error { return cmp.Or(cobra.NoArgs(cmd, args), c.check(cmd)) },
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.argo.register(cmd)
	c.kube.register(cmd)
	c.fleet.register(cmd)
	c.environment.registerCRDs(cmd)
	c.report.registerFormats(cmd, "text", "json", "html")
	cmd.Flags().StringVar(&c.fleet.Name, "app", "", "audit only the Application `[NAMESPACE/]NAME`, with its details")
	cmd.Flags().BoolVar(&c.details, "details", false, "in text, also list every entry and every change")
	cmd.MarkFlagsMutuallyExclusive("app", "selector")
	cmd.MarkFlagsMutuallyExclusive("app", "project")
	return cmd
}

func (c *auditCommand) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("app") && c.fleet.Name == "":
		return errors.New("--app names no Application; leave it out to audit all")
	case c.kube != kubeFlags{} && !c.argo.options.Core:
		return errors.New("audit reads the Argo CD API, so --kubeconfig and --context are for --core")
	}
	return c.fleet.check()
}

func (c *auditCommand) run(cmd *cobra.Command) error {
	if err := c.environment.load(cmd, nil); err != nil {
		return err
	}
	client := c.argo.newClient()
	defer client.Close()
	r, err := audit.Run(cmd.Context(), client, c.fleet.withProgress(cmd), c.environment.crds)
	if err != nil {
		return err
	}
	for _, text := range r.Notes {
		note(cmd, "%s", text)
	}
	switch w := cmd.OutOrStdout(); c.report.output {
	case "json":
		err = report.JSON(w, r)
	case "html":
		err = report.AuditHTML(w, r, subjectOf(c.fleet.Fleet), time.Now())
	default:
		err = report.Audit(w, r, c.details || c.fleet.Name != "", c.report.usesColor(w))
	}
	failed := reportFailures(cmd, r.Failures)
	if err == nil && r.HasErrors() {
		return errFound
	}
	return cmp.Or(err, failed)
}

// subjectOf says which Applications a page is about.
func subjectOf(fleet live.Fleet) string {
	subject := "All Applications"
	if fleet.Name != "" {
		subject = "The Application " + fleet.Name
	}
	if len(fleet.Projects) > 0 {
		subject += " in " + strings.Join(fleet.Projects, ", ")
	}
	if fleet.Selector != "" {
		subject += " with " + fleet.Selector
	}
	return subject
}
