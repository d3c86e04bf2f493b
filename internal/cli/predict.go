package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/predict"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

type predictCommand struct {
	rules       rulesFlags
	render      renderFlags
	repo        repoFlags
	environment environmentFlags
	kube        kubeFlags
	report      reportFlags

	source, namespace, application, app, selector string
	all, strict, fix                              bool
}

func newPredictCommand() *cobra.Command {
	c := &predictCommand{}
	cmd := &cobra.Command{
		Use:   "predict {SOURCE | --repo PATH [--app NAME]}",
		Short: "Show what will be out of sync after the first sync, and how to cure it",
		Long: `Show what will be out of sync after the first sync, and how to cure it.

predict needs no cluster. It works out what the API server would store, renders
a chart twice to find the values that it makes up, and compares as diff does.
Each change gets its cause, and the cures that worked when they were tried.

SOURCE is a directory (Kustomize, Helm or plain), a manifest file, or - for
standard input. With SOURCE, the strategies structured-merge and server-side
both mean server-side apply. A cluster is contacted only with --kubeconfig or
--context, and only to read CustomResourceDefinitions.

The exit code is 1 if an object is drifted or rejected, and with --strict also
if one is likely to drift, has an unknown kind, or its Application was skipped.`,
		Example: `  driftrules predict apps/shop --strategy structured-merge --crds crds/
  driftrules predict apps/shop --strategy structured-merge --crds crds/ --fix
  driftrules predict --repo . -o github`,
		Args: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(cobra.MaximumNArgs(1)(cmd, args), c.check(cmd, args))
		},
		RunE: c.run,
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	c.repo.registerWithPath(cmd)
	c.environment.register(cmd, argoversion.Newest)
	c.environment.registerStrategy(cmd)
	c.report.register(cmd, "sarif", "github")
	namespaceFlag(cmd, &c.namespace)
	applicationFlag(cmd, &c.application)
	flags := cmd.Flags()
	flags.Lookup("repo").Usage = "predict for the Applications of the repository at `PATH`, in place of SOURCE"
	flags.StringVar(&c.app, "app", "", "with --repo, only the Application `[NAMESPACE/]NAME`")
	flags.BoolVar(&c.all, "all", false, "with --repo, every Application, which is the default")
	flags.StringVarP(&c.selector, "selector", "l", "", "with --repo, only the Applications whose labels match `SELECTOR`")
	flags.StringVar(&c.kube.path, "kubeconfig", "", "read the schemas of custom kinds from the cluster in this kubeconfig `FILE`")
	flags.StringVar(&c.kube.context, "context", "", "read the schemas of custom kinds from the cluster of the context called `NAME`")
	flags.BoolVar(&c.strict, "strict", false, "exit with 1 if an object is likely to drift, or has an unknown kind, too")
	flags.BoolVar(&c.fix, "fix", false, "write in plain manifests what the API server will store")
	return cmd
}

// check refuses a flag that would have no effect.
func (c *predictCommand) check(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		c.source = args[0]
	}
	switch {
	case (c.source == "") == (c.repo.path == ""):
		return errors.New("give one of SOURCE and --repo PATH")
	case c.fix && c.source == "-":
		return errors.New("--fix edits files, so SOURCE cannot be standard input")
	case c.source != "" && c.app != "":
		return errors.New("--app needs --repo; to apply an Application's options to SOURCE, name its file with --application")
	case (c.all || c.selector != "") && (c.source != "" || c.app != ""):
		return errors.New("--all and --selector need --repo, and do not go with --app")
	case c.source != "":
		return c.repo.checkUnused(cmd, "--repo")
	}
	for _, name := range []string{"namespace", "application"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with --repo, where the repository says what the Applications are", name)
		}
	}
	return nil
}

func (c *predictCommand) run(cmd *cobra.Command, _ []string) error {
	// Nearly all that Argo CD's diff allocates is garbage at once, so collecting less often saves much time for little memory.
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(250))
	}
	s, err := settings.FromEnv()
	if err != nil {
		return err
	}
	file, err := c.rules.loadOptional(cmd, cmp.Or(c.source, c.repo.path))
	if err != nil {
		return err
	}
	if err := c.environment.load(cmd, file); err != nil {
		return err
	}
	if c.source != "" {
		source, err := c.oneSource(cmd, s.Limits)
		if err != nil {
			return err
		}
		sources := []predict.Source{source}
		return c.predict(cmd, file, predictInputs{selected: sources, all: sources}, s.Limits)
	}
	if c.app == "" {
		noteOwnRulesLeftOut(cmd, "--repo without --app", file)
	}
	r, err := c.repo.resolve(cmd, &c.render, file)
	if err != nil {
		return err
	}
	defer r.Renderer.Close()
	in, err := c.repoInputs(cmd.Context(), r)
	if err != nil {
		return err
	}
	return c.predict(cmd, file, in, s.Limits)
}

func (c *predictCommand) predict(cmd *cobra.Command, file *rules.File, in predictInputs, limits settings.Limits) error {
	ctx := cmd.Context()
	inCluster, err := c.clusterCRDs(ctx, in.selected)
	if err != nil {
		return err
	}
	predictor, err := predict.New(file, slices.Concat(inCluster, in.installed, c.environment.crds), limits)
	if err != nil {
		return err
	}
	prediction, err := predictor.Predict(ctx, in.selected)
	if err != nil {
		return err
	}
	if c.fix {
		var edits []predict.Edit
		if prediction, edits, err = predictor.Fix(ctx, prediction, in.all); err != nil {
			return err
		}
		report.Edits(cmd.ErrOrStderr(), edits)
	}
	printNotes(cmd, prediction.Report)
	for _, skipped := range prediction.Skipped {
		note(cmd, "skipped %v", skipped)
	}
	prediction.Skipped = append(prediction.Skipped, in.unresolved...) // each has had its note
	w := cmd.OutOrStdout()
	err = report.Prediction(w, c.report.output, prediction, c.strict, c.report.usesColor(w))
	if err = cmp.Or(err, reportFailures(cmd, prediction.Failures)); err == nil && prediction.Fails(c.strict) {
		return errFound
	}
	return err
}

// clusterCRDs asks no cluster unless a flag names one.
func (c *predictCommand) clusterCRDs(ctx context.Context, sources []predict.Source) ([]*unstructured.Unstructured, error) {
	if c.kube == (kubeFlags{}) {
		return nil, nil
	}
	config, err := c.kube.config().ClientConfig()
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, source := range sources {
		if app, _, err := source.Load(ctx, nil); err == nil { // the prediction reports it
			objects = append(objects, app.Objects...)
		}
	}
	cluster, err := live.Connect(config)
	if err != nil {
		return nil, err
	}
	return cluster.CRDs(ctx, objects)
}
