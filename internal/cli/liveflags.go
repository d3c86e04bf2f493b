package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/load/live"
)

// liveFlags say where the live objects are when Argo CD does not supply them: in a file, or in the kubeconfig's cluster.
type liveFlags struct {
	kube           kubeFlags
	path           string
	dryRunOnServer bool

	// objects are those of the file. Without one, cluster is set, and namespace is its context's.
	objects   []*unstructured.Unstructured
	cluster   *rest.Config
	namespace string
}

func (f *liveFlags) register(cmd *cobra.Command) {
	f.kube.register(cmd)
	cmd.Flags().StringVar(&f.path, "live", "",
		"read the live objects from `FILE`, as kubectl get -o yaml prints them, or - for standard input")
	cmd.Flags().BoolVar(&f.dryRunOnServer, "dry-run-on-server", false,
		"for the server-side strategy, ask the kubeconfig's cluster for the dry run, and do not simulate it; needs the verb patch")
}

func (f *liveFlags) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("live") && f.path == "":
		return errors.New("--live names no file")
	case f.path != "" && f.kube != kubeFlags{}:
		return errors.New("--live takes the place of a cluster, so it does not go with --kubeconfig or --context")
	case f.path != "" && f.dryRunOnServer:
		return errors.New("--live takes the place of a cluster, so it does not go with --dry-run-on-server")
	}
	return nil
}

// load reads the file, or the kubeconfig.
func (f *liveFlags) load(cmd *cobra.Command) (err error) {
	if f.path != "" {
		if f.objects, err = readManifests(cmd, f.path); err == nil && len(f.objects) == 0 {
			err = fmt.Errorf("%s holds no Kubernetes objects", inputName(f.path))
		}
		return err
	}
	kubeconfig := f.kube.config()
	if f.cluster, err = kubeconfig.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return errors.New("no live objects to compare with: give --live FILE or --kubeconfig, or set KUBECONFIG")
	} else if err != nil {
		return err
	}
	f.namespace, _, err = kubeconfig.Namespace()
	return err
}

// pair gives an Application's objects their live partners.
func (f *liveFlags) pair(cmd *cobra.Command, application *argoapp.App) (*compare.App, error) {
	if f.cluster == nil {
		return compare.FromApplication(application, f.objects), nil
	}
	ctx := cmd.Context()
	objects, err := live.Objects(ctx, f.cluster, application.Objects, application.Destination.Namespace)
	if err != nil {
		return nil, err
	}
	crds, err := live.CRDs(ctx, f.cluster, objects)
	if err != nil {
		return nil, err
	}
	application.CRDs = slices.Concat(application.CRDs, crds)
	app := compare.FromApplication(application, objects)
	if !f.dryRunOnServer {
		return app, nil
	}
	if strategy := app.Strategy(); strategy != argoapp.ServerSide {
		note(cmd, "%s: --dry-run-on-server has no effect under the strategy %s; add --strategy server-side",
			cmp.Or(app.Name, "SOURCE"), strategy)
		return app, nil
	}
	runner, err := live.NewDryRunner(f.cluster)
	app.DryRun = func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return runner.Apply(ctx, desired)
	}
	return app, err
}
