// Package remote downloads charts, OCI artifacts, Git repositories and files into a cache on disk, and reads them from there.
//
// The user's own Helm, registry and Git credentials apply. None reaches an error, a progress event or the cache.
package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// ErrNotCached is wrapped by the error for a source that an offline Cache does not hold.
var ErrNotCached = errors.New("not in the cache")

// Options say how a Cache is used.
type Options struct {
	// Online allows the network. Without it, a version range, a branch or a tag gives what it gave when it was last fetched.
	Online bool
	// Progress, if set, is told when the network is used for a source, and when that is over. Calls do not overlap.
	Progress func(Event)
}

// An Event is the start or the end of the work on one source.
type Event struct {
	Source string // for people to read
	Done   bool
	Err    error
}

// Content is a source in the cache. It is shared, and must not be changed.
type Content struct {
	// Path is absolute. A directory may hold symbolic links that lead out of it, so read it with source.Open or os.Root.
	Path string
	// Revision is what the request resolved to: a chart's version, a commit, or a digest.
	Revision string
}

// A Cache serves one run: it asks for each source once, and remembers the answer, also if that is a failure.
// It is safe for concurrent use, and any number of processes may share its folder.
type Cache struct {
	options Options
	limits  settings.Limits
	store   func() (store, error)
	helm    func() ([]helmRepository, error)
	pause   time.Duration // before the first retry

	flights    sync.Map
	downloads  chan struct{}
	progressMu sync.Mutex
}

const parallelDownloads = 8

// New returns the cache in the folder that the settings name, or else in the user's cache folder. It touches no file yet.
func New(s settings.Settings, options Options) *Cache {
	c := &Cache{options: options, limits: s.Limits, pause: 250 * time.Millisecond, downloads: make(chan struct{}, parallelDownloads)}
	c.limits.ArchiveSize.Subject = "the download's size"
	c.limits.ExpandedSize.Subject = "the unpacked size"
	c.limits.ArchiveEntries.Subject = "the number of files"
	c.helm = sync.OnceValues(func() ([]helmRepository, error) { return readHelmRepositories(s.Limits) })
	c.store = sync.OnceValues(func() (store, error) {
		dir := s.Cache
		if dir == "" {
			userCache, err := os.UserCacheDir()
			if err != nil {
				return store{}, fmt.Errorf("%w: set %s to a folder for downloads", err, settings.CacheName)
			}
			dir = filepath.Join(userCache, "driftrules")
		}
		return openStore(dir, options.Online)
	})
	return c
}

// A request is for one source.
type request struct {
	kind, url, name, revision string // the URL holds no credentials
	// pinned says that the answer never changes, so that a cached one is good online too.
	pinned bool
}

func (r request) key() string { return fmt.Sprintf("%s %q %q %q", r.kind, r.url, r.name, r.revision) }

func (r request) String() string {
	text := Redact(r.url)
	if r.name != "" {
		text = "the chart " + r.name + " in " + text
	}
	if r.revision != "" {
		text += " at " + r.revision
	}
	return text
}

// get answers from the cache if it may, and otherwise calls fetch and records its answer.
func (c *Cache) get(ctx context.Context, r request, fetch func(store) (record, error)) (Content, error) {
	content, err := once(ctx, c, r.key(), func() (Content, error) {
		s, err := c.store()
		if err != nil {
			return Content{}, err
		}
		if found, ok := s.lookup(r); ok && (r.pinned || !c.options.Online) {
			return s.content(found), nil
		}
		if !c.options.Online {
			return Content{}, ErrNotCached
		}
		c.report(Event{Source: r.String()})
		fetched, err := fetch(s)
		if err == nil {
			exact := r
			exact.revision = fetched.Revision
			err = errors.Join(s.remember(r, fetched), s.remember(exact, fetched))
		}
		c.report(Event{Source: r.String(), Done: true, Err: redacted(err)})
		return s.content(fetched), err
	})
	if err != nil {
		return Content{}, redacted(fmt.Errorf("%s: %w", r, err))
	}
	return content, nil
}

func (c *Cache) report(event Event) {
	if c.options.Progress != nil {
		c.progressMu.Lock()
		defer c.progressMu.Unlock()
		c.options.Progress(event)
	}
}
