// Package servers runs a Helm repository, an OCI registry and a Git server on loopback, filled by the real helm and git.
// A test that needs one of those programs is skipped where it is absent.
package servers

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// A Server records its requests, and lets a test step in before it answers.
type Server struct {
	*httptest.Server
	t testing.TB

	mu        sync.Mutex
	requests  []*http.Request
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Start serves until the test ends.
func Start(t testing.TB, handler http.Handler) *Server {
	t.Helper()
	s := &Server{t: t}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// Host is the server's address, without a scheme.
func (s *Server) Host() string { return s.Listener.Addr().String() }

// Intercept shows each request to a function first, which says whether it has answered.
func (s *Server) Intercept(answered func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = answered
}

// RequireLogin refuses every request without these credentials.
func (s *Server) RequireLogin(user, password string) {
	s.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if gotUser, gotPassword, _ := r.BasicAuth(); gotUser == user && gotPassword == password {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
}

// Requests returns those so far whose path holds a text.
func (s *Server) Requests(inPath string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return !strings.Contains(r.URL.Path, inPath) })
}

// run runs a program without the user's configuration, and returns its output.
func (s *Server) run(dir, program string, args ...string) string {
	s.t.Helper()
	testutil.Need(s.t, program)
	home := s.t.TempDir()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// pack returns the archive of the chart in dir, at a version.
func (s *Server) pack(dir, version, into string) string {
	s.t.Helper()
	s.run(dir, "helm", "package", ".", "--version", version, "--destination", into)
	archives, err := filepath.Glob(filepath.Join(into, "*-"+version+".tgz"))
	testutil.Must(s.t, err)
	return archives[0]
}
