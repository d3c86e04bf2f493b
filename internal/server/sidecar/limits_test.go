//go:build unix

package sidecar

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// noise returns text that compresses little.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	t.Parallel()
	s := startSidecar(t,
		"DRIFTRULES_MAX_ARCHIVE_SIZE=200Ki", "DRIFTRULES_MAX_EXPANDED_SIZE=5Mi", "DRIFTRULES_MAX_ARCHIVE_ENTRIES=50",
		"DRIFTRULES_MAX_FILE_SIZE=100Ki", "DRIFTRULES_MAX_NESTING=10", "DRIFTRULES_MAX_ALIAS_NODES=20", "DRIFTRULES_MAX_ALIAS_SIZE=1k",
		"DRIFTRULES_MAX_OUTPUT_SIZE=20k", "DRIFTRULES_MAX_OBJECTS=5", "DRIFTRULES_MAX_RULES=2", "DRIFTRULES_MAX_RULES_SIZE=1k",
	)
	many := files{}
	for i := range 51 {
		many[fmt.Sprint(i)] = ""
	}
	objects := func(n int, value string) (text string) {
		for i := range n {
			text += "---\n" + configMap(fmt.Sprint("n", i), value)
		}
		return text
	}
	want := func(t *testing.T, app files, setting string) {
		t.Helper()
		_, err := s.generate(t.Context(), packFiles(t, app))
		wantError(t, err, "limit of", "("+setting+")")
	}
	want(t, files{"big": noise(2 << 20)}, "DRIFTRULES_MAX_ARCHIVE_SIZE")
	want(t, files{".git/pack": strings.Repeat("0", 6<<20)}, "DRIFTRULES_MAX_EXPANDED_SIZE")
	want(t, many, "DRIFTRULES_MAX_ARCHIVE_ENTRIES")
	want(t, files{"driftrules.yaml": "version: 1\nrules: [{labels: a}, {labels: b}, {labels: c}]"}, "DRIFTRULES_MAX_RULES")
	want(t, files{"driftrules.yaml": "version: 1\n#" + noise(1000)}, "DRIFTRULES_MAX_RULES_SIZE")
	want(t, files{"a.jsonnet": "std.makeArray(6, function(i) {kind: 'A'})"}, "DRIFTRULES_MAX_OBJECTS")
	for setting, manifest := range map[string]string{
		"DRIFTRULES_MAX_FILE_SIZE":   "#" + strings.Repeat("0", 100<<10),
		"DRIFTRULES_MAX_NESTING":     objects(1, strings.Repeat("[", 11)+strings.Repeat("]", 11)),
		"DRIFTRULES_MAX_ALIAS_NODES": objects(1, "[&a [1, 2, 3, 4, 5, 6], *a, *a, *a]"),
		"DRIFTRULES_MAX_ALIAS_SIZE":  objects(1, "[&a "+noise(600)+", *a, *a]"),
		"DRIFTRULES_MAX_OUTPUT_SIZE": objects(3, noise(8000)),
		"DRIFTRULES_MAX_OBJECTS":     objects(6, "x"),
	} {
		t.Run(setting, func(t *testing.T) {
			want(t, files{"it.yaml": manifest}, setting)
			want(t, testutil.Template(manifest), setting)
			want(t, testutil.Kustomization(manifest), setting)
		})
	}

	got, err := s.generate(t.Context(), packFiles(t, files{"it.yaml": objects(5, "x"), "unread.bin": strings.Repeat("0", 1<<20)}))
	if err != nil || len(got) != 5 {
		t.Errorf("an app at the limits: got %d objects, %v", len(got), err)
	}
}
