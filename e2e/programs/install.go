//go:build unix

package programs

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/driftrules/driftrules/e2e/process"
)

// release is one version of a conda-forge package. It is installed in a folder of its own, <name>-<version>.
type release struct {
	name, pkg, version string
}

// program returns the path of one of the release's programs, installing the release first if need be.
func (r release) program(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "driftrules", r.name+"-"+r.version)
	if err := r.install(prefix); err != nil {
		return "", fmt.Errorf("%s %s is not on PATH, and %w", name, r.version, err)
	}
	return filepath.Join(prefix, "bin", name), nil
}

func (r release) install(prefix string) error {
	if r.installed(prefix) {
		return nil
	}
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return fmt.Errorf("neither is micromamba, which would fetch it: install one of them (the conda-forge package is %s)", r.pkg)
	}
	unlock, err := lock(filepath.Dir(prefix))
	if err != nil {
		return fmt.Errorf("the cache cannot be locked: %w", err)
	}
	defer unlock()
	if r.installed(prefix) {
		return nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return fmt.Errorf("an unfinished install cannot be removed: %w", err)
	}

	var output bytes.Buffer
	cmd := exec.Command(micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", r.pkg+"=="+r.version)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := process.Run(cmd); err != nil {
		return fmt.Errorf("micromamba could not install %s: %w\n%s", r.pkg, err, &output)
	}
	return nil
}

// installed looks for the package's record, which micromamba writes after its files and those of its dependencies.
func (r release) installed(prefix string) bool {
	records, _ := fs.Glob(os.DirFS(prefix), "conda-meta/"+r.pkg+"-"+r.version+"-*.json")
	return len(records) > 0
}

// lock admits one install at a time, from any process, since all share micromamba's download cache.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(dir, "install.lock")).Lock()
}
