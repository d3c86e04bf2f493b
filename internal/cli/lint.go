package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

type lintCommand struct {
	fix, strict bool
	at          string
	output      string
	environment environmentFlags
	repo        repoFlags
}

func newLintCommand() *cobra.Command {
	c := &lintCommand{}
	cmd := &cobra.Command{
		Use:   "lint PATH...",
		Short: "Find ignore rules that do nothing, or hide more than was meant",
		Long: `Find ignore rules that do nothing, or hide more than was meant.

PATH is a file, a directory, or - for standard input. lint reads Applications,
ApplicationSets, argocd-cm and rules files together. It also finds entries in
Kustomize patches, in Helm values and in the operator's ArgoCD resource.

An error means that Argo CD rejects an entry or skips it. A warning means that
the entry works, but hides or loses more than you meant. Notes go to stderr and
fail nothing; one names each place that lint could not read. To accept a
finding, put the comment "# driftrules:allow CHECK" on its line or just above.

The exit code is 1 for errors, and with --strict for warnings too.`,
		Example: `  driftrules lint .
  driftrules lint --fix argocd/
  driftrules lint --strict -o github --crds crds/ .
  helm template ./apps | driftrules lint -
  kubectl get applications -A -o yaml | driftrules lint -`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().BoolVar(&c.fix, "fix", false, "correct the errors whose meaning is clear, and report the rest")
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail on warnings too")
	cmd.Flags().StringVar(&c.at, "at", "", "read the mappings at `FIELDPATH` as an Application's spec, or as argocd-cm's data")
	c.environment.register(cmd, argoversion.Newest)
	c.repo.registerExclude(cmd)
	choiceFlag(cmd, &c.output, "output", "o", "the format to print", "text", "json", "sarif", "github")
	return cmd
}

func (c *lintCommand) run(cmd *cobra.Command, paths []string) error {
	options, err := c.options(cmd, paths)
	if err != nil {
		return err
	}
	result, err := lint.Run(paths, options)
	if err != nil {
		return err
	}
	if err := report.Lint(cmd.OutOrStdout(), cmd.ErrOrStderr(), c.output, result); err != nil {
		return err
	}
	if slices.ContainsFunc(result.Findings, func(f lint.Finding) bool { return c.strict || f.Severity == rules.Error }) {
		return errFound
	}
	return nil
}

func (c *lintCommand) options(cmd *cobra.Command, paths []string) (lint.Options, error) {
	s, err := settings.FromEnv()
	options := lint.Options{Fix: c.fix, Limits: s.Limits, Stdin: cmd.InOrStdin()}
	if err != nil {
		return options, err
	}
	config, err := c.repo.config()
	if err != nil {
		return options, err
	}
	options.Exclude = config.Exclude
	options.Environment = func(section rules.Repository) (argoversion.Version, []*unstructured.Unstructured, error) {
		err := c.environment.load(cmd, &rules.File{Repository: section})
		return c.environment.version, c.environment.crds, err
	}
	if options.At.Path, err = fieldpath.Parse(c.at, schema.GroupKind{}); err != nil {
		return options, fmt.Errorf("--at %q: %w", c.at, err)
	}
	if c.fix && slices.Contains(paths, gitops.Stdin) {
		return options, errors.New("--fix changes files, and cannot change standard input")
	}
	return options, nil
}
