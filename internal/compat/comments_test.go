package compat_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/testutil"
)

// A folder of write/ holds a repository before the release ran compile --write with args, and after.
func TestWrittenFilesAreCurrentAndCanBeRestored(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, dir := range glob(t, r.path("write/*")) {
			name := filepath.Base(dir)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				write := "compile --write " + read(t, filepath.Join(dir, "args"))
				before, after := readTree(t, filepath.Join(dir, "before")), testutil.Files{}
				for file := range before {
					after[file] = r.recorded(t, filepath.Join("write", name, "after", file), func() string {
						repo := before.Write(t)
						driftrules(t, repo, 0, write)
						return read(t, filepath.Join(repo, file))
					})
				}
				if cmp.Equal(before, after) {
					t.Fatal("the release wrote nothing, so this proves nothing")
				}

				repo := after.Write(t)
				driftrules(t, repo, 0, write+" --check")

				before["driftrules.yaml"] = "version: 1\n"
				testutil.Must(t, os.WriteFile(filepath.Join(repo, "driftrules.yaml"), []byte(before["driftrules.yaml"]), 0o644))
				driftrules(t, repo, 0, write)
				if diff := cmp.Diff(before, readTree(t, repo)); diff != "" {
					t.Errorf("without rules, the files are not as they were (-original +today):\n%s", diff)
				}
			})
		}
	})
}

func readTree(t *testing.T, dir string) testutil.Files {
	files := testutil.Files{}
	testutil.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func TestAllowCommentsAcceptFindings(t *testing.T) {
	comment := regexp.MustCompile(`# driftrules:allow .*`)
	eachRelease(t, func(t *testing.T, r release) {
		findings := func(text string) int {
			return strings.Count(driftrules(t, testutil.Files{"app.yaml": text}.Write(t), 0, "lint -o json app.yaml"), `"broad-ignore"`)
		}
		text := read(t, r.path("allow-comments.yaml"))
		with, without, comments := findings(text), findings(comment.ReplaceAllString(text, "")), len(comment.FindAllString(text, -1))
		if with != 0 || without != comments {
			t.Errorf("got %d findings with the comments and %d without, want 0 and %d", with, without, comments)
		}
	})
}
