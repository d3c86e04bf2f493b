//go:build e2e

package stack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"sigs.k8s.io/yaml"
)

// ArgoCD is a Cluster with kube-controller-manager, Redis and Argo CD's repo-server, API server and
// application controller. The argocd CLI, and whatever reads its config file, is logged in as admin.
type ArgoCD struct {
	*Cluster
	// Address is the host and port of the Argo CD API, which is served without TLS.
	Address string
	// Token is admin's session token.
	Token string

	redis, repoServer string

	sidecarMu sync.Mutex
	sidecar   *Server
}

// StartArgoCD starts the whole stack but the sidecar, and waits until it is ready. The caller must close it.
func StartArgoCD() (*ArgoCD, error) {
	cluster, err := StartCluster()
	if err != nil {
		return nil, err
	}
	a := &ArgoCD{Cluster: cluster}
	err = inOrder(a.installSettings, a.startControllerManager, a.startRedis, a.startRepoServer,
		a.startServer, a.startApplicationController, a.logIn)
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Get decodes the Argo CD API's answer for a path such as /api/v1/applications into result.
func (a *ArgoCD) Get(path string, result any) error {
	return getJSON(httpClient, "http://"+a.Address+path, a.Token, result)
}

func (a *ArgoCD) installSettings() error {
	manifests, err := ArgoCDManifests()
	if err != nil {
		return err
	}
	_, err = Output(a.Command("kubectl", "create", "--validate=false", "-k", filepath.Join(manifests, "base", "config")))
	return err
}

func (a *ArgoCD) startControllerManager() error {
	return a.startEssential("kube-controller-manager", a.Command("kube-controller-manager",
		"--kubeconfig", a.Kubeconfig, "--leader-elect=false", "--secure-port", "0",
		"--controllers", "clusterrole-aggregation,garbagecollector,namespace"))
}

func (a *ArgoCD) startRedis() error {
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	a.redis = onLoopback(ports[0])
	if err := a.startEssential("redis", a.Command("redis-server", "--bind", loopback, "--port", ports[0], "--save", "")); err != nil {
		return err
	}
	return a.awaitListener("Redis", a.redis)
}

func (a *ArgoCD) startRepoServer() error {
	ports, err := freePorts(2)
	if err != nil {
		return err
	}
	a.repoServer = onLoopback(ports[0])
	dir := a.path("repo-server")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	cmd := a.Command("argocd-repo-server", "--redis", a.redis,
		"--address", loopback, "--port", ports[0], "--metrics-address", loopback, "--metrics-port", ports[1])
	cmd.Env = append(cmd.Env, "TMPDIR="+dir, "ARGOCD_ASK_PASS_SOCK="+filepath.Join(dir, "ask-pass.sock"),
		"ARGOCD_TLS_DATA_PATH="+filepath.Join(dir, "tls"), "ARGOCD_SSH_DATA_PATH="+filepath.Join(dir, "ssh"))
	if err := a.startEssential("argocd-repo-server", cmd); err != nil {
		return err
	}
	return a.awaitListener("argocd-repo-server", a.repoServer)
}

func (a *ArgoCD) startServer() error {
	ports, err := freePorts(2)
	if err != nil {
		return err
	}
	a.Address = onLoopback(ports[0])
	err = a.startEssential("argocd-server", a.Command("argocd-server", "--insecure",
		"--redis", a.redis, "--repo-server", a.repoServer,
		"--address", loopback, "--port", ports[0], "--metrics-address", loopback, "--metrics-port", ports[1]))
	if err != nil {
		return err
	}
	return a.awaitHealthy("argocd-server", "http://"+a.Address+"/healthz")
}

// startApplicationController opens the stack's one port that is not bound to loopback: its metrics take no address.
func (a *ArgoCD) startApplicationController() error {
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	cmd := a.Command("argocd-application-controller", "--redis", a.redis, "--repo-server", a.repoServer, "--metrics-port", ports[0])
	cmd.Env = append(cmd.Env, "HOSTNAME=argocd-application-controller-0")
	if err := a.startEssential("argocd-application-controller", cmd); err != nil {
		return err
	}
	return a.awaitHealthy("argocd-application-controller", "http://"+onLoopback(ports[0])+"/healthz")
}

func (a *ArgoCD) logIn() error {
	err := a.Await("the argocd CLI to log in", func() error {
		password, err := Output(a.Command("kubectl", "get", "secret", "argocd-initial-admin-secret",
			"-o", "go-template={{.data.password | base64decode}}"))
		if err != nil {
			return err
		}
		_, err = Output(a.Command("argocd", "login", a.Address, "--plaintext", "--skip-test-tls",
			"--username", "admin", "--password", password))
		return err
	})
	if err != nil {
		return err
	}

	text, err := os.ReadFile(a.path("home/.config/argocd/config"))
	if err != nil {
		return err
	}
	var config struct {
		Users [1]struct {
			Token string `json:"auth-token"`
		}
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return fmt.Errorf("reading the argocd CLI's config: %w", err)
	}
	a.Token = config.Users[0].Token
	return nil
}

// ApplicationSetController returns the command of Argo CD's ApplicationSet controller, for the few that need it.
func (a *ArgoCD) ApplicationSetController() *exec.Cmd {
	ports, err := freePorts(3)
	if err != nil {
		return &exec.Cmd{Err: err}
	}
	return a.Command("argocd-applicationset-controller", "--argocd-repo-server", a.repoServer,
		"--metrics-addr", onLoopback(ports[0]), "--probe-addr", onLoopback(ports[1]), "--webhook-addr", onLoopback(ports[2]))
}
