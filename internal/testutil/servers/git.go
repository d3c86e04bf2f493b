package servers

import (
	"io"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// A GitServer serves the repository Dir/NAME as URL/NAME, with or without ".git", through git http-backend.
type GitServer struct {
	*Server
	Dir string
}

// NewGitServer starts one without repositories.
func NewGitServer(t testing.TB) *GitServer {
	t.Helper()
	testutil.Need(t, "git")
	git, err := exec.LookPath("git")
	testutil.Must(t, err)
	dir := t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard}
	backend.Env = []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}
	return &GitServer{Start(t, backend), dir}
}

// Git runs git in a repository, which is made if need be, with the branch main.
func (g *GitServer) Git(name string, args ...string) string {
	g.t.Helper()
	dir := filepath.Join(g.Dir, name)
	if _, err := os.Stat(dir); err != nil {
		g.run(g.Dir, "git", "init", "--quiet", "--initial-branch=main", name)
		testutil.Must(g.t, os.Symlink(dir, dir+".git"))
	}
	return g.run(dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
}

// Commit commits files, with whatever else is staged, and returns the commit.
func (g *GitServer) Commit(name string, files testutil.Files) string {
	g.t.Helper()
	g.Git(name, "--work-tree", files.Write(g.t), "add", "--ignore-removal", ".")
	g.Git(name, "commit", "--quiet", "--allow-empty", "--message=Change")
	return g.Git(name, "rev-parse", "HEAD")
}
