package source

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/driftrules/driftrules/internal/base/settings"
)

const (
	maxPadding = 1 << 20 // how much may follow the end of the tar stream
	maxName    = 4096    // as on Linux
)

// Unpack reads a repository from a gzipped tar stream.
// Content past the limit on memory goes to one file in the directory scratch, which is made if need be.
func Unpack(r io.Reader, scratch string, limits settings.Limits) (*FS, error) {
	a := &archive{
		nodes:   map[string]*node{".": {name: ".", mode: fs.ModeDir}},
		scratch: scratch,
		limits:  limits,
	}
	if err := a.unpack(r); err != nil {
		return nil, errors.Join(fmt.Errorf("unpacking the repository: %w", err), a.Close())
	}
	return &FS{store: a, limits: limits}, nil
}

type archive struct {
	nodes   map[string]*node
	scratch string
	limits  settings.Limits

	total         settings.Tally
	held, spilled int64
	spill         *os.File
}

func (a *archive) unpack(r io.Reader) error {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// gzip checks its sum only at its own end.
			_, err := io.Copy(io.Discard, io.LimitReader(unzipped, maxPadding))
			return err
		}
		if err != nil {
			return err
		}
		if err := a.total.Add(header.Size, a.limits); err != nil {
			return err
		}
		if err := a.add(header, entries); err != nil {
			return fmt.Errorf("%.200q: %w", header.Name, err)
		}
	}
}

func (a *archive) add(header *tar.Header, content io.Reader) error {
	if len(header.Name) > maxName {
		return errors.New("the name is too long")
	}
	name := path.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return ErrOutside
	}
	if strings.Contains("/"+name+"/", "/"+gitDir+"/") {
		return nil
	}
	switch header.Typeflag {
	case tar.TypeDir:
		_, err := a.directory(name)
		return err
	case tar.TypeSymlink:
		return a.insert(name, &node{mode: fs.ModeSymlink, link: header.Linkname})
	case tar.TypeReg:
		file := &node{size: header.Size}
		if err := a.insert(name, file); err != nil {
			return err
		}
		return a.keep(file, content)
	case tar.TypeXGlobalHeader:
		return nil
	}
	return errors.New("not a file, a directory or a symbolic link")
}

func (a *archive) directory(name string) (*node, error) {
	dir, ok := a.nodes[name]
	if !ok {
		dir = &node{mode: fs.ModeDir}
		return dir, a.insert(name, dir)
	}
	if !dir.IsDir() {
		return nil, fmt.Errorf("%q is not a directory", name)
	}
	return dir, nil
}

func (a *archive) insert(name string, n *node) error {
	if _, ok := a.nodes[name]; ok {
		return errors.New("the archive holds this name twice")
	}
	parent, err := a.directory(path.Dir(name))
	if err != nil {
		return err
	}
	n.name = path.Base(name)
	parent.children = append(parent.children, n.name)
	a.nodes[name] = n
	return nil
}

func (a *archive) keep(file *node, content io.Reader) error {
	if file.size > a.limits.FileSize.Max {
		return nil // ReadFile refuses it
	}
	if a.held+file.size <= a.limits.ArchiveMemory.Max {
		a.held += file.size
		file.data = make([]byte, file.size)
		_, err := io.ReadFull(content, file.data)
		return err
	}
	if a.spill == nil {
		if err := os.MkdirAll(a.scratch, 0o700); err != nil {
			return err
		}
		spill, err := os.CreateTemp(a.scratch, "spill-")
		if err != nil {
			return err
		}
		a.spill = spill
	}
	file.offset = a.spilled
	a.spilled += file.size
	_, err := io.Copy(a.spill, content)
	return err
}

func (a *archive) lstat(name string) (fs.FileInfo, error) {
	n, ok := a.nodes[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return n, nil
}

func (a *archive) readLink(name string) (string, error) { return a.nodes[name].link, nil }

func (a *archive) list(name string) ([]string, error) {
	return slices.Clone(a.nodes[name].children), nil
}

func (a *archive) readFile(name string) ([]byte, error) {
	file := a.nodes[name]
	if file.data != nil {
		return file.data, nil
	}
	data := make([]byte, file.size)
	_, err := a.spill.ReadAt(data, file.offset)
	return data, err
}

func (a *archive) Close() error {
	if a.spill == nil {
		return nil
	}
	return errors.Join(a.spill.Close(), os.Remove(a.spill.Name()))
}

// node is an entry of an archive, and its own fs.FileInfo.
type node struct {
	name     string
	mode     fs.FileMode
	size     int64
	data     []byte // nil if the content is at offset in the spill file
	offset   int64
	link     string
	children []string
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }
