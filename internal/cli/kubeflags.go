package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeFlags are the flags of every command that asks a cluster. They have kubectl's names.
type kubeFlags struct {
	path, context string
}

func (f *kubeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "kubeconfig", "",
		"the kubeconfig `FILE` (default $KUBECONFIG, else ~/.kube/config, else a pod's service account)")
	cmd.Flags().StringVar(&f.context, "context", "", "the `NAME` of a context in the kubeconfig")
}

func (f *kubeFlags) config() clientcmd.ClientConfig {
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	loading.ExplicitPath = f.path
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}
