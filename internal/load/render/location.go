package render

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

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
