package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/job/write"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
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
	options, err := c.writeOptions(cmd)
	if err != nil {
		return err
	}
	renderer, err := c.render.newRenderer()
	if err != nil {
		return err
	}
	defer renderer.Close()
	options.Render = func(ctx context.Context, dir string, app render.Request) ([]*unstructured.Unstructured, error) {
		for _, parameter := range c.render.parameters {
			if err := app.Set(parameter); err != nil {
				return nil, err
			}
		}
		return renderer.Directory(ctx, dir, app)
	}

	plan, err := write.New(cmd.Context(), options)
	found, refused := errors.AsType[rules.Diagnostics](err)
	report.Diagnostics(cmd.ErrOrStderr(), found)
	switch {
	case errors.Is(err, write.ErrNoRules):
		return errNoRules
	case refused:
		return errors.New("no file was changed")
	case err != nil:
		return err
	}
	report.Diagnostics(cmd.ErrOrStderr(), plan.Diagnostics)
	if c.write.check {
		return printStale(cmd.OutOrStdout(), plan.Changes)
	}
	gitops.RemoveTemporary(c.write.path)
	if err := gitops.Save(plan.Changes); err != nil {
		return err
	}
	for _, change := range plan.Changes {
		fmt.Fprintln(cmd.OutOrStdout(), "updated", report.Printable(change.Path))
	}
	return nil
}

func (c *compileCommand) writeOptions(cmd *cobra.Command) (write.Options, error) {
	options := write.Options{Path: c.write.path, Adopt: c.write.adopt, Namespace: c.namespace}
	if options.Path == "" {
		return options, errors.New("--at, --adopt and --check need --write, and --write a file or a directory")
	}
	s, err := c.render.settings()
	if err != nil {
		return options, err
	}
	options.Limits = s.Limits
	if options.At.Path, err = fieldpath.Parse(c.write.at, schema.GroupKind{}); err != nil {
		return options, fmt.Errorf("--at: %w", err)
	}
	if cmd.Flags().Changed("to") {
		options.At.Kind = gitops.LocationKind(c.to)
	}
	rulesDir, err := c.writeSource(cmd, &options)
	if err != nil {
		return options, err
	}
	options.RulesPaths, options.NamedRules = c.rules.paths(rulesDir), c.rules.named()
	// Each Application may yet have a rules file of its own.
	if options.Rules, err = c.rules.load(cmd, rulesDir); errors.Is(err, errNoRules) {
		return options, nil
	}
	return options, err
}

// writeSource reads SOURCE into the options, and returns the directory in which to look for rules first.
func (c *compileCommand) writeSource(cmd *cobra.Command, options *write.Options) (string, error) {
	target, err := os.Stat(options.Path)
	if err != nil {
		return "", err
	}
	source, statErr := os.Stat(c.source)
	switch {
	case target.IsDir() && (c.source == "" || statErr == nil && os.SameFile(source, target)):
		return options.Path, nil
	case target.IsDir():
		return "", errors.New("under a directory each Application has its own source.path; leave SOURCE out, or name one file with --write")
	case c.source == "" && len(c.rules.paths("")) == 0:
		return filepath.Dir(options.Path), nil
	case c.source == "":
	case c.source != "-" && statErr == nil && source.IsDir():
		options.SourceDir = c.source
	default:
		options.Objects, err = readSource(cmd, c.source, c.namespace, &c.render)
	}
	return c.source, err
}

// printStale shows the lines that would change. Those around them are left out, since they may hold secrets.
func printStale(w io.Writer, changes []gitops.Change) error {
	for _, change := range changes {
		fmt.Fprintln(w, "stale", report.Printable(change.Path))
		lines := strings.SplitAfter(string(diff.Diff("old", plainText(change.Old), "new", plainText(change.New))), "\n")
		const headers = 3
		for _, line := range lines[min(headers, len(lines)):] {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
				fmt.Fprint(w, report.Printable(line))
			}
		}
	}
	if len(changes) > 0 {
		return errFound
	}
	return nil
}

func plainText(data []byte) []byte {
	text, _ := yamlfile.Text(data) // it has been read as text before
	return append(bytes.TrimRight(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), "\n"), '\n')
}
