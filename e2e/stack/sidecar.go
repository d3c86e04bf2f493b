//go:build e2e

package stack

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Socket returns the path at which the repo-server looks for the driftrules plugin.
func (a *ArgoCD) Socket() string { return a.path("plugins/driftrules.sock") }

// PluginServer returns the command that serves plugin.yaml with cmp-server or the stock argocd-cmp-server.
func (a *ArgoCD) PluginServer(program string) *exec.Cmd {
	config, err := ProjectFile("plugin.yaml")
	if err != nil {
		return &exec.Cmd{Err: err}
	}
	scratch, err := os.MkdirTemp(a.Dir, "scratch-")
	if err != nil {
		return &exec.Cmd{Err: err}
	}
	cmd := a.Command(program, "--config-dir-path", filepath.Dir(config))
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	return cmd
}

// EnsureSidecar starts cmp-server, unless a plugin server is running already.
func (a *ArgoCD) EnsureSidecar() error {
	a.sidecarMu.Lock()
	defer a.sidecarMu.Unlock()
	if a.sidecar != nil && !a.sidecar.Exited() {
		return nil
	}
	return a.startSidecar(a.PluginServer("cmp-server"))
}

// ReplaceSidecar runs cmd as the plugin server. Once it has ended, EnsureSidecar brings cmp-server back.
func (a *ArgoCD) ReplaceSidecar(cmd *exec.Cmd) (*Server, error) {
	a.sidecarMu.Lock()
	defer a.sidecarMu.Unlock()
	if a.sidecar != nil {
		a.sidecar.Kill()
	}
	err := a.startSidecar(cmd)
	return a.sidecar, err
}

func (a *ArgoCD) startSidecar(cmd *exec.Cmd) (err error) {
	if err := os.RemoveAll(a.Socket()); err != nil {
		return err
	}
	if a.sidecar, err = a.Start("sidecar", cmd); err != nil {
		return err
	}
	return a.Await("the sidecar", func() error {
		if a.sidecar.Exited() {
			return Final(a.sidecar.ended())
		}
		return dial("unix", a.Socket())
	})
}
