package repo

import (
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render"
)

// findRoot finds where the paths of sources count from: the top of the Git work tree. Without one, it is the
// directory at or above Path from which the most paths exist.
func (r *Repository) findRoot() error {
	dir := r.Path
	if r.IsFile {
		dir = filepath.Dir(dir)
	}
	location, err := render.Locate(dir, r.Limits)
	if err != nil {
		return err
	}
	if r.Root = location.Root; exists(filepath.Join(r.Root, ".git")) {
		r.remotes = remotesOf(r.Root)
		return nil
	}
	paths := map[string]bool{}
	for _, f := range r.Files {
		for _, target := range f.Targets {
			addPaths(paths, target.Owner)
		}
	}
	found := func(top string) (n int) {
		for path := range paths {
			if exists(filepath.Join(top, path)) {
				n++
			}
		}
		return n
	}
	most := found(r.Root)
	for dir := RealPath(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if n := found(dir); n > most {
			r.Root, most = dir, n
		}
		if dir == filepath.Dir(location.Root) {
			break
		}
	}
	return nil
}

// addPaths adds the paths of sources and generators, each as far as it is literal.
func addPaths(paths map[string]bool, node *yaml.Node) {
	if node == nil {
		return
	}
	if value := yamlfile.Lookup(node, "path"); value != nil {
		path := value.Value
		if i := strings.IndexAny(path, "*?[{"); i >= 0 {
			path = filepath.Dir(path[:i] + "x")
		}
		paths[path] = true
	}
	for _, child := range node.Content {
		addPaths(paths, child)
	}
}

// mayBe reports whether a repoURL may be this repository. Only the last part of the URL counts, so that a fork or a
// mirror is the same repository. Without remotes, any URL may be.
func (r *Repository) mayBe(url string) bool {
	name := func(url string) string {
		url = plainURL(url)
		return url[strings.LastIndexAny(url, `/\`)+1:]
	}
	return len(r.remotes) == 0 || IsTemplated(url) ||
		slices.ContainsFunc(r.remotes, func(remote string) bool { return name(remote) == name(url) })
}

// isRemote reports whether a repoURL is exactly one of this repository's remotes.
func (r *Repository) isRemote(url string) bool {
	return slices.ContainsFunc(r.remotes, func(remote string) bool { return plainURL(remote) == plainURL(url) })
}

// checkout returns the directory that the user has given for a repoURL.
func (r *Repository) checkout(url string) (string, bool) {
	for given, dir := range r.Config.Checkouts {
		if plainURL(given) == plainURL(url) {
			return RealPath(dir), true
		}
	}
	return "", false
}

// plainURL is the same for every spelling of a repository's URL, and holds no credentials.
func plainURL(url string) string {
	url = strings.TrimSuffix(strings.ToLower(strings.TrimRight(url, "/")), ".git")
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	} else {
		url = strings.Replace(url, ":", "/", 1)
	}
	host, _, _ := strings.Cut(url, "/")
	return url[strings.LastIndex(host, "@")+1:]
}

// IsTemplated reports whether text holds an action of a Helm template, or a parameter of an ApplicationSet.
func IsTemplated(text string) bool { return gitops.IsMasked(text) || strings.Contains(text, "{{") }
