package source

import (
	"errors"
	"io/fs"
	"path"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the names that match a pattern, by the library and in the order of Argo CD.
func (f *FS) Glob(pattern string) ([]string, error) {
	if !fs.ValidPath(pattern) {
		return nil, named(pattern, ErrOutside)
	}
	names, err := doublestar.Glob(globFS{f}, pattern)
	return names, named(pattern, err)
}

// globFS is as much of an fs.FS as globbing needs.
type globFS struct{ repo *FS }

func (globFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g globFS) Stat(name string) (fs.FileInfo, error) {
	_, info, err := g.repo.Resolve(name)
	return info, err
}

func (g globFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	names, err := g.repo.List(dir)
	var entries []fs.DirEntry
	for _, name := range names {
		if info, err := g.repo.Lstat(path.Join(dir, name)); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, err
}
