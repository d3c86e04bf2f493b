// Package compat_test holds today's build to what each release stored and offered, as testdata/released records it.
// docs/testing.md says how to add a release.
package compat_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/driftrules/driftrules/internal/cli"
	"github.com/driftrules/driftrules/internal/testutil"
)

const root = "../.."

var pin = flag.String("pin", "", "record this build's results in the folder `RELEASE` of testdata/released")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"driftrules": func() { os.Exit(cli.Main()) }})
}

// A release is the path of a folder of testdata/released.
type release string

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	for _, file := range glob(t, root+"/testdata/released/*/compile.txt") {
		r := release(filepath.Dir(file))
		t.Run(filepath.Base(string(r)), func(t *testing.T) { test(t, r) })
	}
}

func (r release) path(name string) string { return filepath.Join(string(r), name) }

// recorded returns a file that the release produced. Under -pin, produce makes it first.
func (r release) recorded(t *testing.T, name string, produce func() string) string {
	t.Helper()
	if *pin == filepath.Base(string(r)) {
		testutil.Must(t, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
		testutil.Must(t, os.WriteFile(r.path(name), []byte(produce()), 0o644))
	}
	return read(t, r.path(name))
}

// driftrules runs today's build in dir, wants the exit code, and returns the standard output.
func driftrules(t *testing.T, dir string, code int, args string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command("driftrules", strings.Fields(args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		t.Fatalf("driftrules %s: %v, want exit code %d\n%s%s", args, err, code, &stdout, &stderr)
	}
	return stdout.String()
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testutil.Must(t, err)
	return string(data)
}
