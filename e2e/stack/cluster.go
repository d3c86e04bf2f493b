//go:build e2e

// Package stack runs Kubernetes and Argo CD as plain processes on loopback.
//
// Each stack has its own folder and ports, so several can run at once. There is no kubelet: pods never start.
package stack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/driftrules/driftrules/e2e/process"
)

// Namespace is where Argo CD and its Applications live.
const Namespace = "argocd"

// Applications is the API resource of Argo CD's Applications.
var Applications = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}

// Cluster is etcd and kube-apiserver, with Argo CD's CRDs and its namespace.
type Cluster struct {
	// Dir holds the stack's files, and is removed with it.
	Dir string
	// Kubeconfig is the path of an administrator's kubeconfig, whose namespace is Namespace.
	Kubeconfig string
	// Config is the administrator's too, and has no rate limit.
	Config *rest.Config
	Client dynamic.Interface

	etcd, etcdPeer, apiServer netip.AddrPort

	removeDir func()
	programs  sync.Map // name to func() (string, error)

	mu      sync.Mutex
	servers []*Server
}

// StartCluster starts a Cluster and waits until it serves Applications. The caller must close it.
func StartCluster() (*Cluster, error) {
	dir, removeDir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, removeDir: removeDir}
	if err := inOrder(c.prepare, c.makeCredentials, c.startAPIServer, c.installCRDs); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close kills every process of the stack and removes its folder.
func (c *Cluster) Close() {
	for _, server := range c.Servers() {
		server.Kill()
	}
	c.removeDir()
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cluster) prepare() error {
	for _, name := range []string{"bin", "home", "logs", "plugins", "repo-server", "tmp"} {
		if err := os.Mkdir(c.path(name), 0o755); err != nil {
			return err
		}
	}
	return reserve(&c.etcd, &c.etcdPeer, &c.apiServer)
}

func (c *Cluster) makeCredentials() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return err
	}
	c.Config = &rest.Config{
		Host:            "https://" + c.apiServer.String(),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		QPS:             -1,
	}
	if c.Client, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Kubeconfig, err = c.WriteKubeconfig(Namespace, c.Config.BearerToken); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(c.path("tls.crt"), certificate, 0o600),
		os.WriteFile(c.path("tls.key"), key, 0o600),
		os.WriteFile(c.path("tokens.csv"), []byte(c.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
	)
}

// WriteKubeconfig writes a kubeconfig for the bearer of token, and returns its path.
func (c *Cluster) WriteKubeconfig(namespace, token string) (string, error) {
	const name = "e2e"
	path := c.path("kubeconfigs/" + namespace + "-" + rand.Text())
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}

func (c *Cluster) startAPIServer() error {
	etcd, peer := "http://"+c.etcd.String(), "http://"+c.etcdPeer.String()
	err := c.startEssential("etcd", c.Command("etcd",
		"--data-dir", c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer))
	if err != nil {
		return err
	}
	if err := c.awaitHealthy("etcd", httpClient, etcd+"/health"); err != nil {
		return err
	}

	err = c.startEssential("kube-apiserver", c.Command("kube-apiserver",
		"--etcd-servers", etcd,
		"--bind-address", loopback, "--advertise-address", loopback,
		"--secure-port", port(c.apiServer),
		"--tls-cert-file", c.path("tls.crt"), "--tls-private-key-file", c.path("tls.key"),
		"--token-auth-file", c.path("tokens.csv"), "--authorization-mode", "RBAC",
		"--service-account-issuer", "e2e",
		"--service-account-key-file", c.path("tls.key"), "--service-account-signing-key-file", c.path("tls.key"),
		"--service-cluster-ip-range", "10.96.0.0/16", "--endpoint-reconciler-type", "none"))
	if err != nil {
		return err
	}
	client, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	return c.awaitHealthy("kube-apiserver", client, c.Config.Host+"/readyz")
}

func (c *Cluster) installCRDs() error {
	manifests, err := ArgoCDManifests()
	if err != nil {
		return err
	}
	if _, err := Output(c.Command("kubectl", "create", "namespace", Namespace)); err != nil {
		return err
	}
	if _, err := Output(c.Command("kubectl", "create", "--validate=false", "-k", filepath.Join(manifests, "crds"))); err != nil {
		return err
	}
	return c.Await("Argo CD's CRDs", func() error {
		for _, name := range []string{"applications", "applicationsets", "appprojects"} {
			resource := c.Client.Resource(Applications.GroupVersion().WithResource(name))
			if _, err := resource.List(context.Background(), metav1.ListOptions{}); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}
