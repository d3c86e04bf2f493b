package testutil

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// Chart is the least that a Chart.yaml can hold.
const Chart = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

// Files maps slash-separated names to content. Content of the form "-> TARGET" makes a symbolic link.
type Files map[string]string

// Write makes a work tree that holds the files, and returns its root.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "repo")
	Must(t, os.MkdirAll(filepath.Join(root, ".git"), 0o755))
	for name, content := range f {
		file := filepath.Join(root, name)
		Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			Must(t, os.Symlink(target, file))
		} else {
			Must(t, os.WriteFile(file, []byte(content), 0o644))
		}
	}
	return root
}

// ConfigMap returns a manifest whose one key, "value", holds the given YAML.
func ConfigMap(name, value string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  value: " + value + "\n"
}

// Template returns a chart with one template.
func Template(text string) Files { return Files{"Chart.yaml": Chart, "templates/it.yaml": text} }

// Kustomization returns a kustomization with one resource.
func Kustomization(resource string) Files {
	return Files{"kustomization.yaml": "resources: [it.yaml]", "it.yaml": resource}
}

// Settings returns the defaults under the given variables.
func Settings(t testing.TB, env map[string]string) settings.Settings {
	t.Helper()
	s, err := settings.Parse(func(name string) string { return env[name] })
	Must(t, err)
	return s
}

// ArgoCDModule returns the directory of Argo CD's module, which holds real apps.
func ArgoCDModule(t testing.TB) string {
	t.Helper()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v2").Output()
	Must(t, err)
	return strings.TrimSpace(string(dir))
}

// Need skips a test unless the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err mentions every fragment.
func WantError(t testing.TB, err error, fragments ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that mentions %q", fragments)
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Errorf("the error does not mention %q: %v", fragment, err)
		}
	}
}
