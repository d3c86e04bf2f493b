//go:build unix

// Package programs finds the outside programs that the end-to-end suite and the benchmarks run.
//
// A program on PATH is used as it is. Any other is installed from conda-forge with micromamba, once,
// into the folder "driftrules" of the user's cache.
package programs

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const defaultArgoCDVersion = "3.4.3"

var kubernetesServer = release{"kubernetes", "kubernetes-server", "1.34.3"}

var releases = map[string]release{
	"etcd":                    {"etcd", "etcd", "3.4.16"},
	"helm":                    {"helm", "kubernetes-helm", "4.2.0"},
	"kube-apiserver":          kubernetesServer,
	"kube-controller-manager": kubernetesServer,
	"kubectl":                 {"kubectl", "kubernetes-client", "1.34.3"},
	"kustomize":               {"kustomize", "kustomize", "5.8.1"},
	"redis-server":            {"redis", "redis-server", "8.8.0"},
}

var versionNumber = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// Find returns the absolute path of a program. It can install argocd, etcd, helm, kube-apiserver,
// kube-controller-manager, kubectl, kustomize and redis-server.
//
// For argocd, whose one binary is also each of Argo CD's servers, ARGOCD_BINARY names the file to use.
// Otherwise ARGOCD_VERSION picks the release, and an argocd on PATH counts only if it is that release.
func Find(name string) (string, error) {
	if name == "argocd" {
		return findArgoCD()
	}
	if path, err := lookPath(name); err == nil {
		return path, nil
	}
	r, ok := releases[name]
	if !ok {
		return "", fmt.Errorf("%s is not on PATH: install it", name)
	}
	return r.program(name)
}

func findArgoCD() (string, error) {
	if binary := os.Getenv("ARGOCD_BINARY"); binary != "" {
		path, err := lookPath(binary)
		if err != nil {
			return "", fmt.Errorf("ARGOCD_BINARY must be the absolute path of an argocd binary: %w", err)
		}
		return path, nil
	}
	version := strings.TrimPrefix(cmp.Or(os.Getenv("ARGOCD_VERSION"), defaultArgoCDVersion), "v")
	if !versionNumber.MatchString(version) {
		return "", fmt.Errorf("ARGOCD_VERSION is %q: want a release such as 2.12.3 or %s", version, defaultArgoCDVersion)
	}
	if path, err := lookPath("argocd"); err == nil && isArgoCD(path, version) {
		return path, nil
	}
	return release{"argocd", "argocd-cli", version}.program("argocd")
}

func isArgoCD(path, version string) bool {
	out, err := exec.Command(path, "version", "--client", "--short").Output()
	got, _, _ := strings.Cut(strings.TrimSpace(string(out)), "+")
	return err == nil && strings.HasSuffix(got, " v"+version)
}

func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
