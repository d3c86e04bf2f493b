package appset

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/driftrules/driftrules/internal/testutil"
)

func TestFilesMatchAsGitDoes(t *testing.T) {
	testutil.Need(t, "git")
	files := testutil.Files{}
	for _, name := range strings.Fields("c.json a/c.json a/b/c.json a/b/d.yaml ab/c.json a/.h/c.json a/[x]/c.json a/x/c.json a.b/c+d") {
		files[name] = ""
	}
	root := files.Write(t)
	git := func(args ...string) []string {
		out, err := exec.Command("git", append([]string{"-C", root}, args...)...).Output()
		testutil.Must(t, err)
		return strings.Fields(string(out))
	}
	git("init")
	git("add", ".")
	listing := NewListing(os.DirFS(root))
	for _, pattern := range strings.Fields(`. * a a/ a* a/* a/*/ ./a/c.json a//b a/b/../c.json *.json a/**/c.json **/c.json a/?/c.json ?
		a/[x]/c.json a/[x] a/[!x]/* a/[a-c]/* a/[[:alpha:]]/* a/\[x\]/* a/[ a/{b,x}/* a.b/c+*
		c.json/ C.JSON absent/* :(glob)a/*/c.json :(glob)**/c.json`) {
		got, err := listing.files(pattern)
		slices.Sort(got)
		if want := git("ls-files", "--", pattern); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v, want %q", pattern, got, err, want)
		}
	}
}

type countingFS struct {
	fstest.MapFS
	read []string
}

func (c *countingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	c.read = append(c.read, name)
	return c.MapFS.ReadDir(name)
}

func TestOnlyNeededFoldersAreReadAndOnlyOnce(t *testing.T) {
	files := &countingFS{MapFS: fstest.MapFS{"apps/a/it": {}, "apps/a/deep/it": {}, "apps/empty": {Mode: fs.ModeDir}, "other/it": {}}}
	listing := NewListing(files)
	for range 2 {
		if got, err := NewListing(listing).directories("apps/*"); err != nil || !slices.Equal(got, []string{"apps/a"}) {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if want := []string{".", "apps", "apps/a", "apps/empty"}; !slices.Equal(files.read, want) {
		t.Errorf("read %q, want %q", files.read, want)
	}
}
