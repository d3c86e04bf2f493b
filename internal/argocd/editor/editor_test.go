package editor_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

const (
	application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	configMap   = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n"
	serviceKey  = "resource.customizations.ignoreDifferences.Service"
)

// expand spells out the abbreviations of testdata/layouts.txtar.
var expand = strings.NewReplacer("APP\n", application, "CM\n", configMap, "KEY.", "resource.customizations.ignoreDifferences.",
	"RESPECT", "RespectIgnoreDifferences=true", "BEGIN", "# driftrules:begin", "END", "# driftrules:end").Replace

// ignoring gives every target one pointer on Services, and Respect. Without a pointer it gives nothing.
func ignoring(pointer string) func(*editor.Target) {
	return func(p *editor.Target) {
		switch {
		case pointer == "":
		case p.Kind == gitops.Application:
			p.Entries, p.Respect = []stored.Entry{{Kind: "Service", JSONPointers: []string{pointer}}}, true
		default:
			value, _ := yamlfile.MarshalTagged(map[string][]string{"jsonPointers": {pointer}})
			p.Keys = map[string]string{serviceKey: string(value)}
		}
	}
}

func write(text, pointer string) (string, error) {
	file, err := gitops.Parse("f.yaml", []byte(text), settings.DefaultLimits())
	if err != nil {
		return "", err
	}
	e, err := editor.Open(file, gitops.At{})
	if err != nil {
		return "", err
	}
	for _, target := range e.Targets {
		ignoring(pointer)(target)
	}
	if file, err = e.Result(); err != nil {
		return "", err
	}
	return string(file.Data), nil
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustWrite(t failer, text, pointer string) string {
	t.Helper()
	result, err := write(text, pointer)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return result
}

func same(t failer, what, want, got string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// A layout is a file of testdata/layouts.txtar, in which a line that starts with + is written, one that starts with
// ~ gives way, and any other stays.
type layout struct{ name, before, after string }

func layouts(t testing.TB) []layout {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "layouts.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	var all []layout
	for _, file := range archive.Files {
		all = append(all, readLayout(file.Name, string(file.Data)))
	}
	return all
}

func readLayout(name, text string) layout {
	l := layout{name: name}
	for line := range strings.Lines(expand(text)) {
		switch line[0] {
		case '+':
			l.after += line[1:]
		case '~':
			l.before += line[1:]
		default:
			l.before, l.after = l.before+line, l.after+line
		}
	}
	return l
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
	return encoded
}

var savings = map[string]func(string) string{
	"LF":     func(text string) string { return text },
	"CRLF":   crlf,
	"BOM":    func(text string) string { return "\ufeff" + text },
	"UTF-16": utf16,
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts(t) {
		for name, save := range savings {
			t.Run(l.name+"/"+name, func(t *testing.T) {
				same(t, "written", save(l.after), mustWrite(t, save(l.before), "/a"))
				same(t, "written again", save(l.after), mustWrite(t, save(l.after), "/a"))
				same(t, "changed back", save(l.after), mustWrite(t, mustWrite(t, save(l.after), "/b"), "/a"))
				same(t, "undone", save(l.before), mustWrite(t, save(l.after), ""))

				open := save(strings.TrimSuffix(l.before, "\n"))
				same(t, "undone without a final line end", open, mustWrite(t, mustWrite(t, open, "/a"), ""))
			})
		}
	}
}

func TestPeopleEditGeneratedLines(t *testing.T) {
	for _, test := range []struct{ name, before, pointer, after string }{
		{
			"an entry under the generated key",
			"APP\nspec:\n  BEGIN\n  ignoreDifferences:\n  - kind: Old\n  END\n  - kind: HandWritten\n", "",
			"APP\nspec:\n  ignoreDifferences:\n  - kind: HandWritten\n",
		},
		{
			"a key under the generated data",
			"CM\nBEGIN\ndata:\n  KEY.Old: |\n    jsonPointers: [/x]\nEND\n  url: x\n", "",
			"CM\ndata:\n  url: x\n",
		},
		{
			"a key under the generated syncPolicy",
			"APP\nspec:\n  syncPolicy: # driftrules\n    syncOptions: # driftrules\n    - RESPECT # driftrules\n    automated: {}\n", "",
			"APP\nspec:\n  syncPolicy:\n    automated: {}\n",
		},
		{
			"an option in a list that was in flow style",
			"APP\nspec:\n  syncPolicy:\n    syncOptions: # driftrules:was [A=1] # why\n    - A=1\n" +
				"    - RESPECT # driftrules\n    - B=1\n", "",
			"APP\nspec:\n  syncPolicy:\n    syncOptions: # why\n    - A=1\n    - B=1\n",
		},
		{
			"the comments removed",
			"APP\nspec:\n  ignoreDifferences:\n  - kind: Old\n  syncPolicy:\n    syncOptions:\n    - RESPECT\n", "",
			"APP\nspec:\n  ignoreDifferences:\n  - kind: Old\n  syncPolicy:\n    syncOptions:\n    - RESPECT\n",
		},
		{
			"restyled by a formatter",
			"APP\nspec:\n  BEGIN (generated)\n  ignoreDifferences: [{kind: \"Service\", jsonPointers: [/a]}]\n" +
				"  #driftrules:end\n  syncPolicy:\n    syncOptions:\n    - 'RESPECT'   # driftrules\n", "/a",
			"APP\nspec:\n  BEGIN (generated)\n  ignoreDifferences: [{kind: \"Service\", jsonPointers: [/a]}]\n" +
				"  #driftrules:end\n  syncPolicy:\n    syncOptions:\n    - 'RESPECT'   # driftrules\n",
		},
		{
			"a key after the block",
			"CM\ndata:\n  BEGIN\n  KEY.Old: |\n    jsonPointers: [/x]\n  END\n\n  # the address\n  url: x\n", "/a",
			"CM\ndata:\n  BEGIN\n  KEY.Service: |\n    jsonPointers:\n      - /a\n  END\n\n  # the address\n  url: x\n",
		},
		{
			"an entry after the block, which must run first",
			"APP\nspec:\n  syncPolicy:\n    syncOptions:\n    - RESPECT # driftrules\n  ignoreDifferences:\n  BEGIN\n" +
				"  - kind: Old\n  END\n  - kind: HandWritten\n", "/a",
			"APP\nspec:\n  syncPolicy:\n    syncOptions:\n    - RESPECT # driftrules\n  ignoreDifferences:\n" +
				"  - kind: HandWritten\n  BEGIN\n  - kind: Service\n    jsonPointers:\n    - /a\n  END\n",
		},
		{
			"a flow list over several lines",
			"APP\nspec:\n  ignoreDifferences: [ # why\n    {kind: A}, # first\n  ]\n  syncPolicy:\n    syncOptions:\n    - A=1\n", "/a",
			"APP\nspec:\n  ignoreDifferences:\n  # why\n  # first\n  - {kind: A}\n  BEGIN\n  - kind: Service\n" +
				"    jsonPointers:\n    - /a\n  END\n  syncPolicy:\n    syncOptions:\n    - A=1\n" +
				"    - RESPECT # driftrules\n",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			same(t, "written", expand(test.after), mustWrite(t, expand(test.before), test.pointer))
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{`{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": {}}`, "f.yaml:1: it is written as JSON"},
		{"APP\nspec:\n  ignoreDifferences: {kind: A}\n", "f.yaml:1: spec.ignoreDifferences is not a list"},
		{"APP\nspec:\n  project: a\nsops:\n  mac: ENC[x]\n", "SOPS could not decrypt"},
		{"APP\nspec:\n<<<<<<< HEAD\n  project: a\n=======\n  project: b\n>>>>>>> topic\n", "f.yaml:4: the file has an unresolved merge"},
		{"APP\nspec:\n  x: {{ .x }}\n<<<<<<< HEAD\n=======\n  project: b\n>>>>>>> topic\n", "f.yaml:5: the file has an unresolved merge"},
		{"APP\nspec:\n  syncPolicy:\n    syncOptions:\n    - RESPECT # driftrules\n  syncPolicy: {}\n", "the key syncPolicy is repeated"},
		{"CM\ndata:\n  BEGIN\n  KEY.Old: x\n  END\ndata: {}\n", "f.yaml:8: the key data is repeated"},
		{"APP\nspec:\n  syncPolicy: auto\n", "spec.syncPolicy is not a mapping"},
		{"APP\nx: &x []\nspec:\n  ignoreDifferences: *x\n", "spec.ignoreDifferences comes from an anchor"},
		{"APP\nx: &x {syncPolicy: {}}\nspec:\n  <<: *x\n", "spec.syncPolicy comes from an anchor"},
		{"APP\nspec:\n  ignoreDifferences: &x\n  - kind: A\nx: *x\n", "has the anchor &x"},
		{"APP\nspec:\n  BEGIN\n  project: a\n", `f.yaml:4: "# driftrules:begin" lacks`},
		{"APP\nspec:\n  project: a\n  END\n", `f.yaml:5: "# driftrules:end" lacks`},
		{"APP\nBEGIN\n---\nEND\n", `f.yaml:3: "# driftrules:begin" lacks`},
		{"APP\nspec:\n  BEGIN\n  project: a\n  END\n", "f.yaml:4: the markers must enclose"},
		{"APP\nspec:\n  BEGIN\n  ignoreDifferences:\n  - kind: A\n  project: a\n  END\n", "f.yaml:4: the markers must enclose"},
		{"APP\nspec:\n  ignoreDifferences:\n  BEGIN\n  - kind: A\n  END\n    name: by-hand\n", "f.yaml:5: the markers must enclose"},
		{"APP\nspec:\n  ignoreDifferences:\n  - kind: A\n    jsonPointers:\n    BEGIN\n    - /x\n    END\n",
			"f.yaml:7: the markers must enclose"},
		{"CM\ndata:\n  BEGIN\n  url: x\n  END\n", "f.yaml:5: the markers must enclose"},
		{"CM\ndata:\n  KEY.Service: |\n    BEGIN\n    jsonPointers: []\n", `f.yaml:6: "# driftrules:begin" lacks`},
		{"CM\ndata:\n  KEY.Service: \"jsonPointers: [/x]\"\n", "only if its value is a literal block"},
		{"APP\nspec:\n  project: {{ .p }}\n  BEGIN\n  END\n", "f.yaml:5: in a Helm template the markers must stand under"},
		{"APP\nspec:\n  ignoreDifferences:\n  BEGIN\n  {{- toYaml .x }}\n  END\n", "with nothing else between them"},
		{"APP\nspec:\n  project: {{ .p }}\n  ignoreDifferences:\n  BEGIN\n  END\n", "which cannot be added to a Helm template"},
		{"APP\nspec:\n  project: {{ .p }}\n  ignoreDifferences:\n  BEGIN\n  END\n  BEGIN\n  END\n", "second pair of markers"},
		{"CM\ndata:\n  url: {{ .u }}\n  KEY.Service: |\n    jsonPointers: [/x]\n  BEGIN\n  END\n", "has its own key"},
	} {
		if _, err := write(expand(test.text), "/a"); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.want)
		}
	}
}
