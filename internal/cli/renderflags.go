package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
)

// renderFlags are the flags of every command that renders a directory.
type renderFlags struct {
	parameters      []string
	helm, kustomize string
	allowRemote     bool
	flags           *pflag.FlagSet
}

func (f *renderFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.flags = flags
	flags.StringArrayVarP(&f.parameters, "parameter", "p", nil,
		"set a render parameter, as `NAME=VALUE`; repeat it for each item of a list, or KEY=VALUE of a map")
	flags.StringVar(&f.helm, "helm", "", "render charts with this `PROGRAM`, not the built-in Helm ($"+settings.HelmName+")")
	flags.StringVar(&f.kustomize, "kustomize", "", "build with this `PROGRAM`, not the built-in Kustomize ($"+settings.KustomizeName+")")
	flags.BoolVar(&f.allowRemote, "allow-remote", false, "download remote charts, bases and repositories ($"+settings.AllowRemoteName+")")
	var names []string
	for _, parameter := range render.Parameters() {
		names = append(names, parameter.Name+"=\t"+parameter.Description)
	}
	complete := cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("parameter", complete))
}

// argoCD returns the release that environmentFlags has loaded, in a command that has them.
func (f *renderFlags) argoCD() (version argoversion.Version) {
	if f.flags != nil && f.flags.Lookup("argocd-version") != nil {
		version, _ = argoversion.Parse(f.flags.Lookup("argocd-version").Value.String()) // none is the zero Version
	}
	return version
}

// settings returns those of the environment, under the flags.
func (f *renderFlags) settings() (settings.Settings, error) {
	s, err := settings.FromEnv()
	s.Helm, s.Kustomize = cmp.Or(f.helm, s.Helm), cmp.Or(f.kustomize, s.Kustomize)
	s.AllowRemote = s.AllowRemote || f.allowRemote
	if os.Getenv(settings.WorkersName) == "" {
		s.Workers = s.Workers.At(int64(runtime.GOMAXPROCS(0)))
	}
	return s, err
}

// newRenderer is for a command that reads the rules itself, and may render many apps. The caller closes it.
func (f *renderFlags) newRenderer() (*render.Renderer, error) {
	if slices.ContainsFunc(f.parameters, func(p string) bool { return strings.HasPrefix(strings.ToLower(p), "rulesfile=") }) {
		return nil, errors.New("the parameter rulesFile is for the sidecar and for render; here, name a rules file with -r")
	}
	s, err := f.settings()
	if err != nil {
		return nil, err
	}
	return render.New(s)
}

// request returns what Argo CD's environment says, if there is one, under the flags. An empty namespace changes nothing.
func (f *renderFlags) request(namespace string) (render.Request, error) {
	request, err := render.RequestFromEnv(os.Environ())
	if err != nil {
		return request, err
	}
	if request.ArgoCD = f.argoCD(); namespace != "" {
		request.Env["ARGOCD_APP_NAMESPACE"] = namespace
	}
	return request, f.setParameters(&request)
}

// adjust applies the flags to the request for an Application's source, and the cluster's versions from the environment.
func (f *renderFlags) adjust(request *render.Request) error {
	for _, name := range []string{"KUBE_VERSION", "KUBE_API_VERSIONS"} {
		if value := os.Getenv(name); value != "" {
			request.Env[name] = value
		}
	}
	return f.setParameters(request)
}

func (f *renderFlags) setParameters(request *render.Request) error {
	for _, parameter := range f.parameters {
		if err := request.Set(parameter); err != nil {
			return err
		}
	}
	return nil
}

// renderDirectory returns the objects of one app, with no rules applied.
func (f *renderFlags) renderDirectory(ctx context.Context, dir, namespace string) ([]*unstructured.Unstructured, error) {
	request, err := f.request(namespace)
	if err != nil {
		return nil, err
	}
	renderer, err := f.newRenderer()
	if err != nil {
		return nil, err
	}
	defer renderer.Close()
	return renderer.Directory(ctx, dir, request)
}

// traceDirectory is renderDirectory with other content in some files, and says how the objects came about.
func (f *renderFlags) traceDirectory(
	ctx context.Context, dir, namespace string, edited render.Edited,
) ([]*unstructured.Unstructured, render.Trace, error) {
	request, err := f.request(namespace)
	if err != nil {
		return nil, render.Trace{}, err
	}
	renderer, err := f.newRenderer()
	if err != nil {
		return nil, render.Trace{}, err
	}
	defer renderer.Close()
	return renderer.Traced(ctx, dir, request, edited)
}

// renderAgain returns a render that differs from an earlier one, if any can.
func (f *renderFlags) renderAgain(ctx context.Context, dir, namespace string) ([]*unstructured.Unstructured, error) {
	objects, trace, err := f.traceDirectory(ctx, dir, namespace, nil)
	if wait := time.Until(trace.DiffersFrom); wait > 0 {
		time.Sleep(wait)
		return f.renderDirectory(ctx, dir, namespace)
	}
	return objects, err
}
