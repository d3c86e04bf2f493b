package main

import (
	"os/exec"
	"strings"
	"testing"
)

// The sidecar runs beside every repo-server, so what it links costs memory there and must be kept patched.
func TestLinksNothingThatOnlyTheCLINeeds(t *testing.T) {
	const own, argo = "github.com/driftrules/driftrules/internal/", "github.com/argoproj/argo-cd/v2/"
	cliOnly := []string{
		own + "cli", own + "job", own + "report", own + "server/controller",
		own + "load/repo", own + "load/appset", own + "load/remote", own + "load/live",
		own + "argocd/compare", own + "argocd/apiserver", own + "argocd/declared", own + "argocd/editor",
		argo + "applicationset", argo + "pkg/apiclient", argo + "util/argo", argo + "util/settings",
		"github.com/google/cel-go", "github.com/hashicorp/hcl", "helm.sh/helm/v3/pkg/registry",
		"sigs.k8s.io/controller-runtime/pkg/manager",
	}
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(output), own+"server/sidecar\n") {
		t.Fatalf("go list: %v\n%s", err, output)
	}
	for linked := range strings.FieldsSeq(string(output)) {
		for _, prefix := range cliOnly {
			if strings.HasPrefix(linked+"/", prefix+"/") {
				t.Errorf("cmp-server links %s", linked)
			}
		}
	}
}
