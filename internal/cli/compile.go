package cli

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

type compileCommand struct {
	rules       rulesFlags
	render      renderFlags
	app         appFlags
	write       writeFlags
	repo        repoFlags
	environment environmentFlags
	namespace   string
	to          string
	output      string
	source      string
}

func newCompileCommand() *cobra.Command {
	c := &compileCommand{}
	cmd := &cobra.Command{
		Use:   "compile [SOURCE]",
		Short: "Compile rules into ignoreDifferences, or into argocd-cm keys",
		Long: `Compile rules into ignoreDifferences, or into argocd-cm keys.

SOURCE is the app: a directory (Kustomize, Helm or plain), a manifest file, or -
for standard input; --app reads it from Argo CD instead. With it, patterns and
conditions are decided on the objects in Git. Without it, they become jq that
Argo CD evaluates.

What is printed is a fragment to merge, never to apply. --write merges it for
you, and keeps it in step.`,
		Example: `  driftrules compile apps/shop
  helm template shop ./chart | driftrules compile - -r driftrules.yaml
  driftrules compile --to argocd-cm
  driftrules compile apps/shop --write argocd/shop.yaml
  driftrules compile --write . --check`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				c.source = args[0]
			}
			return c.run(cmd)
		},
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	namespaceFlag(cmd, &c.namespace)
	choiceFlag(cmd, &c.to, "to", "", "print the rules for an Application, or the defaults for argocd-cm", "application", "argocd-cm")
	choiceFlag(cmd, &c.output, "output", "o", "the format to print", "yaml", "json")
	c.app.register(cmd)
	c.write.register(cmd)
	c.repo.registerWithPath(cmd)
	c.environment.register(cmd, argoversion.Newest)
	c.environment.registerStrategy(cmd)
	return cmd
}

func (c *compileCommand) run(cmd *cobra.Command) error {
	if c.app.name != "" && (c.source != "" || c.write.requested()) {
		return errors.New("--app takes the place of SOURCE, and prints its result; give neither SOURCE nor --write with it")
	}
	if c.repo.path != "" && c.app.name == "" {
		return errors.New("--repo needs --app NAME; to write the entries of all Applications, use --write")
	}
	if c.write.requested() {
		return c.runWrite(cmd)
	}
	if err := c.repo.checkUnused(cmd, "--write or --repo"); err != nil && c.repo.path == "" {
		return err
	}
	if _, err := os.Stat(c.source); err != nil && c.source != "" && c.source != "-" {
		return err
	}
	load := c.rules.load
	if c.repo.path != "" {
		load = c.rules.loadOptional // the Application may have a rules file of its own
	}
	file, err := load(cmd, cmp.Or(c.source, c.repo.path))
	if err != nil {
		return err
	}
	compile := c.forApplication
	if c.to == "argocd-cm" {
		compile = c.forConfigMap
	}
	result, diagnostics, err := compile(cmd, file)
	if err != nil {
		return err
	}
	report.Diagnostics(cmd.ErrOrStderr(), diagnostics)
	if hint := c.hint(file); hint != "" {
		cmd.PrintErrln("note:", hint)
	}
	return result.print(cmd.OutOrStdout(), c.output)
}

// hint explains a result that is empty because the file's rules are all for somewhere else.
func (c *compileCommand) hint(file *rules.File) string {
	hasOwn, toConfigMap := len(file.Rules) > 0 || file.Marks, c.to == "argocd-cm"
	switch {
	case toConfigMap && len(file.Defaults) == 0 && hasOwn:
		return "the file has no defaults; its rules are for --to application"
	case toConfigMap || hasOwn || c.app.name != "":
		return ""
	case len(file.Defaults) > 0:
		return "the file has no rules; its defaults are for --to argocd-cm"
	case len(file.Applications) > 0:
		return "the file has no rules; its applications blocks are for --write, --app, the sidecar and the controller"
	}
	return ""
}

func (c *compileCommand) forApplication(cmd *cobra.Command, file *rules.File) (*fragment, rules.Diagnostics, error) {
	if err := c.environment.load(cmd, file); err != nil {
		return nil, nil, err
	}
	app, err := c.application(cmd, file)
	if err != nil {
		return nil, nil, err
	}
	c.environment.apply(app)
	set, err := app.Rules(file, file.Set)
	if err != nil {
		return nil, nil, err
	}
	spec, err := app.Compile(*set)
	if err != nil {
		return nil, nil, err
	}
	// The entries that the Application has may be from an earlier compile, and the fragment must be whole.
	result := &fragment{Spec: &specFragment{}}
	for _, entry := range spec.Compiled {
		result.Spec.IgnoreDifferences = append(result.Spec.IgnoreDifferences, ignoredifferences.Entry(entry))
	}
	if spec.AddRespect {
		result.Spec.SyncPolicy = &v1alpha1.SyncPolicy{SyncOptions: []string{ignoredifferences.Respect}}
	}
	return result, spec.Diagnostics, nil
}

func (c *compileCommand) application(cmd *cobra.Command, file *rules.File) (*argoapp.App, error) {
	switch {
	case c.repo.path != "":
		return c.repo.app(cmd, &c.render, file, c.app.name)
	case c.app.name != "":
		return c.app.read(cmd)
	case c.source == "":
		return argoapp.Of(nil, c.namespace), nil
	}
	objects, err := readSource(cmd, c.source, c.namespace, &c.render)
	return argoapp.Of(objects, c.namespace), err
}

// forConfigMap reads no SOURCE: defaults hold for every app.
func (c *compileCommand) forConfigMap(_ *cobra.Command, file *rules.File) (*fragment, rules.Diagnostics, error) {
	data, err := ignoredifferences.ForConfigMap(file, nil)
	if err != nil {
		return nil, nil, err
	}
	return &fragment{Data: data.Keys}, data.Diagnostics, nil
}

// A fragment is part of an Application or of argocd-cm.
type fragment struct {
	Spec *specFragment     `json:"spec,omitzero"`
	Data map[string]string `json:"data,omitzero"`
}

type specFragment struct {
	IgnoreDifferences []v1alpha1.ResourceIgnoreDifferences `json:"ignoreDifferences,omitempty"`
	SyncPolicy        *v1alpha1.SyncPolicy                 `json:"syncPolicy,omitempty"`
}

func (f *fragment) print(w io.Writer, format string) error {
	if format == "json" {
		return report.JSON(w, f)
	}
	text, marshalErr := yamlfile.MarshalTagged(f)
	_, err := w.Write(text)
	return errors.Join(marshalErr, err)
}
