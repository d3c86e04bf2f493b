package live

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/argoproj/argo-cd/v2/common"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient"
	"github.com/argoproj/argo-cd/v2/util/config"
	"github.com/argoproj/argo-cd/v2/util/localconfig"

	"github.com/driftrules/driftrules/internal/base/argoopts"
)

const defaultTimeout = time.Minute

// ClientOptions are the argocd CLI's flags of the same names. What they leave empty comes from ARGOCD_OPTS, then from
// ARGOCD_SERVER and ARGOCD_AUTH_TOKEN, then from the config file that argocd login writes.
type ClientOptions struct {
	Server, Context, AuthToken string

	PlainText, Insecure bool
	ServerCert          string

	GRPCWeb         bool
	GRPCWebRootPath string

	// Core has the argocd program run an API server of its own, on the kubeconfig's cluster. Namespace is Argo CD's there.
	Core                               bool
	Kubeconfig, KubeContext, Namespace string

	// Timeout bounds connecting, and each request. Zero means a minute.
	Timeout time.Duration
}

// LoadEnvironment reads ARGOCD_OPTS, for every client. The variable often holds credentials, so no error quotes it.
func LoadEnvironment() error {
	if err := argoopts.Restore(); err != nil || config.LoadFlags() == nil {
		return err
	}
	return errors.New("ARGOCD_OPTS is malformed: it takes long flags with at most one value each, quoted as in a shell, " +
		`such as --grpc-web --header "Name: value"`)
}

// resolve adds ARGOCD_OPTS, and names the server that Argo CD's client will choose.
func (o ClientOptions) resolve() (*apiclient.ClientOptions, endpoint, error) {
	headers, err := headersOption()
	if err != nil {
		return nil, endpoint{}, err
	}
	defaultPath, _ := localconfig.DefaultLocalConfigPath() // without a home directory there is no config file
	options := &apiclient.ClientOptions{
		ServerAddr:           cmp.Or(o.Server, config.GetFlag("server", "")),
		Context:              cmp.Or(o.Context, config.GetFlag("argocd-context", "")),
		AuthToken:            cmp.Or(o.AuthToken, config.GetFlag("auth-token", ""), os.Getenv(apiclient.EnvArgoCDAuthToken)),
		PlainText:            o.PlainText || config.GetBoolFlag("plaintext"),
		Insecure:             o.Insecure || config.GetBoolFlag("insecure"),
		CertFile:             cmp.Or(o.ServerCert, config.GetFlag("server-crt", "")),
		GRPCWeb:              o.GRPCWeb || config.GetBoolFlag("grpc-web"),
		GRPCWebRootPath:      cmp.Or(o.GRPCWebRootPath, config.GetFlag("grpc-web-root-path", "")),
		ConfigPath:           config.GetFlag("config", defaultPath),
		ClientCertFile:       config.GetFlag("client-crt", ""),
		ClientCertKeyFile:    config.GetFlag("client-crt-key", ""),
		PortForward:          config.GetBoolFlag("port-forward"),
		PortForwardNamespace: config.GetFlag("port-forward-namespace", ""),
		ServerName:           cmp.Or(os.Getenv(common.EnvServerName), common.DefaultServerName),
		Headers:              headers,
		Core:                 o.Core,
	}
	server, err := endpointOf(options)
	return options, server, err
}

// headersOption stands in for config.GetStringSliceFlag, which ends the process on a malformed list.
// Headers often hold credentials, so no error quotes one.
func headersOption() ([]string, error) {
	list := config.GetFlag("header", "")
	if list == "" {
		return nil, nil
	}
	headers, err := csv.NewReader(strings.NewReader(list)).Read()
	if err != nil || slices.ContainsFunc(headers, func(header string) bool { return strings.Index(header, ":") < 1 }) {
		return nil, errors.New("--header in ARGOCD_OPTS must be NAME:VALUE, with commas between several")
	}
	return headers, nil
}

var (
	errNoServer = errors.New("no Argo CD server is named: run argocd login, or set ARGOCD_SERVER and ARGOCD_AUTH_TOKEN; " +
		"with only a kubeconfig, add --core")
	errURL = errors.New("the Argo CD server is HOST or HOST:PORT, not a URL; for http add --plaintext, " +
		"and for a path --grpc-web-root-path")
)

// An endpoint is the server that Argo CD's client will choose. The address is empty for a forwarded port, and for --core.
type endpoint struct {
	name, address string
	// ownTrust says that the system's certificate authorities do not decide.
	plainText, grpcWeb, ownTrust bool
}

var coreEndpoint = endpoint{name: "the kubeconfig's cluster (--core)"}

func endpointOf(options *apiclient.ClientOptions) (endpoint, error) {
	if options.Core {
		return coreEndpoint, nil
	}
	if options.PortForward || options.PortForwardNamespace != "" {
		return endpoint{name: "a forwarded port"}, nil
	}
	login := &localconfig.Context{}
	file, err := localconfig.ReadLocalConfig(options.ConfigPath)
	if err == nil && file != nil {
		login, err = file.ResolveContext(options.Context)
	}
	if err != nil {
		return endpoint{}, fmt.Errorf("%s: %s", options.ConfigPath, oneLine(err.Error()))
	}
	saved, given := login.Server, cmp.Or(options.ServerAddr, os.Getenv(apiclient.EnvArgoCDServer))
	name := cmp.Or(given, saved.Server)
	switch {
	case strings.Contains(name, "://"):
		return endpoint{}, errURL
	case given == "" && (saved.Core || config.GetBoolFlag("core")):
		return coreEndpoint, nil
	case name == "":
		return endpoint{}, errNoServer
	}
	e := endpoint{name: name, address: name, plainText: options.PlainText || saved.PlainText}
	e.grpcWeb = options.GRPCWeb || saved.GRPCWeb || options.GRPCWebRootPath != "" || saved.GRPCWebRootPath != ""
	e.ownTrust = options.Insecure || saved.Insecure || options.CertFile != "" || saved.CACertificateAuthorityData != ""
	if !strings.Contains(name, ":") {
		e.address = net.JoinHostPort(name, "443")
	}
	return e, nil
}
