// Package gitops finds Applications and argocd-cm in the files of a repository, and changes those files without
// touching any other byte.
package gitops

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Path is a file to read.
type Path struct {
	Name string
	// Named says that the user gave it, rather than a directory that holds it.
	Named bool
	// Vendored is the directory under the walked one, if any, that holds the file as a copy of another project's.
	Vendored string
}

// Walk lists the files among paths, and the YAML and JSON files under the directories among them, each once and in
// a stable order. Inside a directory it follows no link, and leaves out what tools keep there, such as .git.
func Walk(paths ...string) ([]Path, error) { return WalkWith(nil, paths...) }

// WalkWith is Walk for more extensions too, such as ".tf".
func WalkWith(more []string, paths ...string) ([]Path, error) {
	extensions := slices.Concat(yamlExtensions, more)
	var found []Path
	seen := map[string]int{}
	add := func(path Path, identity string) {
		if i, ok := seen[identity]; ok {
			found[i].Named, found[i].Vendored = found[i].Named || path.Named, min(found[i].Vendored, path.Vendored)
			return
		}
		seen[identity] = len(found)
		found = append(found, path)
	}
	for _, path := range paths {
		if path == Stdin {
			add(Path{Name: path, Named: true}, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		// A pipe has no real path.
		root, err := RealPath(path)
		if err != nil {
			root = path
		}
		if !info.IsDir() {
			add(Path{Name: path, Named: true}, root)
			continue
		}
		vendored := ""
		err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			shown := filepath.Join(path, strings.TrimPrefix(name, root))
			if !strings.HasPrefix(shown, vendored+string(filepath.Separator)) {
				vendored = ""
			}
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != root && slices.Contains(toolDirs, entry.Name()):
				return fs.SkipDir
			case entry.IsDir() && name != root && vendored == "" && isVendored(name):
				vendored = shown
			case entry.Type().IsRegular() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
				add(Path{Name: shown, Vendored: vendored}, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

var (
	toolDirs       = []string{".git", ".hg", ".svn", ".jj", ".terraform", ".terragrunt-cache", ".venv", "node_modules"}
	yamlExtensions = []string{".yaml", ".yml", ".json"}
)

// pulledChart matches the directory NAME-VERSION into which Kustomize unpacks a chart.
var pulledChart = regexp.MustCompile(`^(.+?)-v?\d+\.\d+`)

// isVendored reports whether a tool fills a directory from elsewhere: a chart's dependency, a chart that Kustomize
// has pulled, a vendor directory, or a Git submodule.
func isVendored(dir string) bool {
	parent, name := filepath.Dir(dir), filepath.Base(dir)
	pulled := pulledChart.FindStringSubmatch(name)
	switch {
	case filepath.Base(parent) == "charts" && exists(parent, "..", "Chart.yaml") && exists(dir, "Chart.yaml"),
		filepath.Base(parent) == "charts" && pulled != nil && exists(dir, pulled[1], "Chart.yaml"),
		name == "vendor" && (exists(parent, "go.mod") || exists(parent, "jsonnetfile.json") || exists(parent, "vendir.yml")):
		return true
	}
	git, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && git.Mode().IsRegular()
}

// IsVendored reports whether a file is in a copy of another project's that does not hold the user's own path too. Both
// paths are real.
func IsVendored(file, own string) bool {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if relative, err := filepath.Rel(dir, own); err == nil && filepath.IsLocal(relative) {
			break
		}
		if isVendored(dir) {
			return true
		}
	}
	return false
}

// Shorten returns a real path as messages show it: from the current directory, unless that is longer.
func Shorten(path string) string {
	here, _ := RealPath(".") // without one, the path stays as it is
	if relative, err := filepath.Rel(here, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// RealPath returns a path as absolute, with its links followed.
func RealPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
