package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/internal/report"
)

// writeFlags are the flags of compile --write.
type writeFlags struct {
	path, at     string
	adopt, check bool
	cmd          *cobra.Command
}

func (f *writeFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.path, "write", "", "edit the Applications and argocd-cm in `PATH`, a file or a directory, instead of printing")
	flags.StringVar(&f.at, "at", "",
		"with --write: edit the mapping at `FIELDPATH`, such as applications.shop; --to says how, if its keys do not")
	flags.BoolVar(&f.adopt, "adopt", false, "with --write: take over the entries that the rules already produce")
	flags.BoolVar(&f.check, "check", false, "with --write: change nothing, show what is stale, and exit with 1 if anything is")
	cmd.MarkFlagsMutuallyExclusive("write", "output")
}

// requested reports whether any of them is given.
func (f *writeFlags) requested() bool {
	return f.cmd.Flags().Changed("write") || f.at != "" || f.adopt || f.check
}

func (c *compileCommand) runWrite(cmd *cobra.Command) error {
	plan, err := c.plan(cmd)
	if err != nil {
		return err
	}
	report.Diagnostics(cmd.ErrOrStderr(), plan.Diagnostics)
	failed := plan.Diagnostics.Err() != nil
	switch {
	case plan.Aborted:
		return errors.New("no file was changed")
	case !plan.HasRules && !failed && plan.LostRules:
		return errors.New("no rules file reaches an Application")
	case !plan.HasRules && !failed:
		return errNoRules
	}
	changed := "changed"
	if c.write.check {
		changed = "stale"
		report.Stale(cmd.OutOrStdout(), plan.Changes)
	} else if err := c.save(cmd, plan.Changes); err != nil {
		return err
	}
	if isDirectory(c.write.path) {
		report.RunSummary(cmd.ErrOrStderr(), plan.Listing, changed)
	}
	switch {
	case failed:
		return errors.New("what the errors above name was left as it is")
	case c.write.check && (len(plan.Changes) > 0 || plan.LostRules):
		return errFound
	}
	return nil
}

func (c *compileCommand) save(cmd *cobra.Command, changes []gitops.Change) error {
	gitops.RemoveTemporary(c.write.path)
	if err := gitops.Save(changes); err != nil {
		return err
	}
	for _, change := range changes {
		fmt.Fprintln(cmd.OutOrStdout(), "updated", report.Printable(change.Path))
	}
	return nil
}

func (c *compileCommand) plan(cmd *cobra.Command) (*write.Plan, error) {
	where := repo.Options{Path: c.write.path, Namespace: c.namespace, Complete: c.environment.apply, AppOriginsOnly: true}
	if where.Path == "" {
		return nil, errors.New("--at, --adopt and --check need --write, and --write a file or a directory")
	}
	var err error
	if where.At.Path, err = fieldpath.Parse(c.write.at, schema.GroupKind{}); err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	if cmd.Flags().Changed("to") {
		where.At.Kind = gitops.LocationKind(c.to)
	}
	options := write.Options{Adopt: c.write.adopt, Overridden: c.namespace != "" || len(c.render.parameters) > 0}
	rulesDir, err := c.writeSource(cmd, &options)
	if err != nil {
		return nil, err
	}
	options.RulesPaths, options.NamedRules = c.rules.paths(rulesDir), c.rules.named()
	// Each Application may yet have a rules file of its own.
	if options.Rules, err = c.rules.load(cmd, rulesDir); err != nil && !errors.Is(err, errNoRules) {
		return nil, err
	}
	if err := c.environment.load(cmd, options.Rules); err != nil {
		return nil, err
	}
	repository, err := c.repo.open(cmd, &c.render, options.Rules, where, true)
	if err != nil {
		return nil, err
	}
	defer repository.Renderer.Close()
	return write.New(cmd.Context(), repository, options)
}

// writeSource reads SOURCE into the options, and returns the directory in which to look for rules first.
func (c *compileCommand) writeSource(cmd *cobra.Command, options *write.Options) (string, error) {
	target, err := os.Stat(c.write.path)
	if err != nil {
		return "", err
	}
	source, statErr := os.Stat(c.source)
	switch {
	case target.IsDir() && (c.source == "" || statErr == nil && os.SameFile(source, target)):
		return c.write.path, nil
	case target.IsDir():
		return "", errors.New("under a directory each Application has its own source.path; leave SOURCE out, or name one file with --write")
	case c.source == "" && len(c.rules.paths("")) == 0:
		return filepath.Dir(c.write.path), nil
	case c.source == "":
	case c.source != "-" && statErr == nil && source.IsDir():
		options.SourceDir = c.source
	default:
		options.Objects, err = readSource(cmd, c.source, c.namespace, &c.render)
	}
	return c.source, err
}
