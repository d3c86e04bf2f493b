package remote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
	"github.com/opencontainers/go-digest"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// A store is the cache's folder. Everything in it arrives whole, by a rename, and content is never changed afterwards.
// So it needs no lock, and a process that is killed leaves only something in tmp.
type store struct{ dir string }

const (
	contentDir = "content"
	recordsDir = "records"
	tmpDir     = "tmp"
)

// A record says what a request gave when it was last fetched.
type record struct {
	Path     string `json:"path"` // within contentDir, with slashes
	Revision string `json:"revision"`
}

func openStore(dir string, write bool) (store, error) {
	dir, err := filepath.Abs(filepath.Join(dir, "v1"))
	if err != nil || !write {
		return store{dir}, err
	}
	for _, name := range []string{contentDir, recordsDir, tmpDir} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			return store{}, fmt.Errorf("%w: set %s to a folder that can be written", err, settings.CacheName)
		}
	}
	// The cache may be inside a work tree, as in CI.
	_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
	leftovers, _ := os.ReadDir(filepath.Join(dir, tmpDir))
	for _, entry := range leftovers {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, tmpDir, entry.Name())) // a later run tries again
		}
	}
	return store{dir}, nil
}

func hashed(text string) string { return digest.FromString(text).Encoded()[:40] }

func (s store) content(r record) Content {
	return Content{Path: filepath.Join(s.dir, contentDir, filepath.FromSlash(r.Path)), Revision: r.Revision}
}

func (s store) holds(name string) bool {
	_, err := os.Stat(s.content(record{Path: name}).Path)
	return filepath.IsLocal(name) && err == nil
}

// lookup takes a record that is damaged, or whose content was deleted, for a miss.
func (s store) lookup(r request) (found record, ok bool) {
	data, err := os.ReadFile(filepath.Join(s.dir, recordsDir, hashed(r.key())))
	ok = err == nil && json.Unmarshal(data, &found) == nil && s.holds(found.Path)
	return found, ok
}

func (s store) remember(r request, fetched record) error {
	data, err := json.Marshal(fetched)
	if err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(s.dir, recordsDir, hashed(r.key())), bytes.NewReader(data))
}

// scratch lends an empty directory.
func (s store) scratch(use func(dir string) error) error {
	dir, err := os.MkdirTemp(filepath.Join(s.dir, tmpDir), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return use(dir)
}

// add moves a finished directory into the store. If another process was quicker, its copy is as good.
func (s store) add(name, dir string) error {
	if err := os.Rename(dir, filepath.Join(s.dir, contentDir, name)); err != nil && !s.holds(name) {
		return fmt.Errorf("saving to the cache: %w", err)
	}
	return nil
}
