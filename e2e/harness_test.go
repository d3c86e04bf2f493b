//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// Without any rule, drift shows and a sync undoes it. Every other scenario builds on this.
func TestNoRules(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap})
	app.WantSynced()
	s.Patch("configmap/settings", "data: {colour: red}")
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	s.WantField("configmap/settings", "{.data.colour}", "blue")
	app.WantSynced()
}

func TestProxyCutsOneClient(t *testing.T) {
	s := scenario.New(t)
	proxy := s.ProxyArgoCD()
	list := []string{"proj", "list", "--plaintext", "--grpc-web", "--server", proxy.Address, "--auth-token", s.Stack.Token}
	s.Output("argocd", list...)
	proxy.Cut()
	if result := s.Run(s.Command("argocd", list...)); !strings.Contains(result.Stderr, "connection refused") {
		t.Errorf("through a cut proxy: %s", result)
	}
	s.Output("argocd", "proj", "list")
	proxy.Restore()
	s.Output("argocd", list...)
}

func TestServiceAccountHasOnlyItsRights(t *testing.T) {
	s := scenario.New(t)
	s.Kubectl("create", "serviceaccount", "reader")
	s.Kubectl("create", "role", "reader", "--verb=list", "--resource=configmaps")
	s.Kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=$NS:reader")
	reader := "--kubeconfig=" + s.KubeconfigFor("$NS", "reader")
	s.Kubectl("get", "configmaps", reader)
	if result := s.Exits(1, "kubectl", "get", "secrets", reader); !strings.Contains(result.Stderr, "Forbidden") {
		t.Errorf("listing Secrets: %s", result)
	}
}
