package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/internal/testutil"
)

var must = testutil.Must

// file returns a regular file, which holds its own name.
func file(name string) tar.Header {
	return tar.Header{Typeflag: tar.TypeReg, Name: name, Size: int64(len(name))}
}

func link(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func archive(t testing.TB, entries ...tar.Header) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, entry := range entries {
		must(t, w.WriteHeader(&entry))
		_, err := w.Write([]byte(entry.Name[:entry.Size]))
		must(t, err)
	}
	must(t, errors.Join(w.Close(), zipped.Close()))
	return out.Bytes()
}

// TestViews reads one repository from memory, from a spill file and from a copy on disk.
func TestViews(t *testing.T) {
	data := archive(t,
		file("b/My Notes.md"), file("./b/c/deep"), file("a"), file(".git/config"), tar.Header{Typeflag: tar.TypeReg, Name: "empty"},
		link("b/up", "../a"), link("short", "b/c"), link("through", "short/../My Notes.md"),
		link("out", "../a"), link("absolute", "/a"), link("git", ".git/config"),
	)
	limits, scratch := testutil.Settings(t, nil).Limits, filepath.Join(t.TempDir(), "scratch")
	inMemory, err := source.Unpack(bytes.NewReader(data), scratch, limits)
	must(t, err)
	if _, err := os.Stat(scratch); err == nil {
		t.Error("a small archive used the scratch folder")
	}
	limits.ArchiveMemory.Max = 1
	spilled, err := source.Unpack(bytes.NewReader(data), scratch, limits)
	must(t, err)
	dir := filepath.Join(t.TempDir(), "copy")
	must(t, spilled.CopyTo(dir))
	copied, err := source.Open(dir, limits)
	must(t, err)

	for view, repo := range map[string]*source.FS{"memory": inMemory, "spill": spilled, "copy": copied} {
		for name, want := range map[string]string{"a": "a", "empty": "", "b/up": "a", "short/deep": "./b/c/deep",
			"through": "b/My Notes.md"} {
			if got, err := repo.ReadFile(name); err != nil || string(got) != want {
				t.Errorf("%s: %s holds %q, %v; want %q", view, name, got, err, want)
			}
		}
		leaves := source.ErrOutside
		if repo == copied {
			leaves = fs.ErrNotExist
		}
		for name, want := range map[string]error{
			"../a": source.ErrOutside, "/a": source.ErrOutside, "out": leaves, "absolute": leaves,
			"git": fs.ErrNotExist, ".git/config": fs.ErrNotExist, "a/b": fs.ErrNotExist,
		} {
			if _, err := repo.ReadFile(name); !errors.Is(err, want) {
				t.Errorf("%s: %s gives %v, want %v", view, name, err, want)
			}
		}
		if got, err := repo.List("b"); err != nil || !slices.Equal(got, []string{"My Notes.md", "c", "up"}) {
			t.Errorf("%s: b holds %q, %v", view, got, err)
		}
		must(t, repo.Close())
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left over", left)
	}
}

// argocd-cmp-server unpacks every link as an absolute one.
func TestAnAbsoluteLinkWithinTheRepository(t *testing.T) {
	root, err := filepath.EvalSymlinks(testutil.Files{"a/file": "content", "b/other": ""}.Write(t))
	must(t, err)
	must(t, os.Symlink(filepath.Join(root, "a/file"), filepath.Join(root, "b/link")))
	repo, err := source.Open(root, testutil.Settings(t, nil).Limits)
	must(t, err)
	defer repo.Close()
	if got, err := repo.ReadFile("b/link"); err != nil || string(got) != "content" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMalformedArchives(t *testing.T) {
	wrongSum := archive(t, file("a"))
	wrongSum[len(wrongSum)-5]++
	for _, test := range []struct {
		data []byte
		want string
	}{
		{archive(t, file("a/../../b")), "leads outside"},
		{archive(t, file("/a")), "leads outside"},
		{archive(t, link("a", ".."), file("a/b")), "not a directory"},
		{archive(t, link("a", "../b"), file("a")), "twice"},
		{archive(t, tar.Header{Typeflag: tar.TypeLink, Name: "a", Linkname: "../b"}), "not a file"},
		{archive(t, file(strings.Repeat("a/", 3000)+"b")), "too long"},
		{wrongSum, "checksum"},
		{[]byte("this is no archive"), "gzip"},
		{nil, "EOF"},
	} {
		_, err := source.Unpack(bytes.NewReader(test.data), t.TempDir(), testutil.Settings(t, nil).Limits)
		testutil.WantError(t, err, test.want)
	}
}
