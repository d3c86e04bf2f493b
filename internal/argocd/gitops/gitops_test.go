package gitops_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// inDirectory moves to a new directory that holds files, given as names and contents in turn.
func inDirectory(t *testing.T, files ...string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links and Unix modes")
	}
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		must(t, os.MkdirAll(filepath.Dir(files[i]), 0o755))
		must(t, os.WriteFile(files[i], []byte(files[i+1]), 0o600))
	}
}

func parse(t *testing.T, text string) *gitops.File {
	t.Helper()
	file, err := gitops.Parse("f.yaml", []byte(text), settings.DefaultLimits())
	must(t, err)
	return file
}

func TestWalk(t *testing.T) {
	inDirectory(t, "repo/b.YML", "", "repo/a/x.json", "", "repo/.argocd/y.yaml", "", "repo/.git/z.yaml", "",
		"repo/notes.txt", "", "outside.yaml", "")
	must(t, os.Symlink("../outside.yaml", "repo/link.yaml"))
	must(t, os.Symlink(".", "repo/loop"))
	must(t, os.Symlink("repo", "alias"))
	paths, err := gitops.Walk("alias", "repo/b.YML", "repo/notes.txt")
	must(t, err)
	equal(t, []gitops.Path{
		{Name: "alias/.argocd/y.yaml"}, {Name: "alias/a/x.json"}, {Name: "alias/b.YML", Named: true}, {Name: "repo/notes.txt", Named: true},
	}, paths)
}

func TestLoadPassesOverUnrelatedFiles(t *testing.T) {
	padding := strings.Repeat("#\n", 100)
	inDirectory(t, "broken", "a: b: c", "huge", padding,
		"broken app", "kind: Application\na: b: c", "huge app", "kind: Application\n"+padding)
	limits := settings.DefaultLimits()
	limits.FileSize.Max = 100
	for name, related := range map[string]bool{"broken": false, "huge": false, "broken app": true, "huge app": true} {
		if file, err := gitops.Load(gitops.Path{Name: name}, limits); file != nil || (err != nil) != related {
			t.Errorf("%s in a directory: got %v, %v", name, file, err)
		}
		if _, err := gitops.Load(gitops.Path{Name: name, Named: true}, limits); err == nil {
			t.Errorf("%s by name: no error", name)
		}
	}
}

func TestLargeFilesAreParsedOnlyIfTheyMayMatter(t *testing.T) {
	padding := `"padding":"` + strings.Repeat("x", 1<<20) + `"}`
	inDirectory(t, "data", `{"kind":"Application",`+padding, "app", `{"apiVersion":"argoproj.io/v1alpha1",`+padding)
	for path, want := range map[gitops.Path]bool{{Name: "data"}: false, {Name: "data", Named: true}: true, {Name: "app"}: true} {
		if file, err := gitops.Load(path, settings.DefaultLimits()); err != nil || (file != nil) != want {
			t.Errorf("%+v: parsed is %v, with the error %v", path, file != nil, err)
		}
	}
}

func TestWalkTellsCopiesOfOtherProjects(t *testing.T) {
	inDirectory(t, "charts/own/Chart.yaml", "", "charts/own/charts/dep/Chart.yaml", "", "charts/own/values.yaml", "",
		"k/charts/argo-cd-7.1.0/argo-cd/Chart.yaml", "", "module/.git", "gitdir: x", "module/a.yaml", "", "module2/a.yaml", "",
		"go.mod", "", "vendor/a.yaml", "")
	paths, err := gitops.Walk(".")
	must(t, err)
	equal(t, []gitops.Path{
		{Name: "charts/own/Chart.yaml"}, {Name: "charts/own/charts/dep/Chart.yaml", Vendored: "charts/own/charts/dep"},
		{Name: "charts/own/values.yaml"}, {Name: "k/charts/argo-cd-7.1.0/argo-cd/Chart.yaml", Vendored: "k/charts/argo-cd-7.1.0"},
		{Name: "module/a.yaml", Vendored: "module"}, {Name: "module2/a.yaml"}, {Name: "vendor/a.yaml", Vendored: "vendor"},
	}, paths)
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]bool{
		"a: {{ .x }}":                       true,
		"- {{ .x }}":                        true,
		"a: [b, {{ .x }}]":                  true,
		"a: b\n  {{- if .x }}\n  c: d":      true,
		"a: b\n  {{ $labels.x }} c":         false,
		"a: |\n  b\n{{- end }}":             true,
		"name: app-{{x}}":                   false,
		"name: '{{x}}' # {{ y }}":           false,
		"a: >-\n  {{ x }}\n\n  b: {{ y }}":  false,
		"- a: &b !!str |2\n      {{ x }}":   false,
		"a: \"one \\\"\n  {{ two }}\"":      false,
		`{"a":{"b":"{{"}}`:                  false,
		"a: it's\nb: {{ .x }}\nc: and it's": true,
	} {
		if got := parse(t, text).Template; got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestLocations(t *testing.T) {
	file := parse(t, `kind: List
items:
- {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet}
- {apiVersion: app.k8s.io/v1beta1, kind: Application}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}
---
{apiVersion: argoproj.io/v1beta1, kind: ArgoCD}
---
releases:
- values: {configs: {cm: null}}
- values: {configs: {cm: text}, example: {apiVersion: argoproj.io/v1alpha1, kind: Application}}
apps: [{name: shop}, {resource.exclusions: ""}]
`)
	describe := func(at string) (found []string) {
		path, err := fieldpath.Parse(at, schema.GroupKind{})
		must(t, err)
		for _, location := range file.Locations(gitops.At{Path: path}) {
			found = append(found, fmt.Sprint(location.Position().Line, " ", location.Kind, " ", strings.Join(location.Path, ".")))
		}
		return found
	}
	equal(t, []string{
		"3 application items.0.spec.template.spec", "6 argocd-cm data", "10 argocd-cm spec.extraConfig",
		"13 argocd-cm releases.0.values.configs.cm",
	}, describe(""))
	equal(t, []string{"15 application apps.0", "15 argocd-cm apps.1"}, describe("apps[*]"))
	equal(t, []string{"15 argocd-cm apps.1"}, describe("/apps/1"))
}

func TestGenerated(t *testing.T) {
	file := parse(t, "a: |\n  # driftrules:begin\n  b: 1\n  # driftrules:end\nc: 1\nd: 1 # driftrules\n")
	for line, want := range map[int]bool{0: false, 1: false, 3: true, 5: false, 6: true, 7: false} {
		if file.Generated(line) != want {
			t.Errorf("line %d: want %v", line, want)
		}
	}
}

func TestReplaceScalar(t *testing.T) {
	file := parse(t, "\ufeffé: ['a', b]\r\ncm: |\r\n\r\n    inner: [\"c\", d] # why\r\n")
	outer := yamlfile.Items(yamlfile.Lookup(file.Documents[0], "é"))
	value := yamlfile.Lookup(file.Documents[0], "cm")
	view, _ := file.View().Inside(value)
	inner := yamlfile.Items(yamlfile.Lookup(parse(t, value.Value).Documents[0], "inner"))

	first, _ := file.View().ReplaceScalar(outer[0], "it's")
	second, _ := file.View().ReplaceScalar(outer[1], "no")
	third, _ := view.ReplaceScalar(inner[0], "/x")
	fourth, _ := view.ReplaceScalar(inner[1], "/a~1b")
	result, err := file.With(file.Apply([]gitops.Edit{fourth, third, second, first}))
	must(t, err)
	equal(t, "\ufeffé: ['it''s', \"no\"]\r\ncm: |\r\n\r\n    inner: [\"/x\", /a~1b] # why\r\n", string(result.Data))
}

func TestBytesThatWouldBeLostAreRefused(t *testing.T) {
	loneSurrogate := "\xff\xfe#\x00\x00\xd8\n\x00"
	if _, err := parse(t, loneSurrogate).With("a: 1\n"); err == nil {
		t.Error("no error")
	}
}

func TestSave(t *testing.T) {
	inDirectory(t, "a", "old a", "dir/b", "old b")
	must(t, os.Chmod("a", 0o751))
	must(t, os.Symlink("dir/b", "link"))
	contents := func() (found []string) {
		names, _ := filepath.Glob("*")
		more, _ := filepath.Glob("dir/*")
		for _, name := range append(names, more...) {
			if info, _ := os.Lstat(name); !info.IsDir() {
				data, _ := os.ReadFile(name)
				found = append(found, fmt.Sprint(name, " ", info.Mode().String()[:4], " ", string(data)))
			}
		}
		return found
	}
	a := gitops.Change{Path: "a", Old: []byte("old a"), New: []byte("new a")}
	if err := gitops.Save([]gitops.Change{a, {Path: "link", Old: []byte("older b")}}); err == nil {
		t.Error("a file that changed meanwhile was replaced")
	}
	equal(t, []string{"a -rwx old a", "link Lrwx old b", "dir/b -rw- old b"}, contents())

	must(t, gitops.Save([]gitops.Change{a, {Path: "link", Old: []byte("old b"), New: []byte("new b")}}))
	equal(t, []string{"a -rwx new a", "link Lrwx new b", "dir/b -rw- new b"}, contents())
}
