package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// fileSystem shows Kustomize a repository as if it were the directory mount, with nothing around it.
type fileSystem struct {
	in    source.Input
	mount string
	root  string // the real name of the app's kustomization
	// prepare may change a kustomization before Kustomize reads it.
	prepare func(name string, data []byte) ([]byte, error)
	// refusal is the first path or file that was refused. Kustomize would bury or ignore the cause.
	refusal error
}

func (f *fileSystem) name(file string) string {
	name, err := filepath.Rel(f.mount, file)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(name)
}

func (f *fileSystem) note(err error) error {
	if f.refusal == nil && (errors.Is(err, source.ErrOutside) || errors.Is(err, settings.ErrLimit)) {
		f.refusal = err
	}
	return err
}

func (f *fileSystem) resolve(file string) (string, fs.FileInfo, error) {
	resolved, info, err := f.in.Repo.Resolve(f.name(file))
	return resolved, info, f.note(err)
}

func (f *fileSystem) CleanedAbs(file string) (filesys.ConfirmedDir, string, error) {
	resolved, info, err := f.resolve(file)
	if err != nil {
		return "", "", err
	}
	if info.IsDir() {
		return filesys.ConfirmedDir(filepath.Join(f.mount, resolved)), "", nil
	}
	return filesys.ConfirmedDir(filepath.Join(f.mount, path.Dir(resolved))), path.Base(resolved), nil
}

func (f *fileSystem) ReadFile(file string) ([]byte, error) {
	name := f.name(file)
	data, err := f.in.ReadYAML(name)
	if err != nil || !slices.Contains(Files, path.Base(name)) && name != f.root {
		return data, f.note(err)
	}
	if data, err = f.prepare(name, data); f.refusal == nil {
		f.refusal = err
	}
	return data, err
}

func (f *fileSystem) IsDir(file string) bool {
	_, info, err := f.resolve(file)
	return err == nil && info.IsDir()
}

func (f *fileSystem) Exists(file string) bool {
	_, _, err := f.resolve(file)
	return err == nil
}

// A build needs none of the rest.

func (*fileSystem) Open(string) (filesys.File, error)    { return nil, errors.ErrUnsupported }
func (*fileSystem) ReadDir(string) ([]string, error)     { return nil, errors.ErrUnsupported }
func (*fileSystem) Glob(string) ([]string, error)        { return nil, errors.ErrUnsupported }
func (*fileSystem) Walk(string, filepath.WalkFunc) error { return errors.ErrUnsupported }
func (*fileSystem) Create(string) (filesys.File, error)  { return nil, errors.ErrUnsupported }
func (*fileSystem) Mkdir(string) error                   { return errors.ErrUnsupported }
func (*fileSystem) MkdirAll(string) error                { return errors.ErrUnsupported }
func (*fileSystem) RemoveAll(string) error               { return errors.ErrUnsupported }
func (*fileSystem) WriteFile(string, []byte) error       { return errors.ErrUnsupported }
