package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// Open returns the repository whose root is the directory dir.
func Open(dir string, limits settings.Limits) (*FS, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &FS{store: disk{root, map[string]fs.FileInfo{}}, limits: limits}, nil
}

type disk struct {
	*os.Root
	// found spares system calls: following the links in a name looks at each directory above it.
	found map[string]fs.FileInfo
}

// lstat needs no help from the Root, which would open each directory on the way: the name is known to stay inside.
func (d disk) lstat(name string) (fs.FileInfo, error) {
	if info, ok := d.found[name]; ok {
		return info, nil
	}
	if !filepath.IsLocal(name) { // on Windows, one with a backslash or a drive
		return nil, ErrOutside
	}
	info, err := os.Lstat(filepath.Join(d.Name(), name))
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	} else if err == nil {
		d.found[name] = info
	}
	return info, err
}

func (d disk) readFile(name string) ([]byte, error) { return d.ReadFile(name) }

// readLink makes an absolute target relative, since argocd-cmp-server unpacks every link as an absolute one.
func (d disk) readLink(name string) (string, error) {
	target, err := d.Readlink(name)
	if err == nil && filepath.IsAbs(target) {
		target, err = filepath.Rel(filepath.Join(d.Name(), path.Dir(name)), target)
	}
	return filepath.ToSlash(target), err
}

func (d disk) list(name string) ([]string, error) {
	dir, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// CopyTo writes the repository into the new directory dir, for programs that need real files.
// It leaves out what ReadFile would refuse, so that no link in the copy leads out of it.
func (f *FS) CopyTo(dir string) error { return f.copy(".", dir) }

func (f *FS) copy(name, to string) error {
	resolved, info, err := f.Resolve(name)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a link that leads nowhere matters only to an app that uses it
	case resolved != name:
		target, err := filepath.Rel(path.Dir(name), resolved)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case info.IsDir():
		return f.copyDir(name, to)
	case !info.Mode().IsRegular() || info.Size() > f.limits.FileSize.Max:
		return nil
	}
	data, err := f.store.readFile(name)
	if err != nil {
		return named(name, err)
	}
	return os.WriteFile(to, data, 0o600)
}

func (f *FS) copyDir(name, to string) error {
	children, err := f.List(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, child := range children {
		if err := f.copy(path.Join(name, child), filepath.Join(to, child)); err != nil {
			return err
		}
	}
	return nil
}
