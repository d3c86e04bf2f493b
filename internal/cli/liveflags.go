package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	inventory *compare.Inventory
	cluster   *live.Cluster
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

// load reads the file, or connects to the cluster.
func (f *liveFlags) load(cmd *cobra.Command) (err error) {
	if f.path != "" {
		if f.objects, err = readManifests(cmd, f.path); err == nil && len(f.objects) == 0 {
			err = fmt.Errorf("%s holds no Kubernetes objects", inputName(f.path))
		}
		f.inventory = compare.NewInventory(f.objects)
		return err
	}
	kubeconfig := f.kube.config()
	config, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no live objects to compare with: give --live FILE or --kubeconfig, or set KUBECONFIG")
	} else if err != nil {
		return err
	}
	if f.namespace, _, err = kubeconfig.Namespace(); err != nil {
		return err
	}
	f.cluster, err = live.Connect(config)
	return err
}

// settings returns the ConfigMaps in the file that configure Argo CD.
func (f *liveFlags) settings() []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(f.objects), func(object *unstructured.Unstructured) bool { return !argoapp.IsSettings(object) })
}

// pair gives an Application's objects their live partners.
func (f *liveFlags) pair(cmd *cobra.Command, application *argoapp.App) (*compare.App, error) {
	if f.cluster == nil {
		return compare.FromApplication(application, f.inventory.For(application)), nil
	}
	ctx := cmd.Context()
	objects, err := f.cluster.Objects(ctx, application.Objects, application.Destination.Namespace)
	if err != nil {
		return nil, err
	}
	crds, err := f.cluster.CRDs(ctx, objects)
	if err != nil {
		return nil, err
	}
	application.CRDs = slices.Concat(application.CRDs, crds)
	app := compare.FromApplication(application, objects)
	if strategy := app.Strategy(); f.dryRunOnServer && strategy == argoapp.ServerSide {
		app.DryRun = f.cluster.DryRun(ctx)
	} else if f.dryRunOnServer {
		note(cmd, "%s: --dry-run-on-server has no effect under the strategy %s; add --strategy server-side",
			cmp.Or(app.Name, "SOURCE"), strategy)
	}
	return app, nil
}
