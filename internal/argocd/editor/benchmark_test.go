package editor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/testutil"
)

// BenchmarkAdoptGrowth takes over every entry of one file, which grows by Applications or by the entries of one.
func BenchmarkAdoptGrowth(b *testing.B) {
	b.Run("applications", func(b *testing.B) {
		testutil.ReportGrowth(b, 100, func(size int) func() { return adopting(b, size, 3) })
	})
	b.Run("entries", func(b *testing.B) {
		testutil.ReportGrowth(b, 300, func(size int) func() { return adopting(b, 1, size) })
	})
}

func adopting(b *testing.B, apps, entriesEach int) func() {
	var app strings.Builder
	entries := make([]stored.Entry, entriesEach)
	for i := range entries {
		entries[i] = stored.Entry{Kind: "Service", Name: fmt.Sprint("s", i), JSONPointers: []string{"/a"}}
		fmt.Fprintf(&app, "  # about %d\n  - kind: Service\n    name: s%[1]d\n    jsonPointers: [/a]\n", i)
	}
	text := strings.Repeat("APP\nspec:\n  ignoreDifferences:\n"+app.String()+"---\n", apps)
	return func() {
		e := open(b, text)
		for _, target := range e.Targets {
			target.Entries = entries
		}
		if err := e.Adopt(); err != nil || strings.Contains(result(b, e), "[/a]") {
			b.Fatalf("not all was adopted: %v", err)
		}
	}
}
