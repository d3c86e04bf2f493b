package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/pkg/rules"
)

// appVariable names the Application where the diff program gets no flags.
const appVariable = "DRIFTRULES_APP"

type compareCommand struct {
	rules          rulesFlags
	report         reportFlags
	environment    environmentFlags
	namespace, app string
}

func newCompareCommand() *cobra.Command {
	c := &compareCommand{}
	cmd := &cobra.Command{
		Use:   "compare LIVE DESIRED",
		Short: "Be the diff program of argocd app diff and kubectl diff",
		Long: `Be the diff program of argocd app diff and kubectl diff.

LIVE and DESIRED are two files or two folders. DESIRED holds the live objects as
a sync would leave them, so a field that only LIVE has is one to be deleted. An
empty side means that the objects are to be created, or deleted.

kubectl drops every argument with a dot or a slash from KUBECTL_EXTERNAL_DIFF,
so name the rules file in DRIFTRULES_FILE, or keep it in the current directory.
For the file's applications blocks, name the Application in DRIFTRULES_APP.`,
		Example: `  KUBECTL_EXTERNAL_DIFF="driftrules compare" argocd app diff shop
  KUBECTL_EXTERNAL_DIFF="driftrules compare" kubectl diff -k apps/shop
  driftrules compare live.yaml predicted.yaml`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0], args[1]) },
	}
	c.rules.register(cmd)
	c.report.register(cmd)
	c.environment.register(cmd, argoversion.Default)
	namespaceFlag(cmd, &c.namespace)
	cmd.Flags().StringVar(&c.app, "app", "", "apply the applications blocks that select this `NAME` (default $"+appVariable+")")
	return cmd
}

// commandFirst reorders the arguments of kubectl diff, which runs "driftrules compare FLAGS" as
// "driftrules LIVE DESIRED compare FLAGS". No command's name is an absolute path.
func commandFirst(args []string) []string {
	if len(args) < 3 || args[2] != "compare" || !filepath.IsAbs(args[0]) || !filepath.IsAbs(args[1]) {
		return args
	}
	return slices.Concat(args[2:3], args[:2], args[3:])
}

func (c *compareCommand) run(cmd *cobra.Command, livePath, desiredPath string) error {
	file, err := c.rules.loadOptional(cmd, "")
	if err != nil {
		return err
	}
	live, err := readSide(cmd, livePath)
	if err != nil {
		return err
	}
	desired, err := readSide(cmd, desiredPath)
	if err != nil {
		return err
	}
	if len(live)+len(desired) == 0 {
		return fmt.Errorf("neither %s nor %s holds a Kubernetes object", inputName(livePath), inputName(desiredPath))
	}
	if err := c.environment.load(cmd, file); err != nil {
		return err
	}
	application := c.application(cmd, file)
	application.Objects = desired
	comparer, err := compare.NewComparer(file)
	if err != nil {
		return err
	}
	app := compare.FromPrediction(application, live)
	noteNamespace(cmd, app, live)
	report, err := comparer.Compare(app)
	if err != nil {
		return err
	}
	return c.report.print(cmd, report)
}

// application returns the Application that is known by its name at most, and takes from a file the blocks that need more.
func (c *compareCommand) application(cmd *cobra.Command, file *rules.File) *argoapp.App {
	app := argoapp.Of(nil, c.namespace)
	c.environment.apply(app)
	name := cmp.Or(c.app, os.Getenv(appVariable))
	if app.Name = name; strings.Contains(name, "/") {
		app.Namespace, app.Name, _ = strings.Cut(name, "/")
	}
	if app.Name == "" && len(file.Applications) > 0 {
		note(cmd, "the file's applications blocks are left out; name the Application in %s or with --app", appVariable)
		return app
	}
	file.Applications = slices.DeleteFunc(file.Applications, func(block rules.Block) bool {
		needsMore := block.NeedsMoreThanName(app.Namespace, app.Name)
		if needsMore {
			note(cmd, "%s: this block is left out, since it selects by more than the name; use driftrules diff --app %s",
				block.Position, name)
		}
		return needsMore
	})
	return app
}

// readSide reads a file, or every file in a folder: kubectl's have no extension.
func readSide(cmd *cobra.Command, path string) ([]*unstructured.Unstructured, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return readManifests(cmd, path)
	}
	var all []*unstructured.Unstructured
	err := filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		objects, err := readManifests(cmd, path)
		all = append(all, objects...)
		return err
	})
	return all, err
}
