package remote

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/opencontainers/go-digest"

	"github.com/driftrules/driftrules/internal/base/settings"
)

type archiveKind string

const (
	chartArchive archiveKind = "chart" // gzipped, with everything in one folder
	gzipArchive  archiveKind = "tar+gzip"
	tarArchive   archiveKind = "tar"
)

// An archive's directory in the store holds these two.
const (
	archiveName = "archive.tgz"
	filesName   = "files"
)

var errEscapes = errors.New("leads out of the archive's folder")

// addArchive downloads and unpacks an archive, unless the store has the one with that digest. It returns the path for its record.
func (c *Cache) addArchive(s store, kind archiveKind, sum digest.Digest, download func(keep func(io.Reader) error) error) (string, error) {
	name := func() string { return hashed(string(kind) + " " + sum.String()) }
	if sum != "" && s.holds(name()) {
		return path.Join(name(), filesName), nil
	}
	err := s.scratch(func(dir string) error {
		archive := filepath.Join(dir, archiveName)
		err := download(func(body io.Reader) error {
			got, err := save(archive, body, c.limits.ArchiveSize, sum)
			if err == nil {
				sum = got
			}
			return err
		})
		if err != nil {
			return err
		}
		if err := unpack(archive, filepath.Join(dir, filesName), kind, c.limits); err != nil {
			return fmt.Errorf("unpacking: %w", err)
		}
		return s.add(name(), dir)
	})
	return path.Join(name(), filesName), err
}

// unpack streams an archive into a new directory. Unlike a repository that Argo CD sends, it is refused whole for one bad link.
func unpack(archive, dir string, kind archiveKind, limits settings.Limits) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	var stream io.Reader = file
	if kind != tarArchive {
		if stream, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	var total settings.Tally
	var links []string
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := total.Add(header.Size, limits); err != nil {
			return err
		}
		name, err := extract(root, header, entries, kind)
		if err != nil {
			return fmt.Errorf("%.200q: %w", header.Name, err)
		}
		if header.Typeflag == tar.TypeSymlink && name != "" {
			links = append(links, name)
		}
	}
	// Where a link leads can depend on other links.
	for _, name := range links {
		if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%.200q: %w", name, errEscapes)
		}
	}
	if _, err := root.Stat("Chart.yaml"); err != nil && kind == chartArchive {
		return errors.New("the archive holds no Chart.yaml")
	}
	return nil
}

// extract returns the name that the entry got, or none if it was passed over.
func extract(root *os.Root, header *tar.Header, content io.Reader, kind archiveKind) (string, error) {
	name := strings.ReplaceAll(header.Name, `\`, "/") // Helm accepts charts that were packed on Windows
	if path.IsAbs(name) || strings.Contains("/"+name+"/", "/../") {
		return "", errEscapes
	}
	if name = path.Clean(name); kind == chartArchive {
		_, name, _ = strings.Cut(name, "/")
	}
	if name == "" || header.Typeflag == tar.TypeXGlobalHeader {
		return "", nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return "", err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return name, root.MkdirAll(name, 0o700)
	case tar.TypeSymlink:
		if path.IsAbs(header.Linkname) || !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)) {
			return "", errEscapes
		}
		return name, root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(file, content)
		return name, errors.Join(err, file.Close())
	}
	return "", errors.New("not a file, a directory or a symbolic link")
}
