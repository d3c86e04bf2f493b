package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/predict"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

type predictCommand struct {
	rules       rulesFlags
	render      renderFlags
	environment environmentFlags
	kube        kubeFlags
	report      reportFlags

	source, namespace, application string
	strict, fix                    bool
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
if one is likely to drift or has an unknown kind.`,
		Example: `  driftrules predict apps/shop --strategy structured-merge --crds crds/
  driftrules predict apps/shop --strategy structured-merge --crds crds/ --fix
  driftrules predict --repo . -o github`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.rules.register(cmd)
	c.render.register(cmd)
	c.environment.register(cmd, argoversion.Newest)
	c.environment.registerStrategy(cmd)
	c.report.register(cmd, "sarif", "github")
	namespaceFlag(cmd, &c.namespace)
	applicationFlag(cmd, &c.application)
	flags := cmd.Flags()
	flags.StringVar(&c.kube.path, "kubeconfig", "", "read the schemas of custom kinds from the cluster in this kubeconfig `FILE`")
	flags.StringVar(&c.kube.context, "context", "", "read the schemas of custom kinds from the cluster of the context called `NAME`")
	flags.BoolVar(&c.strict, "strict", false, "exit with 1 if an object is likely to drift, or has an unknown kind, too")
	flags.BoolVar(&c.fix, "fix", false, "write in plain manifests what the API server will store")
	return cmd
}

func (c *predictCommand) check(args []string) error {
	if len(args) == 0 {
		return errors.New("give SOURCE or --repo PATH")
	}
	if c.source = args[0]; c.fix && c.source == "-" {
		return errors.New("--fix edits files, so SOURCE cannot be standard input")
	}
	return nil
}

func (c *predictCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.check(args); err != nil {
		return err
	}
	s, err := settings.FromEnv()
	if err != nil {
		return err
	}
	file, err := c.rules.loadOptional(cmd, c.source)
	if err != nil {
		return err
	}
	if err := c.environment.load(cmd, file); err != nil {
		return err
	}
	source, err := c.oneSource(cmd, s.Limits)
	if err != nil {
		return err
	}
	return c.predict(cmd, file, []predict.Source{source}, nil, s.Limits)
}

// predict gives the verdicts for a cluster that has some objects installed, beside the CRDs that the flags name.
func (c *predictCommand) predict(
	cmd *cobra.Command, file *rules.File, sources []predict.Source, installed []*unstructured.Unstructured, limits settings.Limits,
) error {
	ctx := cmd.Context()
	inCluster, err := c.clusterCRDs(ctx, sources)
	if err != nil {
		return err
	}
	predictor, err := predict.New(file, slices.Concat(inCluster, installed, c.environment.crds), limits)
	if err != nil {
		return err
	}
	prediction, err := predictor.Predict(ctx, sources)
	if err != nil {
		return err
	}
	if c.fix {
		var edits []predict.Edit
		if prediction, edits, err = predictor.Fix(ctx, prediction); err != nil {
			return err
		}
		report.Edits(cmd.ErrOrStderr(), edits)
	}
	printNotes(cmd, prediction.Report)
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

// oneSource returns SOURCE, in the Application of --application if there is one.
func (c *predictCommand) oneSource(cmd *cobra.Command, limits settings.Limits) (predict.Source, error) {
	app, described, err := readApplication(cmd, c.application)
	if err == nil {
		err = app.Configure(described)
	}
	if err != nil {
		return predict.Source{}, err
	}
	app.Destination.Namespace = cmp.Or(c.namespace, app.Destination.Namespace)
	if c.environment.apply(app); c.environment.strategy == string(argoapp.ServerSide) && app.Name == "" {
		app.SetStrategy(argoapp.StructuredMerge)
		app.SetStrategy(argoapp.ServerSide) // which keeps server-side apply
	}
	var trace render.Trace
	onDisk := sync.OnceValue(func() (err error) {
		app.Objects, trace, err = c.readSource(cmd, app.Destination.Namespace, nil, limits)
		return err
	})
	load := func(_ context.Context, edited render.Edited) (_ *argoapp.App, _ render.Trace, err error) {
		if err := onDisk(); err != nil || edited == nil {
			return app, trace, err
		}
		other, trace := *app, trace
		other.Objects, trace, err = c.readSource(cmd, app.Destination.Namespace, edited, limits)
		return &other, trace, err
	}
	return predict.Source{Position: rules.Position{File: inputName(c.source)}, Load: load}, nil
}

func (c *predictCommand) readSource(
	cmd *cobra.Command, namespace string, edited render.Edited, limits settings.Limits,
) (objects []*unstructured.Unstructured, trace render.Trace, err error) {
	if isDirectory(c.source) {
		objects, trace, err = c.render.traceDirectory(cmd.Context(), c.source, namespace, edited)
		return objects, trace, cmp.Or(err, needObjects(c.source, objects))
	}
	path := ""
	if info, err := os.Stat(c.source); err == nil && c.source != "-" && info.Mode().IsRegular() {
		path, _ = gitops.RealPath(c.source) // it is there
	}
	if edited[path] != nil {
		objects, err = kube.ParseObjects(c.source, edited[path], limits)
	} else {
		objects, err = readSource(cmd, c.source, namespace, &c.render)
	}
	return objects, render.Trace{Origins: slices.Repeat([]string{path}, len(objects))}, err
}
