//go:build e2e

package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// The sidecar runs here as its manifest and the Dockerfile say: as user 999, in a root folder that holds only
// the image's files, of which it can write to none. Its two volumes are all that it can change.
func TestSidecarAsUser999(t *testing.T) {
	if out, err := exec.Command("unshare", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("needs root, to change user and mount volumes: %v: %s", err, out)
	}
	s := scenario.Alone(t)
	c := newContainer(t, s)
	probe := c.spec.StartupProbe.Exec.Command

	sidecar := s.ReplaceSidecar(c.command(c.spec.Command))
	if status := readFile(t, fmt.Sprintf("/proc/%d/status", sidecar.Pid())); !strings.Contains(status, "Uid:\t999\t999\t999\t999\n") {
		t.Fatalf("the sidecar is not user 999:\n%s", status)
	}
	if result := s.Run(c.command(probe)); result.Code != 0 {
		t.Errorf("the probe of a running sidecar: %s", result)
	}
	wantPluginToWork(t, s)

	sidecar.Kill()
	if result := s.Run(c.command(probe)); result.Code == 0 {
		t.Errorf("the probe of a dead sidecar: %s", result)
	}
}

// container stands in for a container engine, with a mount namespace and chroot.
type container struct {
	s    *scenario.Scenario
	spec corev1.Container
	root string
	env  []string
}

func newContainer(t *testing.T, s *scenario.Scenario) *container {
	t.Helper()
	var patch appsv1.Deployment
	if err := yaml.Unmarshal([]byte(readFile(t, projectFile(t, "manifests/sidecar/repo-server.yaml"))), &patch); err != nil {
		t.Fatal(err)
	}
	c := &container{s: s, spec: patch.Spec.Template.Spec.Containers[1], root: filepath.Join(s.Dir, "root")}
	c.unpackImage(t)
	for _, variable := range c.spec.Env {
		c.env = append(c.env, variable.Name+"="+variable.Value)
	}
	s.Output("install", "-d", c.root+"/proc")
	s.Output("install", "-D", "/dev/null", c.root+"/dev/null")
	// An emptyDir belongs to root and is open to all.
	for _, mount := range c.spec.VolumeMounts {
		s.Output("install", "-d", "-m", "0777", c.root+mount.MountPath, c.volume(mount.Name))
	}
	return c
}

// unpackImage follows the Dockerfile's last stage, with the binaries that the suite has built.
func (c *container) unpackImage(t *testing.T) {
	t.Helper()
	_, stage, _ := strings.Cut(readFile(t, projectFile(t, "Dockerfile")), "\nFROM scratch\n")
	for line := range strings.Lines(stage) {
		instruction, rest, _ := strings.Cut(line, " ")
		args := strings.Fields(rest)
		switch instruction {
		case "ENV":
			c.env = append(c.env, args...)
		case "COPY":
			for _, source := range args[:len(args)-1] {
				c.copy(t, source, c.root+args[len(args)-1])
			}
		}
	}
}

// copy leaves out what only the build stage has, such as the certificates.
func (c *container) copy(t *testing.T, source, dir string) {
	t.Helper()
	if name, built := strings.CutPrefix(source, "/out/"); built {
		binary, err := c.s.Stack.Program(name)
		if err != nil {
			t.Fatal(err)
		}
		c.s.Output("install", "-D", "-m", "0755", "-t", dir, binary)
	} else if filepath.IsLocal(source) && !strings.HasPrefix(source, "--") {
		c.s.Output("install", "-D", "-m", "0644", "-t", dir, projectFile(t, source))
	}
}

func (c *container) volume(name string) string {
	if name == "plugins" {
		return filepath.Dir(c.s.Stack.Socket())
	}
	return filepath.Join(c.s.Dir, name)
}

func (c *container) command(args []string) *exec.Cmd {
	script := fmt.Sprintf("cd %q; mount -t proc proc proc; mount --bind /dev/null dev/null\n", c.root)
	for _, mount := range c.spec.VolumeMounts {
		script += fmt.Sprintf("mount --bind %q %q\n", c.volume(mount.Name), "."+mount.MountPath)
	}
	security := c.spec.SecurityContext
	script += fmt.Sprintf(`exec env -i %s "$(command -v chroot)" --userspec=%d:%d . "$@"`,
		strings.Join(c.env, " "), *security.RunAsUser, *security.RunAsGroup)
	return c.s.Command("unshare", append([]string{"--mount", "sh", "-ec", script, "container"}, args...)...)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
