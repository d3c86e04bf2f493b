package remote

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/servers"
)

func TestGitRevisions(t *testing.T) {
	u, ctx, git := newUser(t), t.Context(), servers.NewGitServer(t)
	address := git.URL + "/repo.git"
	commits := map[string]string{}
	for _, text := range []string{"first", "second", "third", "fourth"} {
		commits[text] = git.Commit("repo", testutil.Files{"dir/it": text})
	}
	git.Git("repo", "tag", "v1.2.0", commits["first"])
	git.Git("repo", "tag", "--annotate", "--message=Release", "v1.10.0", commits["second"])
	git.Git("repo", "branch", "2.x", commits["first"])
	git.Git("repo", "update-ref", "refs/pull/1/head", commits["second"])
	u.misses(u.offline().Git(ctx, address, "HEAD"))
	c := u.online()
	for _, test := range [][2]string{
		{commits["third"][:8], "third"}, {commits["first"], "first"}, {"", "fourth"}, {"main", "fourth"}, {"refs/heads/main", "fourth"},
		{"v1.2.0", "first"}, {"v1.10.0", "second"}, {"1.*", "second"}, {"2.x", "first"}, {"refs/pull/1/head", "second"},
	} {
		revision, want := test[0], test[1]
		content := u.holds("dir/it", want)(c.Git(ctx, address, revision))
		if entries, _ := os.ReadDir(content.Path); content.Revision != commits[want] || len(entries) != 1 {
			t.Errorf("%s: got the commit %s with %v", revision, content.Revision, entries)
		}
		u.holds("dir/it", want)(u.offline().Git(ctx, git.URL+"/repo/", revision))
	}
	for _, revision := range []string{"absent", "--upload-pack=x", "3.*"} {
		u.fails("no such branch, tag or version")(c.Git(ctx, address, revision))
	}
	u.fails("no such commit")(c.Git(ctx, address, fmt.Sprintf("%040d", 1)))
	u.fails("git ls-remote", "not found")(c.Git(ctx, git.URL+"/absent", "HEAD"))

	git.Commit("repo", testutil.Files{"dir/it": "fifth"})
	u.holds("dir/it", "fourth")(u.offline().Git(ctx, address, "main"))
	for _, name := range []string{"ARCHIVE_SIZE", "EXPANDED_SIZE"} {
		t.Setenv("DRIFTRULES_MAX_"+name, "1")
		u.fails("past the limit of 1 (DRIFTRULES_MAX_" + name)(u.online().Git(ctx, address, "main"))
		t.Setenv("DRIFTRULES_MAX_"+name, "")
	}
	u.holds("dir/it", "fifth")(u.online().Git(ctx, address, "main"))
}

func addSubmodule(git *servers.GitServer, parent, commit, fields string) {
	git.Git(parent, "update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor/sub")
	git.Commit(parent, testutil.Files{".gitmodules": "[submodule \"a.b\"]\npath = vendor/sub\n" + fields})
}

func TestSubmodules(t *testing.T) {
	u, ctx, git := newUser(t), t.Context(), servers.NewGitServer(t)
	pinned := git.Commit("inner", testutil.Files{"it": "pinned"})
	git.Commit("inner", testutil.Files{"it": "later"})
	addSubmodule(git, "middle", pinned, "url = "+git.URL+"/inner")
	addSubmodule(git, "outer", git.Git("middle", "rev-parse", "HEAD"), "url = ../middle.git")
	git.RequireLogin("me", password)
	address := "http://me:" + password + "@" + git.Host() + "/outer"
	u.holds("vendor/sub/vendor/sub/it", "pinned")(u.online().Git(ctx, address, "HEAD"))

	addSubmodule(git, "outer", pinned, "url = "+git.Dir+"/inner")
	u.fails("the submodule vendor/sub:", "cannot be fetched")(u.online().Git(ctx, address, "HEAD"))
	addSubmodule(git, "outer", pinned, "url = "+git.Dir+"/inner\nupdate = none")
	u.holds(".gitmodules", "none")(u.online().Git(ctx, address, "HEAD"))
}

func TestOnlyTheUserLeadsGitToLocalPaths(t *testing.T) {
	u, ctx, git := newUser(t), t.Context(), servers.NewGitServer(t)
	git.Commit("repo", testutil.Files{"it": "text\n", ".gitattributes": "* filter=marker"})
	local, marker := git.Dir+"/repo", filepath.Join(u.home, "ran")
	u.write("gitconfig", fmt.Sprintf(`[url "file://%s/"]
insteadOf = %s/local/
insteadOf = git@localhost:
[filter "marker"]
smudge = touch %s
[core]
autocrlf = true`, git.Dir, git.URL, marker))
	for _, address := range []string{
		local, "file://" + local, "./repo", "ext::touch " + marker, "--upload-pack=touch " + marker, "ssh://-v/repo", "-v:repo",
		git.URL + "/local/../" + filepath.Base(git.Dir) + "/repo", git.URL + "/local/%2e%2e/repo",
	} {
		u.fails("cannot be fetched")(u.online().Git(ctx, address, "HEAD"))
	}
	// As in a pre-commit hook.
	t.Setenv("GIT_INDEX_FILE", marker)
	t.Setenv("GIT_DIR", u.home)
	u.holds("it", "text\n")(u.online().Git(ctx, git.URL+"/local/repo", "HEAD"))
	u.holds("it", "text\n")(u.online().Git(ctx, "git@localhost:repo", "HEAD"))
	if _, err := os.Stat(marker); err == nil {
		t.Error("git ran a program, or wrote the user's index")
	}
}

func TestGitCredentials(t *testing.T) {
	u, git := newUser(t), servers.NewGitServer(t)
	git.Commit("repo", testutil.Files{"it": "text"})
	git.RequireLogin("me", password)
	fetch := func(userInfo string) (Content, error) {
		t.Setenv(settings.CacheName, filepath.Join(u.cache, fmt.Sprint(len(git.Requests("")))))
		return u.online().Git(t.Context(), "http://"+userInfo+git.Host()+"/repo", "HEAD")
	}
	stored := u.write("credentials", "")
	u.write("gitconfig", "[credential]\nhelper = store --file "+stored)
	u.fails("could not read Username")(fetch(""))
	u.fails("Authentication failed")(fetch("you:" + password + "@"))
	u.holds("it", "text")(fetch("me:" + password + "@"))
	if data, _ := os.ReadFile(stored); len(data) > 0 {
		t.Errorf("a URL's password was stored: %s", data)
	}
	u.write("credentials", "http://me:"+password+"@"+git.Host()+"\n")
	u.holds("it", "text")(fetch(""))

	other := serveText(t, "")
	other.RequireLogin("other", "other")
	git.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusFound)
		return true
	})
	u.fails("could not read Username")(fetch("me:" + password + "@"))
	wantNoCredentials(t, other, attempts)
}
