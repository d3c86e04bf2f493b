package editor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
)

const set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec:\n  template:\n    spec:\n      project: a\n"

func open(t testing.TB, text string) *editor.Editor {
	t.Helper()
	file, err := gitops.Parse("f.yaml", []byte(expand(text)), settings.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	e, err := editor.Open(file, gitops.At{})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func result(t testing.TB, e *editor.Editor) string {
	t.Helper()
	file, err := e.Result()
	if err != nil {
		t.Fatal(err)
	}
	return file.Text
}

func TestTemplatePatch(t *testing.T) {
	const patch = "{{- if eq .name \"a\" }}\nspec:\n  ignoreDifferences: []\n{{- end }}\n"
	block := func(margin string) string {
		return margin + strings.ReplaceAll(expand("BEGIN\n"+patch+"END"), "\n", "\n"+margin) + "\n"
	}
	made := "  templatePatch: | # driftrules\n" + block("    ")
	for name, test := range map[string]struct{ before, after string }{
		"absent":           {"", made},
		"before a comment": {"# the end\n", made + "# the end\n"},
		"after a deeper comment": {
			"      # about the project\n", "      # about the project\n" + made,
		},
		"hand-written": {
			"  templatePatch: |\n     metadata: {}\n  goTemplate: true\n",
			"  templatePatch: |\n     metadata: {}\n" + block("     ") + "  goTemplate: true\n",
		},
		"without a last line end": {"  templatePatch: |-\n    metadata: {}\n", "  templatePatch: |-\n    metadata: {}\n" + block("    ")},
		"empty":                   {"  templatePatch: |\n", "  templatePatch: |\n" + block("    ")},
	} {
		for saving, save := range map[string]func(string) string{"LF": savings["LF"], "CRLF": crlf} {
			t.Run(name+"/"+saving, func(t *testing.T) {
				before, after := save(set+test.before), save(set+test.after)
				for _, text := range []string{before, after} {
					e := open(t, text)
					e.Targets[0].Patch = patch
					same(t, "written", after, result(t, e))
				}
				e := open(t, after)
				same(t, "old patch", patch, e.Targets[0].OldPatch)
				same(t, "undone", before, result(t, e))
			})
		}
	}
	for text, want := range map[string]string{
		"  templatePatch: 'a: b'\n":                "literal block",
		"  templatePatch: >\n    a: b\n":           "literal block",
		"  templatePatch: |\n    {\"a\": 1}\n":     "is JSON",
		"  templatePatch: |\n    a: {{ .x -}}\n\n": "remove that dash",
	} {
		e := open(t, set+text)
		e.Targets[0].Patch = patch
		if _, err := e.Result(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// generated is an Application with one generated pointer.
func generated(begin, pointer string) string {
	return expand("APP\nspec:\n  project: a\n  " + begin + "\n  ignoreDifferences:\n    - kind: Service\n      jsonPointers:\n        - " +
		pointer + "\n  END\n  syncPolicy: # driftrules\n    syncOptions: # driftrules\n      - RESPECT # driftrules\n")
}

func TestOnlyStaleTargetsChange(t *testing.T) {
	restyled := strings.Replace(generated("BEGIN", "/a"), "Service", `"Service"`, 1)
	e := open(t, generated("BEGIN given", "/kept")+"---\n"+restyled+"---\n"+generated("BEGIN", "/old"))
	kept := e.Targets[0]
	if !kept.WasGiven || e.Targets[1].WasGiven || len(kept.OldEntries) != 1 || kept.OldEntries[0].JSONPointers[0] != "/kept" {
		t.Errorf("got %+v", kept)
	}
	for _, target := range e.Targets {
		ignoring("/a")(target)
		target.Given = true
	}
	e.Targets[0].Keep()
	same(t, "written", generated("BEGIN given", "/kept")+"---\n"+restyled+"---\n"+generated("BEGIN given", "/a"), result(t, e))
	same(t, "said", `f.yaml:29: note: removing "/old" on Service`, strings.SplitN(fmt.Sprint(e.Diagnostics[0]), " from", 2)[0])
}

func TestCommentsFollowTheirEntries(t *testing.T) {
	const service = "  - kind: Service\n    jsonPointers:\n    - /a\n"
	for _, test := range []struct{ name, before, after string }{
		{
			"adopted",
			"APP\nspec:\n  ignoreDifferences:\n  # above\n  - kind: Service # beside\n    jsonPointers: [/a]\n  # other\n  - kind: Other\n",
			"APP\nspec:\n  ignoreDifferences:\n  # other\n  - kind: Other\n  BEGIN\n  # above\n  # beside\n" + service + "  END\n",
		},
		{
			"added between the markers",
			"APP\nspec:\n  ignoreDifferences:\n  - kind: Other\n  BEGIN\n  - kind: Old\n  # why\n" + service + "  # loose\n  END\n",
			"APP\nspec:\n  ignoreDifferences:\n  - kind: Other\n  BEGIN\n  # why\n" + service + "  # loose\n  END\n",
		},
		{
			"an adopted key",
			"CM\ndata:\n  # why\n  KEY.Service: |\n    jsonPointers:\n    # inside\n    - /a\n  url: x\n",
			"CM\ndata:\n  url: x\n  BEGIN\n  # why\n  # inside\n  KEY.Service: |\n    jsonPointers:\n      - /a\n  END\n",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, text := range []string{test.before, test.after} {
				e := open(t, text)
				ignoring("/a")(e.Targets[0])
				e.Targets[0].Respect = false
				if err := e.Adopt(); err != nil {
					t.Fatal(err)
				}
				same(t, "written", expand(test.after), result(t, e))
			}
		})
	}
}
