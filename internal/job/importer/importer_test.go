package importer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/pkg/rules"
)

func defaultLimits(t testing.TB) settings.Limits {
	t.Helper()
	s, err := settings.Parse(func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return s.Limits
}

func importText(t testing.TB, name, text string) ([]byte, rules.Diagnostics, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Import([]string{path}, nil, defaultLimits(t))
}

// A translation is one rule in another dialect, the list that it must become, and the ids of its notes.
type translation struct{ from, want, notes string }

// checkTranslations puts each rule in a file, in the template's %s, and compares what comes out under a key.
func checkTranslations(t *testing.T, name, template, key string, translations []translation) {
	t.Helper()
	for _, tt := range translations {
		text, notes, err := importText(t, name, fmt.Sprintf(template, tt.from))
		if (err != nil) != (tt.want == "") {
			t.Errorf("%s: error %v, with\n%s%s", tt.from, err, text, notes)
			continue
		}
		var ids []string
		for _, note := range notes {
			if ids = append(ids, note.Check); note.Position.Line == 0 {
				t.Errorf("%s: no position for %s", tt.from, note)
			}
		}
		if got := strings.Join(ids, " "); got != tt.notes {
			t.Errorf("%s: notes are %q, want %q:\n%s", tt.from, got, tt.notes, notes)
		}
		if got, want := asJSON(t, text, key), asJSON(t, fmt.Appendf(nil, "%s: [%s]", key, tt.want), key); err == nil && got != want {
			t.Errorf("%s:\n got %s\nwant %s", tt.from, got, want)
		}
	}
}

func asJSON(t *testing.T, text []byte, key string) string {
	t.Helper()
	var content map[string]any
	if err := yaml.Unmarshal(text, &content); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	encoded, err := json.Marshal(content[key])
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// samples hold one live rule in each dialect.
var samples = map[string]string{
	"app.yaml": fmt.Sprintf(application, "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}"),
	"cm.yaml": fmt.Sprintf(argoConfigMap,
		"resource.customizations.ignoreDifferences.apps_Deployment: |\n    jsonPointers: [/spec/replicas]"),
	"release.yaml": fmt.Sprintf(helmRelease, "{paths: [/spec/replicas]}"),
	"main.tf":      fmt.Sprintf(deployment, "spec[0].replicas"),
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	savings := map[string]func(string) string{
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"byte-order mark":  func(text string) string { return "\uFEFF" + text },
		"no final newline": strings.TrimSpace,
		"UTF-16": func(text string) string {
			var out []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
				out = append(out, byte(unit), byte(unit>>8))
			}
			return string(out)
		},
	}
	t.Chdir(t.TempDir())
	for name, sample := range samples {
		result := func(text string) string {
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			imported, _, err := Import([]string{name}, nil, defaultLimits(t))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return string(imported)
		}
		for saving, save := range savings {
			if got, want := result(save(sample)), result(sample); got != want {
				t.Errorf("%s with %s:\n%s\nwant\n%s", name, saving, got, want)
			}
		}
	}
}

// FuzzImport holds that any input is imported, or refused for a fault of its own.
func FuzzImport(f *testing.F) {
	for name, sample := range samples {
		f.Add(sample, name == "main.tf")
	}
	f.Add(fmt.Sprintf(application,
		`{kind: "{A,B}", name: "a*", jsonPointers: [/a/-1, "/b/*"], jqPathExpressions: ['.a[] | select(.b == "c")']}`), false)
	f.Fuzz(func(t *testing.T, text string, isTerraform bool) {
		name := "input.yaml"
		if isTerraform {
			name = "input.tf"
		}
		if _, _, err := importText(t, name, text); err != nil && strings.Contains(err.Error(), "would not compile") {
			t.Fatal(err)
		}
	})
}
