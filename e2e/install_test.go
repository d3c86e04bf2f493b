//go:build e2e

package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

func TestInstallIsRestricted(t *testing.T) {
	s := scenario.New(t)
	s.Kubectl("label", "namespace", "$NS", "pod-security.kubernetes.io/warn=restricted")
	// Admission runs in full on a dry run, and the stack's own CRDs and roles stay as they are.
	apply := func(manifests string) scenario.Result {
		return s.Exits(0, "kubectl", "apply", "--server-side", "--force-conflicts", "--dry-run=server",
			"--filename", s.Write("install.yaml", manifests))
	}
	if result := apply(webDeployment); !strings.Contains(result.Stderr, "would violate PodSecurity") {
		t.Fatalf("the namespace does not warn of an ordinary Deployment: %s", result)
	}

	for _, base := range []string{"install.yaml", "ha/namespace-install.yaml"} {
		manifests := withSidecar(t, s, base)
		if !strings.Contains(manifests, "image: ghcr.io/driftrules/driftrules:") {
			t.Errorf("%s gained no sidecar", base)
		}
		if result := apply(manifests); result.Stderr != "" {
			t.Errorf("%s drew warnings:\n%s", base, result.Stderr)
		}
	}
}

// withSidecar builds the sidecar's Component on top of one of Argo CD's install manifests.
func withSidecar(t *testing.T, s *scenario.Scenario, base string) string {
	t.Helper()
	argoCD, err := stack.ArgoCDManifests()
	if err != nil {
		t.Fatal(err)
	}
	component, err := filepath.Rel(s.Dir, projectFile(t, "manifests/sidecar"))
	if err != nil {
		t.Fatal(err)
	}
	s.Write("kustomization.yaml",
		fmt.Sprintf("{namespace: $NS, resources: [%q], components: [%q]}", filepath.Join(argoCD, base), component))
	return s.Output("kustomize", "build", "--load-restrictor=LoadRestrictionsNone")
}

func projectFile(t *testing.T, name string) string {
	t.Helper()
	path, err := stack.ProjectFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
