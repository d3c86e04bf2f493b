package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// stockWorkDir is the folder in which argocd-cmp-server unpacks each repository, perhaps without its .git.
const stockWorkDir = "_cmp_server"

// A Location is a repository, given in one of three ways, and an app's directory in it.
type Location struct {
	Root        string // a directory
	ArchiveFile string // a gzipped tar file
	Archive     []byte // the content of one
	Path        string // the app's directory, slash-separated and relative to the repository

	// Download is a directory outside Root that holds the app, such as a chart in the cache. Path then counts from it.
	// Root stays the checkout that Overlay, Result.Origins and Result.Read are about.
	Download string
	// Overlay holds files, by slash path from Root, whose content replaces that on disk. They need not exist there.
	Overlay map[string][]byte
}

// Locate finds the repository that holds dir: the enclosing Git work tree. Where there is none, it is the current
// directory if that holds dir, else dir itself, widened just enough to hold the bases that a kustomization names.
func Locate(dir string, limits settings.Limits) (Location, error) {
	if info, err := os.Stat(dir); err != nil {
		return Location{}, err
	} else if !info.IsDir() {
		return Location{}, fmt.Errorf("%s is not a directory", dir)
	}
	dir, err := gitops.RealPath(dir)
	if err != nil {
		return Location{}, err
	}
	root, found := workTree(dir)
	if !found {
		root = dir
		if current, err := gitops.RealPath("."); err == nil && holds(current, dir) && !isTop(current) {
			root = current
		}
		for _, base := range kustomize.Bases(dir, limits) {
			for !holds(root, base) && !isTop(root) {
				root = filepath.Dir(root)
			}
		}
	}
	path, err := filepath.Rel(root, dir)
	return Location{Root: root, Path: filepath.ToSlash(path)}, err
}

func workTree(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Base(filepath.Dir(dir)) == stockWorkDir {
			return dir, true
		}
		if isTop(dir) {
			return "", false
		}
	}
}

func isTop(dir string) bool { return filepath.Dir(dir) == dir }

func holds(parent, dir string) bool {
	relative, err := filepath.Rel(parent, dir)
	return err == nil && filepath.IsLocal(relative)
}

func (l Location) open(scratch string, limits settings.Limits) (*source.FS, error) {
	switch {
	case l.Root != "":
		return source.Open(l.Root, limits)
	case l.ArchiveFile == "":
		return source.Unpack(bytes.NewReader(l.Archive), scratch, limits)
	}
	file, err := os.Open(l.ArchiveFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return source.Unpack(file, scratch, limits)
}

// repositories are those that a job has open, by their real directory. Sources in one directory share one.
type repositories map[string]*source.FS

// open gives a renderer the app's directory and the Application's other sources. It returns the Location's root.
func (r repositories) open(l Location, request Request, in *source.Input) (root *source.FS, err error) {
	if l.Root == "" && l.Download != "" {
		l.Root = l.Download
	}
	if root, err = l.open(in.Scratch, in.Settings.Limits); err != nil {
		return nil, err
	}
	var dir string // none for an archive
	if l.Root != "" {
		dir, _ = gitops.RealPath(l.Root) // it has just been opened
	}
	r[dir] = root
	if request.Trace {
		root.Trace()
	}
	for name, data := range l.Overlay {
		if err := root.Put(name, data); err != nil {
			return nil, err
		}
	}
	in.Repo, in.Refs = root, map[string]*source.FS{}
	if l.Download != "" {
		if in.Repo, err = r.at(l.Download, in.Settings.Limits); err != nil {
			return nil, err
		}
	}
	for name, dir := range request.Refs {
		if in.Refs[strings.TrimPrefix(name, "$")], err = r.at(dir, in.Settings.Limits); err != nil {
			return nil, err
		}
	}
	in.Dir, err = resolveDir(in.Repo, l.Path)
	return root, err
}

func resolveDir(repo *source.FS, path string) (string, error) {
	dir, info, err := repo.Resolve(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return "", fmt.Errorf("the app's path %s %w", path, ErrMissingPath)
	} else if err != nil {
		return "", fmt.Errorf("the app's path: %w", err)
	}
	return dir, nil
}

func (r repositories) at(dir string, limits settings.Limits) (*source.FS, error) {
	dir, err := gitops.RealPath(dir)
	if err != nil || r[dir] != nil {
		return r[dir], err
	}
	repo, err := source.Open(dir, limits)
	if err == nil {
		r[dir] = repo
	}
	return repo, err
}

func (r repositories) close() {
	for _, repo := range r {
		_ = repo.Close() // it was only read
	}
}
