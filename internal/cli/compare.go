package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
)

type compareCommand struct {
	rules     rulesFlags
	report    reportFlags
	namespace string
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
so name the rules file in DRIFTRULES_FILE, or keep it in the current directory.`,
		Example: `  KUBECTL_EXTERNAL_DIFF="driftrules compare" argocd app diff shop
  KUBECTL_EXTERNAL_DIFF="driftrules compare" kubectl diff -k apps/shop
  driftrules compare live.yaml predicted.yaml`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0], args[1]) },
	}
	c.rules.register(cmd)
	c.report.register(cmd)
	namespaceFlag(cmd, &c.namespace)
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
	comparer, err := compare.NewComparer(file)
	if err != nil {
		return err
	}
	app := compare.FromPrediction(desired, live, c.namespace)
	noteNamespace(cmd, app, live)
	report, err := comparer.Compare(app)
	if err != nil {
		return err
	}
	return c.report.print(cmd, report)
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
