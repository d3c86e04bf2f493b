//go:build e2e

package stack

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/driftrules/driftrules/e2e/process"
	"github.com/driftrules/driftrules/e2e/programs"
)

const module = "github.com/driftrules/driftrules"

// Command returns a command that sees this stack and none of the user's own settings, clusters or proxies.
// The program is this project's (driftrules, cmp-server), one of Argo CD's (argocd, argocd-server and so on),
// or any that programs.Find knows. As with exec.Command, a failure to find it comes when it is started.
func (c *Cluster) Command(program string, args ...string) *exec.Cmd {
	env := []string{
		"PATH=" + c.path("bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + c.path("home"),
		"TMPDIR=" + c.path("tmp"),
		"KUBECONFIG=" + c.Kubeconfig,
		"GIT_CONFIG_NOSYSTEM=1",
		"ARGOCD_PLUGINSOCKFILEPATH=" + c.path("plugins"),
	}
	if strings.HasPrefix(program, "argocd") {
		env = append(env, "ARGOCD_BINARY_NAME="+program, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false")
		program = "argocd"
	}
	path, err := c.Program(program)
	return &exec.Cmd{Path: path, Args: append([]string{program}, args...), Env: env, Dir: c.Dir, Err: err}
}

// Program returns the path of a program. This project's are built on first use, and put on every command's PATH.
func (c *Cluster) Program(name string) (string, error) {
	once, _ := c.programs.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		if name == "driftrules" || name == "cmp-server" {
			return c.build(name)
		}
		return programs.Find(name)
	}))
	return once.(func() (string, error))()
}

// build keeps the binary in the checkout's bin/e2e, where go build links it again only after a change to the code.
func (c *Cluster) build(name string) (string, error) {
	binary, err := ProjectFile("bin/e2e/" + name)
	if err != nil {
		return "", err
	}
	// Leaving out the debugging tables halves the time to link.
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, module+"/cmd/"+name)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+c.path("tmp"))
	if _, err := Output(cmd); err != nil {
		return "", err
	}
	return binary, os.Symlink(binary, c.path("bin/"+name))
}

// Output runs cmd and returns its standard output. An error quotes the command and its standard error.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := process.Run(cmd); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// ProjectFile returns the absolute path of a file of this repository, such as plugin.yaml.
func ProjectFile(name string) (string, error) { return moduleFile(module, name) }

// ArgoCDManifests returns the folder of Argo CD's own install manifests, in the module cache.
func ArgoCDManifests() (string, error) {
	const argoCD = "github.com/argoproj/argo-cd/v2"
	// Nothing here imports that module, so building the tests may not have fetched it.
	if _, err := Output(exec.Command("go", "mod", "download", argoCD)); err != nil {
		return "", err
	}
	return moduleFile(argoCD, "manifests")
}

func moduleFile(module, name string) (string, error) {
	dir, err := Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module))
	return filepath.Join(strings.TrimSpace(dir), name), err
}
