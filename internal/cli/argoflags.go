package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/job/diff"
	"github.com/driftrules/driftrules/internal/load/live"
)

// argoFlags are the flags of every command that asks the Argo CD API. They have the argocd CLI's names, so --server
// is always Argo CD's, and --context is left to the kubeconfig. Rarer ones are read from ARGOCD_OPTS alone.
type argoFlags struct {
	options live.ClientOptions
	flags   *pflag.FlagSet
}

func (f *argoFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Server, "server", "", "the Argo CD API server's `HOST[:PORT]` (default $ARGOCD_SERVER, else that of argocd login)")
	flags.StringVar(&o.Context, "argocd-context", "", "the `NAME` of a context in argocd's config file")
	flags.StringVar(&o.AuthToken, "auth-token", "", "the Argo CD `TOKEN` (default $ARGOCD_AUTH_TOKEN, else that of argocd login)")
	flags.BoolVar(&o.PlainText, "plaintext", false, "reach Argo CD without TLS")
	flags.BoolVar(&o.Insecure, "insecure", false, "accept any certificate from Argo CD")
	flags.StringVar(&o.ServerCert, "server-crt", "", "trust the certificate in `FILE` for Argo CD")
	flags.BoolVar(&o.GRPCWeb, "grpc-web", false, "reach Argo CD by gRPC-web, for a proxy without HTTP/2")
	flags.StringVar(&o.GRPCWebRootPath, "grpc-web-root-path", "", "reach Argo CD by gRPC-web, under this `PATH`")
	flags.BoolVar(&o.Core, "core", false, "reach Argo CD through the kubeconfig, with no login; this runs the argocd program")
	flags.StringVar(&o.Namespace, "argocd-namespace", "", "with --core, Argo CD's `NAMESPACE` (default the kubeconfig's)")
	cmd.MarkFlagsMutuallyExclusive("core", "server")
	cmd.MarkFlagsMutuallyExclusive("core", "argocd-context")
	f.flags = flags
}

// newClient returns a client that connects on first use. The caller closes it.
func (f *argoFlags) newClient() *live.Client {
	// A command without these flags leaves both to $KUBECONFIG.
	f.options.Kubeconfig, _ = f.flags.GetString("kubeconfig")
	f.options.KubeContext, _ = f.flags.GetString("context")
	return live.NewClient(f.options)
}

// appFlags are the flags of every command that takes an Application as its SOURCE.
type appFlags struct {
	argoFlags
	name string
}

func (f *appFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "app", "", "read the Application `[NAMESPACE/]NAME` from the Argo CD API, in place of SOURCE")
	f.argoFlags.register(cmd)
}

// read returns the Application as Argo CD last compared it.
func (f *appFlags) read(cmd *cobra.Command) (*argoapp.App, error) {
	client := f.newClient()
	defer client.Close()
	app, err := diff.Read(cmd.Context(), client, f.name, nil)
	if err == nil && len(app.Objects) == 0 {
		err = fmt.Errorf("the Application %q: %w", app.Name, argoapp.ErrEmpty)
	}
	if err != nil {
		return nil, err
	}
	return app.App, nil
}
