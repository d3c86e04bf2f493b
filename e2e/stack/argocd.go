//go:build e2e

package stack

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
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

	Redis, RepoServer netip.AddrPort

	repoServerMetrics, server, serverMetrics, controllerMetrics netip.AddrPort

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
	err = inOrder(a.reserveAddresses, a.installSettings, a.startControllerManager, a.startRedis, a.startRepoServer,
		a.startServer, a.startApplicationController, a.logIn)
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Get decodes the Argo CD API's answer for a path such as /api/v1/applications into result.
func (a *ArgoCD) Get(path string, result any) error {
	body, err := get(httpClient, "http://"+a.Address+path, a.Token)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, result)
}

// ControllerIdle fails unless there is a moment, during the call, when the application controller works on no Application.
func (a *ArgoCD) ControllerIdle() error {
	// The counters only grow, so reading the finished items first cannot hide an unfinished one.
	finished, err1 := a.controllerMetric("workqueue_work_duration_seconds_count")
	started, err2 := a.controllerMetric("workqueue_queue_duration_seconds_count")
	if err := errors.Join(err1, err2); err != nil || started == finished {
		return err
	}
	return fmt.Errorf("the application controller has finished %v of the %v items that it started", finished, started)
}

// controllerMetric sums a metric over the application controller's queues of Applications.
func (a *ArgoCD) controllerMetric(name string) (sum float64, err error) {
	body, err := get(httpClient, "http://"+a.controllerMetrics.String()+"/metrics", "")
	if err != nil {
		return 0, err
	}
	samples := regexp.MustCompile(`(?m)^`+name+`\{.*name="app_.*\} (\S+)$`).FindAllSubmatch(body, -1)
	if len(samples) == 0 {
		return 0, Final(fmt.Errorf("the application controller has no metric %s", name))
	}
	for _, sample := range samples {
		value, _ := strconv.ParseFloat(string(sample[1]), 64) // Prometheus prints only numbers there
		sum += value
	}
	return sum, nil
}

func (a *ArgoCD) reserveAddresses() error {
	err := reserve(&a.Redis, &a.RepoServer, &a.repoServerMetrics, &a.server, &a.serverMetrics, &a.controllerMetrics)
	a.Address = a.server.String()
	return err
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
	if err := a.startEssential("redis", a.Command("redis-server", "--bind", loopback, "--port", port(a.Redis), "--save", "")); err != nil {
		return err
	}
	return a.awaitListener("Redis", a.Redis)
}

func (a *ArgoCD) startRepoServer() error {
	// The repo-server looks for its renderers on PATH.
	for _, name := range []string{"helm", "kustomize"} {
		program, err := a.Program(name)
		if err != nil {
			return err
		}
		if err := os.Symlink(program, a.path("bin/"+name)); err != nil {
			return err
		}
	}
	dir := a.path("repo-server")
	cmd := a.Command("argocd-repo-server", "--redis", a.Redis.String(),
		"--address", loopback, "--port", port(a.RepoServer), "--metrics-address", loopback, "--metrics-port", port(a.repoServerMetrics))
	cmd.Env = append(cmd.Env, "TMPDIR="+dir, "ARGOCD_ASK_PASS_SOCK="+filepath.Join(dir, "ask-pass.sock"),
		"ARGOCD_TLS_DATA_PATH="+filepath.Join(dir, "tls"), "ARGOCD_SSH_DATA_PATH="+filepath.Join(dir, "ssh"))
	if err := a.startEssential("argocd-repo-server", cmd); err != nil {
		return err
	}
	return a.awaitListener("argocd-repo-server", a.RepoServer)
}

func (a *ArgoCD) startServer() error {
	err := a.startEssential("argocd-server", a.Command("argocd-server", "--insecure",
		"--redis", a.Redis.String(), "--repo-server", a.RepoServer.String(),
		"--address", loopback, "--port", port(a.server), "--metrics-address", loopback, "--metrics-port", port(a.serverMetrics)))
	if err != nil {
		return err
	}
	return a.awaitHealthy("argocd-server", httpClient, "http://"+a.Address+"/healthz")
}

// startApplicationController opens the stack's one port that is not bound to loopback: its metrics take no address.
func (a *ArgoCD) startApplicationController() error {
	cmd := a.Command("argocd-application-controller",
		"--redis", a.Redis.String(), "--repo-server", a.RepoServer.String(), "--metrics-port", port(a.controllerMetrics))
	// By default Argo CD gives a jq expression one second, and then skips it in silence. A busy machine can take longer.
	cmd.Env = append(cmd.Env, "HOSTNAME=argocd-application-controller-0", "ARGOCD_IGNORE_NORMALIZER_JQ_TIMEOUT="+patience.String())
	if err := a.startEssential("argocd-application-controller", cmd); err != nil {
		return err
	}
	return a.awaitHealthy("argocd-application-controller", httpClient, "http://"+a.controllerMetrics.String()+"/healthz")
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
	var metrics, probe, webhook netip.AddrPort
	if err := reserve(&metrics, &probe, &webhook); err != nil {
		return &exec.Cmd{Err: err}
	}
	return a.Command("argocd-applicationset-controller", "--argocd-repo-server", a.RepoServer.String(),
		"--metrics-addr", metrics.String(), "--probe-addr", probe.String(), "--webhook-addr", webhook.String())
}
