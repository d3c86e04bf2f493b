package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/driftrules/driftrules/internal/job/diff"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

// stateFlags say where diff and suggest find their rules, and the desired and live objects.
type stateFlags struct {
	rules  rulesFlags
	render renderFlags
	app    appFlags
	kube   kubeFlags

	source, namespace, live string
	all                     bool
	selector                string
}

func (f *stateFlags) register(cmd *cobra.Command) {
	f.rules.register(cmd)
	f.render.register(cmd)
	f.app.register(cmd)
	f.kube.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "",
		"the destination `NAMESPACE`, for objects that name none (default the kubeconfig's, or with --live \"default\")")
	flags.StringVar(&f.live, "live", "", "read the live objects from `FILE`, as kubectl get -o yaml prints them, or - for standard input")
	flags.BoolVar(&f.all, "all", false, "read every Application from the Argo CD API, in place of SOURCE")
	flags.StringVarP(&f.selector, "selector", "l", "", "with --all, only the Applications whose labels match `SELECTOR`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			f.source = args[0]
		}
		return errors.Join(cobra.MaximumNArgs(1)(cmd, args), f.check(cmd))
	}
}

// check refuses a flag that would have no effect: it would leave the user wrong about what was compared.
func (f *stateFlags) check(cmd *cobra.Command) error {
	f.all = f.all || f.selector != ""
	argoCD := []string{"server", "argocd-context", "auth-token", "plaintext", "insecure", "server-crt", "grpc-web", "grpc-web-root-path"}
	argoCD = append(argoCD, "core", "argocd-namespace")
	idle, with := argoCD, "SOURCE; it is for --app and --all"
	switch inputs := slices.DeleteFunc([]bool{f.source != "", f.app.name != "", f.all}, func(given bool) bool { return !given }); {
	case len(inputs) != 1:
		return errors.New("give one of SOURCE, --app NAME and --all")
	case f.source == "" && f.app.options.Core:
		idle, with = []string{"live", "namespace", "parameter"}, "--app or --all, where Argo CD supplies both sides"
	case f.source == "":
		idle = []string{"live", "kubeconfig", "context", "namespace", "parameter"}
		with = "--app or --all, where Argo CD supplies both sides"
	case f.source == "-" && f.live == "-":
		return errors.New("only one of SOURCE and --live can be standard input")
	case cmd.Flags().Changed("live") && f.live == "":
		return errors.New("--live names no file")
	case f.live != "" && f.kube != kubeFlags{}:
		return errors.New("--live takes the place of a cluster, so it does not go with --kubeconfig or --context")
	}
	if i := slices.IndexFunc(idle, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s does not go with %s", idle[i], with)
	}
	return nil
}

// eachApp returns what visit makes of each app that the flags name. Only with --all can there be failures, which
// it has then printed.
func eachApp[T any](
	cmd *cobra.Command, f *stateFlags, file *rules.File, visit func(*compare.App) (T, error),
) ([]T, []compare.Failure, error) {
	if !f.all {
		app, err := f.oneApp(cmd, file)
		if err != nil {
			return nil, nil, err
		}
		result, err := visit(app)
		return []T{result}, nil, err
	}
	stderr := cmd.ErrOrStderr()
	if len(file.Rules) > 0 || file.Marks {
		note(cmd, "--all applies defaults and applications blocks; "+
			"the file's own rules, presets and marks are for one app, and are left out")
	}
	client := f.app.newClient()
	defer client.Close()
	results, failures, err := diff.Each(cmd.Context(), client, f.selector, visit, progress(stderr))
	for _, failure := range failures {
		report.Error(stderr, errors.New(failure.Application+": "+failure.Message))
	}
	return results, failures, err
}

func errFailures(failures []compare.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	return fmt.Errorf("%d of the Applications could not be compared", len(failures))
}

// progress counts on one line of a terminal, and clears it at the end.
func progress(w io.Writer) func(done, total int) {
	return func(done, total int) {
		if !isTerminal(w) {
			return
		}
		if fmt.Fprint(w, "\r\x1b[K"); done < total {
			fmt.Fprintf(w, "%d of %d Applications", done, total)
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (f *stateFlags) oneApp(cmd *cobra.Command, file *rules.File) (*compare.App, error) {
	switch {
	case f.app.name != "":
		client := f.app.newClient()
		defer client.Close()
		return diff.Read(cmd.Context(), client, f.app.name)
	case f.live != "":
		return f.fromFile(cmd, file)
	}
	return f.fromCluster(cmd)
}

func (f *stateFlags) fromFile(cmd *cobra.Command, file *rules.File) (*compare.App, error) {
	desired, err := readSource(cmd, f.source, f.namespace, &f.render)
	if err != nil {
		return nil, err
	}
	live, err := readManifests(cmd, f.live)
	if err != nil {
		return nil, err
	}
	if len(live) == 0 {
		return nil, fmt.Errorf("%s holds no Kubernetes objects", inputName(f.live))
	}
	app := compare.FromManifests(desired, live, f.namespace)
	noteNamespace(cmd, app, live)
	namesManagers := func(rule rules.Rule) bool { return len(rule.Managers) > 0 }
	if slices.ContainsFunc(slices.Concat(file.Rules, file.Defaults), namesManagers) && !app.HasManagers() {
		note(cmd, "the live objects have no managedFields, so a managers rule can hide nothing; add --show-managed-fields to kubectl get")
	}
	return app, nil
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

func (f *stateFlags) fromCluster(cmd *cobra.Command) (*compare.App, error) {
	kubeconfig := f.kube.config()
	config, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no live objects to compare with: give --live FILE or --kubeconfig, or set KUBECONFIG")
	}
	if err != nil {
		return nil, err
	}
	home, _, err := kubeconfig.Namespace()
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(f.namespace, home)
	desired, err := readSource(cmd, f.source, namespace, &f.render)
	if err != nil {
		return nil, err
	}
	live, err := live.Objects(cmd.Context(), config, desired, namespace)
	if err != nil {
		return nil, err
	}
	return compare.FromManifests(desired, live, namespace), nil
}
