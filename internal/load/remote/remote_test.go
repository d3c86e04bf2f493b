package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/servers"
)

const password = "hunter2"

var must = testutil.Must

// With fetchVariable set, the test binary is another process that fetches that URL.
const fetchVariable = "TEST_FETCH"

func TestMain(m *testing.M) {
	if address := os.Getenv(fetchVariable); address != "" {
		s, _ := settings.FromEnv()
		if _, err := New(s, Options{Online: true}).File(context.Background(), address); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// A user has a home folder and a cache of their own.
type user struct {
	t           *testing.T
	home, cache string
}

func newUser(t *testing.T) user {
	t.Helper()
	u := user{t, t.TempDir(), t.TempDir()}
	for name, value := range map[string]string{
		"HOME": u.home, "XDG_CONFIG_HOME": u.home, "DOCKER_CONFIG": u.home + "/docker", "GIT_CONFIG_GLOBAL": u.home + "/gitconfig",
		"HELM_REPOSITORY_CONFIG": u.home + "/repositories.yaml", "HELM_REGISTRY_CONFIG": u.home + "/registry.json",
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_ASKPASS": "", "SSH_ASKPASS": "", settings.CacheName: u.cache,
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		must(t, filepath.WalkDir(u.cache, func(name string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(name); strings.Contains(name+string(data), password) {
				t.Errorf("the password is in %s", name)
			}
			return err
		}))
	})
	return u
}

func (u user) write(name, content string) string {
	name = filepath.Join(u.home, name)
	must(u.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(u.t, os.WriteFile(name, []byte(content), 0o700))
	return name
}

// run starts a new run, with the settings of the environment.
func (u user) run(online bool) *Cache {
	s, err := settings.FromEnv()
	must(u.t, err)
	c := New(s, Options{Online: online, Progress: func(e Event) {
		if !online || strings.Contains(fmt.Sprint(e), password) {
			u.t.Errorf("unwanted progress: %v", e)
		}
	}})
	c.pause = time.Millisecond
	return c
}

func (u user) online() *Cache  { return u.run(true) }
func (u user) offline() *Cache { return u.run(false) }

// holds returns a check that a file in the content, or with no name the content itself, holds a text.
func (u user) holds(name, text string) func(Content, error) Content {
	return func(content Content, err error) Content {
		u.t.Helper()
		must(u.t, err)
		if data, err := os.ReadFile(filepath.Join(content.Path, name)); err != nil || !strings.Contains(string(data), text) {
			u.t.Errorf("%s holds %q, %v; want %q", name, data, err, text)
		}
		return content
	}
}

func (u user) fails(fragments ...string) func(Content, error) {
	return func(_ Content, err error) {
		u.t.Helper()
		testutil.WantError(u.t, err, fragments...)
		if strings.Contains(err.Error(), password) {
			u.t.Errorf("the error holds the password: %v", err)
		}
	}
}

func (u user) misses(_ Content, err error) {
	u.t.Helper()
	if !errors.Is(err, ErrNotCached) {
		u.t.Errorf("got %v, want ErrNotCached", err)
	}
}

func (u user) wantEmptyCache() {
	u.t.Helper()
	if left, _ := filepath.Glob(u.cache + "/v1/*/*"); len(left) > 0 {
		u.t.Errorf("the cache holds %q", left)
	}
}

// tarOf packs entries of the form "name", which holds its name, or "name -> target".
func tarOf(t *testing.T, zipped bool, entries ...string) []byte {
	t.Helper()
	var plain, packed bytes.Buffer
	w := tar.NewWriter(&plain)
	for _, entry := range entries {
		header := &tar.Header{Name: entry, Size: int64(len(entry))}
		if name, target, isLink := strings.Cut(entry, " -> "); isLink {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		}
		must(t, w.WriteHeader(header))
		_, err := io.WriteString(w, entry[:header.Size])
		must(t, err)
	}
	must(t, w.Close())
	if !zipped {
		return plain.Bytes()
	}
	z := gzip.NewWriter(&packed)
	_, err := plain.WriteTo(z)
	must(t, errors.Join(err, z.Close()))
	return packed.Bytes()
}

func serveText(t *testing.T, text string) *servers.Server {
	return servers.Start(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
}

func TestFile(t *testing.T) {
	u, server, ctx := newUser(t), serveText(t, "first"), t.Context()
	server.RequireLogin("me", password)
	address := "http://me:" + password + "@" + server.Host() + "/it.yaml?token=" + password
	u.misses(u.offline().File(ctx, address))
	u.wantEmptyCache()
	u.holds("", "first")(u.online().File(ctx, address))

	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool { _, _ = io.WriteString(w, "second"); return true })
	u.holds("", "first")(u.offline().File(ctx, address))
	u.holds("", "second")(u.online().File(ctx, address))
	u.holds("", "second")(u.offline().File(ctx, address))

	t.Setenv("DRIFTRULES_MAX_FILE_SIZE", "5")
	u.fails("past the limit of 5")(u.online().File(ctx, address))
	server.RequireLogin("me", "other")
	u.fails("401 Unauthorized")(u.online().File(ctx, address))
	for _, bad := range []string{"file:///it.yaml", "it.yaml", "http://me:" + password + "/x@" + server.Host()} {
		u.fails("cannot be fetched")(u.online().File(ctx, bad))
	}
}

func TestRetries(t *testing.T) {
	u, server := newUser(t), serveText(t, "whole")
	var n atomic.Int32
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch n := n.Add(1); {
		case r.URL.Path == "/absent":
			w.WriteHeader(http.StatusNotFound)
		case n == 1 || r.URL.Path == "/down":
			w.WriteHeader(http.StatusServiceUnavailable)
		case n == 2:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "a part")
		default:
			return false
		}
		return true
	})
	c := u.online()
	u.holds("", "whole")(c.File(t.Context(), server.URL+"/flaky"))
	for range 2 {
		u.fails("404")(c.File(t.Context(), server.URL+"/absent"))
		u.fails("503")(c.File(t.Context(), server.URL+"/down"))
	}
	for path, want := range map[string]int{"/flaky": 3, "/absent": 1, "/down": 3} {
		if got := len(server.Requests(path)); got != want {
			t.Errorf("%s was asked for %d times, want %d", path, got, want)
		}
	}
}

func TestDownloadsOverlapButNotForOneSource(t *testing.T) {
	u, server := newUser(t), serveText(t, "text")
	var arrived, callers sync.WaitGroup
	arrived.Add(3)
	server.Intercept(func(http.ResponseWriter, *http.Request) bool { arrived.Done(); arrived.Wait(); return false })
	c := u.online()
	var events []bool
	c.options.Progress = func(e Event) { events = append(events, e.Done) }
	for i := range 12 {
		callers.Go(func() { u.holds("", "text")(c.File(t.Context(), fmt.Sprint(server.URL, "/", i%3))) })
	}
	callers.Wait()
	if n := len(server.Requests("")); n != 3 || !slices.Equal(events, []bool{false, false, false, true, true, true}) {
		t.Errorf("got %d requests, and the events %v", n, events)
	}
}

func TestACallerThatGivesUpFailsNoOther(t *testing.T) {
	u, server := newUser(t), serveText(t, "text")
	ctx, cancel := context.WithCancel(t.Context())
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		server.Intercept(nil)
		cancel()
		<-r.Context().Done()
		return true
	})
	c := u.online()
	u.fails("canceled")(c.File(ctx, server.URL))
	u.holds("", "text")(c.File(t.Context(), server.URL))
}

func TestOtherProcesses(t *testing.T) {
	u, server := newUser(t), serveText(t, "whole")
	start := func() *exec.Cmd {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stdout = append(os.Environ(), fetchVariable+"="+server.URL), os.Stdout
		must(t, cmd.Start())
		return cmd
	}
	halfway := make(chan struct{})
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		_, _ = w.Write(make([]byte, 16<<20)) // more than a socket holds, so some is on disk
		close(halfway)
		<-r.Context().Done()
		return true
	})
	killed := start()
	<-halfway
	must(t, killed.Process.Kill())
	_ = killed.Wait()
	u.misses(u.offline().File(t.Context(), server.URL))
	leftovers, _ := filepath.Glob(u.cache + "/v1/tmp/*")
	must(t, os.Chtimes(leftovers[0], time.Time{}, time.Now().Add(-48*time.Hour)))

	var arrived sync.WaitGroup
	arrived.Add(2)
	server.Intercept(func(http.ResponseWriter, *http.Request) bool { arrived.Done(); arrived.Wait(); return false })
	a, b := start(), start()
	must(t, errors.Join(a.Wait(), b.Wait()))
	content := u.holds("", "whole")(u.offline().File(t.Context(), server.URL))
	if left, _ := filepath.Glob(u.cache + "/v1/tmp/*"); len(left) > 0 {
		t.Errorf("%q is left over", left)
	}
	must(t, os.RemoveAll(filepath.Dir(content.Path)))
	u.misses(u.offline().File(t.Context(), server.URL))
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://a:b@c@host/x?sig=1": EOF`: `Get "https://host/x?...": EOF`,
		"https://token@host/a@b: no?":           "https://host/a@b: no?",
		"git@host:org/repo":                     "git@host:org/repo",
		"me:secret@host/charts":                 "host/charts",
	} {
		if got := Redact(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
