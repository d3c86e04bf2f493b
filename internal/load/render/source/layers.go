package source

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Synthetic starts the name of each file and directory that a render adds to a repository.
const Synthetic = ".driftrules-"

// layers show files that are in memory, and directories that are elsewhere, as part of a store.
type layers struct {
	store
	added  map[string]*node
	mounts map[string]store // by a name in the root directory
}

func (f *FS) layers() *layers {
	l, ok := f.store.(*layers)
	if !ok {
		l = &layers{store: f.store, added: map[string]*node{}, mounts: map[string]store{}}
		f.store = l
	}
	return l
}

// Put gives a file other content, or adds it. Nothing is written.
func (f *FS) Put(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return named(name, ErrOutside)
	}
	f.layers().add(f.realName(path.Clean(name)), &node{size: int64(len(data)), data: data})
	return nil
}

// realName follows the links in as much of a name as exists.
func (f *FS) realName(name string) string {
	if resolved, err := f.followLinks(name); err == nil || name == "." {
		return path.Clean(resolved)
	}
	return path.Join(f.realName(path.Dir(name)), path.Base(name))
}

// Mount shows a directory on this machine in the repository, and returns its name there. No link leads out of it.
func (f *FS) Mount(dir string) (string, error) {
	name := fmt.Sprintf("%s%.8x", Synthetic, sha256.Sum256([]byte(dir)))
	l := f.layers()
	if l.mounts[name] == nil {
		mounted, err := Open(dir, f.limits)
		if err != nil {
			return "", err
		}
		l.mounts[name] = mounted.store
		l.add(name, &node{mode: fs.ModeDir})
	}
	return name, nil
}

// IsSynthetic reports whether a file is no part of the repository itself.
func IsSynthetic(name string) bool { return strings.Contains("/"+name, "/"+Synthetic) }

func (l *layers) add(name string, n *node) {
	n.name = path.Base(name)
	l.added[name] = n
	if _, err := l.lstat(path.Dir(name)); err != nil {
		l.add(path.Dir(name), &node{mode: fs.ModeDir})
	}
}

// below returns the store that holds a name, and the name there.
func (l *layers) below(name string) (store, string) {
	if first, rest, _ := strings.Cut(name, "/"); l.mounts[first] != nil {
		return l.mounts[first], path.Clean(rest)
	}
	return l.store, name
}

func (l *layers) lstat(name string) (fs.FileInfo, error) {
	if n, ok := l.added[name]; ok {
		return n, nil
	}
	below, name := l.below(name)
	return below.lstat(name)
}

func (l *layers) readLink(name string) (string, error) {
	below, name := l.below(name)
	target, err := below.readLink(name)
	if err == nil && !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		return "", ErrOutside
	}
	return target, err
}

func (l *layers) readFile(name string) ([]byte, error) {
	if n, ok := l.added[name]; ok {
		return n.data, nil
	}
	below, name := l.below(name)
	return below.readFile(name)
}

func (l *layers) list(dir string) ([]string, error) {
	below, name := l.below(dir)
	names, err := below.list(name)
	if err != nil && l.added[dir] == nil {
		return nil, err
	}
	for name, n := range l.added {
		if path.Dir(name) == dir && !slices.Contains(names, n.name) {
			names = append(names, n.name)
		}
	}
	return names, nil
}

func (l *layers) Close() error {
	for _, mount := range l.mounts {
		_ = mount.Close() // it was only read
	}
	return l.store.Close()
}
