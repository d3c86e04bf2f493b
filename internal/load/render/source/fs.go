package source

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/settings"
)

const (
	gitDir   = ".git"
	maxLinks = 40 // as on Linux
)

// ErrOutside is wrapped by the error for a path or link that leads out of the repository.
var ErrOutside = errors.New("leads outside the repository")

// store holds the files. The names that it is given contain no links, except as their last element.
type store interface {
	lstat(name string) (fs.FileInfo, error)
	readLink(name string) (string, error)
	readFile(name string) ([]byte, error)
	list(name string) ([]string, error)
	Close() error
}

// FS is a repository.
type FS struct {
	store  store
	limits settings.Limits
	used   map[string]bool // nil unless Trace was called
	peeked []string
}

// Close releases what holds the files.
func (f *FS) Close() error { return f.store.Close() }

// Resolve follows every link in name, and returns the real name and what is there.
func (f *FS) Resolve(name string) (string, fs.FileInfo, error) {
	resolved, err := f.followLinks(name)
	if err != nil {
		return "", nil, named(name, err)
	}
	info, err := f.store.lstat(resolved)
	return resolved, info, named(name, err)
}

func (f *FS) followLinks(name string) (string, error) {
	if path.IsAbs(name) {
		return "", ErrOutside
	}
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if next == ".." {
			return "", ErrOutside
		}
		if path.Base(next) == gitDir {
			return "", fs.ErrNotExist
		}
		info, err := f.store.lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", errors.New("too many levels of symbolic links")
		}
		target, err := f.store.readLink(next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			return "", ErrOutside
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

// Exists reports whether anything is called name, even a link that leads nowhere.
func (f *FS) Exists(name string) bool {
	_, err := f.Lstat(name)
	return err == nil
}

// Lstat describes name without following a link in its last element.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	dir, err := f.followLinks(path.Dir(name))
	if err != nil {
		return nil, named(name, err)
	}
	last := path.Join(dir, path.Base(name))
	if last == ".." {
		return nil, named(name, ErrOutside)
	}
	info, err := f.store.lstat(last)
	return info, named(name, err)
}

// Trace starts to record the files that are used.
func (f *FS) Trace() { f.used = map[string]bool{} }

// Tracing reports whether Trace was called.
func (f *FS) Tracing() bool { return f.used != nil }

// Use records that a file's content bears on the result. It returns the file's real name, or "" unless it is traced.
func (f *FS) Use(name string) string {
	if !f.Tracing() {
		return ""
	}
	resolved, _, err := f.Resolve(name)
	if err != nil || IsSynthetic(resolved) {
		return ""
	}
	f.used[resolved] = true
	return resolved
}

// Used returns the real names of the files that were used, sorted.
func (f *FS) Used() []string { return slices.Sorted(maps.Keys(f.used)) }

// ReadFile is Peek and Use.
func (f *FS) ReadFile(name string) ([]byte, error) {
	data, err := f.Peek(name)
	if err == nil {
		f.Use(name)
	}
	return data, err
}

// Peek returns a regular file's content, which the caller must not change.
func (f *FS) Peek(name string) ([]byte, error) {
	resolved, info, err := f.Resolve(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, named(name, errors.New("not a regular file"))
	}
	if err := f.limits.FileSize.Check(info.Size()); err != nil {
		return nil, named(name, err)
	}
	f.peeked = append(f.peeked, resolved)
	data, err := f.store.readFile(resolved)
	return data, named(name, err)
}

// Inputs yields each file that has been read, with its content.
func (f *FS) Inputs(yield func(name string, data []byte) bool) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.peeked))) {
		if data, err := f.store.readFile(name); err == nil && !yield(name, data) {
			return
		}
	}
}

// List returns the names in a directory, sorted.
func (f *FS) List(name string) ([]string, error) {
	resolved, info, err := f.Resolve(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, named(name, errors.New("not a directory"))
	}
	names, err := f.store.list(resolved)
	if err != nil {
		return nil, named(name, err)
	}
	names = slices.DeleteFunc(names, func(n string) bool { return n == gitDir })
	slices.Sort(names)
	return names, nil
}

// Join resolves name against dir as Argo CD does: a name that starts with a slash starts at the repository's root.
func Join(dir, name string) string {
	if path.IsAbs(name) {
		dir = "."
	}
	return path.Join(dir, name)
}

// named leads an error with the name that the user wrote, in place of any path on this machine.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
