package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/report"
)

type renderCommand struct {
	rules          rulesFlags
	render         renderFlags
	repo           repoFlags
	environment    environmentFlags
	app, namespace string
}

func newRenderCommand() *cobra.Command {
	var c renderCommand
	cmd := &cobra.Command{
		Use:   "render [SOURCE]",
		Short: "Print the manifests that the sidecar returns",
		Long: `Print the manifests that the sidecar returns.

SOURCE is a directory (Kustomize, Helm or plain; the current one by default), a
manifest file, or - for standard input. Omitted fields are left out, other rules
become marks, and Applications, ApplicationSets and argocd-cm get their entries.

As in the sidecar, the app's rules file is joined with $` + settings.RulesFileName + `, and there
need be neither; -r replaces both. Run as an Argo CD plugin, the command reads the
build environment and the Application's parameters.

With --repo and --app, it renders all sources of one of the repository's
Applications, with that Application's own options.`,
		Example: `  driftrules render apps/shop
  driftrules render charts/shop -n shop -p helm.valueFiles=prod.yaml
  driftrules render --repo . --app shop-prod
  helm template shop ./chart | driftrules render -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.repo.path != "" && len(args) > 0 {
				return errors.New("--repo and --app take the place of SOURCE; leave it out")
			} else if c.repo.path != "" {
				return c.renderApplication(cmd)
			}
			return c.run(cmd, append(args, ".")[0])
		},
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	c.repo.registerWithPath(cmd)
	c.environment.registerVersion(cmd, argoversion.Newest)
	cmd.Flags().StringVar(&c.app, "app", "", "with --repo: render the Application `[NAMESPACE/]NAME`, in place of SOURCE")
	cmd.MarkFlagsRequiredTogether("repo", "app")
	namespaceFlag(cmd, &c.namespace)
	cmd.MarkFlagsMutuallyExclusive("repo", "namespace")
	return cmd
}

func (c *renderCommand) run(cmd *cobra.Command, source string) error {
	s, err := c.render.settings()
	if err = cmp.Or(err, c.repo.checkUnused(cmd, "--repo")); err != nil {
		return err
	}
	files, err := c.rulesFiles(s, source)
	if err != nil {
		return err
	}
	if isDirectory(source) {
		return c.renderDirectory(cmd, source, files, s)
	}
	if len(c.render.parameters) > 0 {
		return fmt.Errorf("-p is for a directory, and %s is not one; name a rules file with -r", inputName(source))
	}
	objects, err := readSource(cmd, source, c.namespace, &c.render)
	if err != nil {
		return err
	}
	namespace := cmp.Or(c.namespace, os.Getenv("ARGOCD_APP_NAMESPACE"))
	return printWithRules(cmd, slices.Concat(files.Fallback, files.Others), objects, namespace, s.Limits)
}

// renderApplication takes only the repository section from the repository's own rules file, as the sidecar does not read it.
func (c *renderCommand) renderApplication(cmd *cobra.Command) error {
	file, err := c.rules.loadOptional(cmd, c.repo.path)
	if err != nil {
		return err
	}
	if err := c.environment.load(cmd, file); err != nil {
		return err
	}
	r, err := c.repo.resolve(cmd, &c.render, file)
	if err != nil {
		return err
	}
	defer r.Renderer.Close()
	found, app, err := r.load(cmd.Context(), c.app)
	if err != nil {
		return err
	}
	paths := c.rules.files
	if len(paths) == 0 {
		paths, _ = r.OwnRules(found)
		paths = append(paths, os.Getenv(settings.RulesFileName))
	}
	files, err := rulesfile.Read(r.Limits, paths...)
	if err != nil {
		return err
	}
	return printWithRules(cmd, files, app.Objects, app.Destination.Namespace, r.Limits)
}

func printWithRules(cmd *cobra.Command, files []rulesfile.Text, objects []*unstructured.Unstructured, namespace string,
	limits settings.Limits) error {
	diagnostics, err := render.Apply(files, objects, cmp.Or(namespace, "default"), limits)
	if err != nil {
		return err
	}
	report.Diagnostics(cmd.ErrOrStderr(), diagnostics)
	return kube.WriteObjects(cmd.OutOrStdout(), objects)
}

// renderDirectory may print no objects, as Argo CD accepts an empty app.
func (c *renderCommand) renderDirectory(cmd *cobra.Command, dir string, files render.RulesFiles, s settings.Settings) error {
	request, err := c.render.request(c.namespace)
	if err != nil {
		return err
	}
	location, err := render.Locate(dir, s.Limits)
	if err != nil {
		return err
	}
	renderer, err := render.New(s)
	if err != nil {
		return err
	}
	defer renderer.Close()
	result, err := renderer.Generate(cmd.Context(), location, request, files)
	if err != nil {
		return err
	}
	objects, err := result.Objects()
	if err != nil {
		return err
	}
	report.Diagnostics(cmd.ErrOrStderr(), result.Diagnostics)
	return kube.WriteObjects(cmd.OutOrStdout(), objects)
}

// rulesFiles follows the sidecar, except that the current directory's file stands in for the app's own.
func (c *renderCommand) rulesFiles(s settings.Settings, source string) (files render.RulesFiles, err error) {
	if len(c.rules.files) > 0 {
		files.Others, err = rulesfile.Read(s.Limits, c.rules.files...)
		return files, err
	}
	files.Own = true
	if files.Others, err = rulesfile.Read(s.Limits, s.RulesFile); err != nil {
		return files, err
	}
	here, err := rulesfile.Find([]string{"."}, files.Others...)
	if err == nil || isDirectory(source) { // a directory may have a file of its own
		files.Fallback, err = rulesfile.Read(s.Limits, here)
	}
	return files, err
}
