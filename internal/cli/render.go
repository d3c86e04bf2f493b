package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/report"
)

type renderCommand struct {
	rules     rulesFlags
	render    renderFlags
	namespace string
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
build environment and the Application's parameters.`,
		Example: `  driftrules render apps/shop
  driftrules render charts/shop -n shop -p helm.valueFiles=prod.yaml
  helm template shop ./chart | driftrules render -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, append(args, ".")[0]) },
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	namespaceFlag(cmd, &c.namespace)
	return cmd
}

func (c *renderCommand) run(cmd *cobra.Command, source string) error {
	s, err := c.render.settings()
	if err != nil {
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
	namespace := cmp.Or(c.namespace, os.Getenv("ARGOCD_APP_NAMESPACE"), "default")
	diagnostics, err := render.Apply(slices.Concat(files.Fallback, files.Others), objects, namespace, s.Limits)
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
