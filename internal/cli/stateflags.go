package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/job/diff"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

// stateFlags say where diff and suggest find their rules, and the desired and live objects.
type stateFlags struct {
	rules       rulesFlags
	render      renderFlags
	app         appFlags
	live        liveFlags
	environment environmentFlags
	fleet       fleetFlags
	repo        repoFlags

	source, namespace, application string
	all                            bool
}

func (f *stateFlags) register(cmd *cobra.Command) {
	f.rules.register(cmd)
	f.render.register(cmd)
	f.app.register(cmd)
	f.live.register(cmd)
	f.repo.registerWithPath(cmd)
	f.environment.register(cmd, argoversion.Default)
	f.environment.registerStrategy(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "",
		"the destination `NAMESPACE`, for objects that name none (default the kubeconfig's, or with --live \"default\")")
	applicationFlag(cmd, &f.application)
	flags.BoolVar(&f.all, "all", false, "read every Application from the Argo CD API or --repo, in place of SOURCE")
	f.fleet.register(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			f.source = args[0]
		}
		return errors.Join(cobra.MaximumNArgs(1)(cmd, args), f.check(cmd))
	}
}

// check refuses a flag that would have no effect: it would leave the user wrong about what was compared.
func (f *stateFlags) check(cmd *cobra.Command) error {
	f.all = f.all || f.fleet.isPartial()
	idle := []string{
		"server", "argocd-context", "auth-token", "plaintext", "insecure", "server-crt", "grpc-web", "grpc-web-root-path",
		"core", "argocd-namespace", "rate",
	}
	with := "SOURCE; it is for --app and --all"
	switch inputs := slices.DeleteFunc([]bool{f.source != "", f.app.name != "", f.all}, func(given bool) bool { return !given }); {
	case cmd.Flags().Changed("repo") && f.repo.path == "":
		return errors.New("--repo names no path")
	case f.repo.path != "" && (f.source != "" || len(inputs) != 1):
		return errors.New("with --repo, give one of --app NAME and --all, and no SOURCE")
	case f.repo.path != "":
		idle, with = append(idle, "namespace", "application"), "--repo, where the repository says what the Applications are"
	case len(inputs) != 1:
		return errors.New("give one of SOURCE, --app NAME and --all")
	case f.source == "":
		idle = []string{"live", "namespace", "parameter", "application", "strategy", "argocd-version", "dry-run-on-server"}
		if !f.app.options.Core {
			idle = append(idle, "kubeconfig", "context")
		}
		with = "--app or --all, where Argo CD supplies both sides; to read the Applications from files, add --repo PATH"
	case f.source == "-" && f.live.path == "-":
		return errors.New("only one of SOURCE and --live can be standard input")
	}
	if i := slices.IndexFunc(idle, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s does not go with %s", idle[i], with)
	}
	if err := f.repo.checkUnused(cmd, "--repo"); err != nil && f.repo.path == "" {
		return err
	}
	return cmp.Or(f.fleet.check(), f.live.check(cmd))
}

// rulesDir is where a rules file is looked for.
func (f *stateFlags) rulesDir() string { return cmp.Or(f.source, f.repo.path) }

// eachApp returns what visit makes of each app that the flags name. Only with --all can there be failures.
func eachApp[T any](
	cmd *cobra.Command, f *stateFlags, file *rules.File, visit func(*compare.App) (T, error),
) ([]T, []compare.Failure, error) {
	if err := f.environment.load(cmd, file); err != nil {
		return nil, nil, err
	}
	if f.all {
		noteOwnRulesLeftOut(cmd, "--all", file)
	}
	if f.repo.path != "" {
		return eachInRepo(cmd, f, file, visit)
	}
	if !f.all {
		app, err := f.oneApp(cmd, file)
		if err != nil {
			return nil, nil, err
		}
		result, err := visit(app)
		return []T{result}, nil, err
	}
	client := f.app.newClient()
	defer client.Close()
	return diff.Each(cmd.Context(), client, f.fleet.withProgress(cmd), f.environment.crds, visit)
}

func noteOwnRulesLeftOut(cmd *cobra.Command, flag string, file *rules.File) {
	if len(file.Rules) > 0 || file.Marks {
		note(cmd, "%s applies defaults and applications blocks; "+
			"the file's own rules, presets and marks are for one app, and are left out", flag)
	}
}

// reportFailures prints each failure, and returns the error that sums them up.
func reportFailures(cmd *cobra.Command, failures []compare.Failure) error {
	for _, failure := range failures {
		report.Error(cmd.ErrOrStderr(), failure)
	}
	if len(failures) == 0 {
		return nil
	}
	if slices.ContainsFunc(failures, func(f compare.Failure) bool { return f.Kind != "" }) {
		return fmt.Errorf("%s could not be compared", report.Failures(failures))
	}
	return fmt.Errorf("%d of the Applications could not be compared", len(failures))
}

// progress counts on one line of a terminal, and clears it at the end.
func progress(w io.Writer, things string) func(done, total int) {
	return func(done, total int) {
		if !isTerminal(w) {
			return
		}
		if fmt.Fprint(w, "\r\x1b[K"); done < total {
			fmt.Fprintf(w, "%d of %d %s", done, total, things)
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (f *stateFlags) oneApp(cmd *cobra.Command, file *rules.File) (*compare.App, error) {
	if f.app.name != "" {
		client := f.app.newClient()
		defer client.Close()
		return diff.Read(cmd.Context(), client, f.app.name, f.environment.crds)
	}
	if err := f.live.load(cmd); err != nil {
		return nil, err
	}
	application, err := f.sourceApplication(cmd)
	if err != nil {
		return nil, err
	}
	f.environment.apply(application)
	app, err := f.live.pair(cmd, application)
	if err != nil {
		return nil, err
	}
	app.DefaultVersion, app.AssumesClientSide = argoversion.Default, app.Name == "" && !f.environment.hasStrategy()
	if isDirectory(f.source) {
		app.RenderAgain = func() ([]*unstructured.Unstructured, error) {
			return f.render.renderAgain(cmd.Context(), f.source, app.Destination.Namespace)
		}
	}
	if f.live.path == "" {
		return app, nil
	}
	noteNamespace(cmd, app, f.live.objects)
	namesManagers := func(rule rules.Rule) bool { return len(rule.Managers) > 0 }
	if slices.ContainsFunc(slices.Concat(file.Rules, file.Defaults), namesManagers) && !app.HasManagers() {
		note(cmd, "the live objects have no managedFields, so a managers rule can hide nothing; add --show-managed-fields to kubectl get")
	}
	return app, nil
}

// sourceApplication returns SOURCE's objects, in the Application that --application or the live file holds, if any.
func (f *stateFlags) sourceApplication(cmd *cobra.Command) (*argoapp.App, error) {
	app, described, err := readApplication(cmd, f.application)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(f.namespace, app.Destination.Namespace, f.live.namespace)
	desired, err := readSource(cmd, f.source, namespace, &f.render)
	if err != nil {
		return nil, err
	}
	if found := compare.ApplicationAmong(f.live.objects, desired); found != nil && app.Name == "" {
		note(cmd, "%s holds the %s, so its entries and options apply", inputName(f.live.path), found)
		if app = found; namespace == "" && found.Destination.Namespace != "" && f.source != "-" {
			namespace = found.Destination.Namespace
			if desired, err = readSource(cmd, f.source, namespace, &f.render); err != nil {
				return nil, err
			}
		}
		namespace = cmp.Or(namespace, found.Destination.Namespace)
	}
	app.Objects, app.Destination.Namespace = desired, namespace
	return app, app.Configure(slices.Concat(f.live.objects, described))
}

// readApplication returns the Application in a file and all of its objects. The file may hold argocd-cm alone, or be "".
func readApplication(cmd *cobra.Command, path string) (app *argoapp.App, objects []*unstructured.Unstructured, err error) {
	if path == "" {
		return argoapp.Of(nil, ""), nil, nil
	}
	if objects, err = readManifests(cmd, path); err != nil {
		return nil, nil, err
	}
	for _, object := range objects {
		if found, ok := argoapp.Read(object); ok && app != nil {
			return nil, nil, fmt.Errorf("%s holds the %s and the %s; give a file with one, or use --repo", inputName(path), app, found)
		} else if ok {
			app = found
		}
	}
	if app == nil && !slices.ContainsFunc(objects, argoapp.IsSettings) {
		return nil, nil, fmt.Errorf("%s holds neither an Application nor argocd-cm", inputName(path))
	}
	return cmp.Or(app, argoapp.Of(nil, "")), objects, nil
}

// noteNamespace explains an object that is missing only because -n was forgotten.
func noteNamespace(cmd *cobra.Command, app *compare.App, live []*unstructured.Unstructured) {
	elsewhere := map[[2]string]string{}
	for _, object := range live {
		elsewhere[[2]string{object.GetKind(), object.GetName()}] = object.GetNamespace()
	}
	for _, pair := range app.Pairs {
		namespace := elsewhere[[2]string{pair.Kind, pair.Name}]
		if pair.Live == nil && namespace != "" && !cmd.Flags().Changed("namespace") {
			note(cmd, "%s is missing, but the namespace %s has one of that name; if that is the destination, add -n %[2]s",
				pair.Key, namespace)
			return
		}
	}
}
