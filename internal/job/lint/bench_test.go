package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/internal/testutil"
)

// repeat numbers each copy of a text, at every @.
func repeat(n int, text string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(text, "@", fmt.Sprint(i)))
	}
	return out.String()
}

// BenchmarkLintGrowth reports the cost of ten times the input, for each way in which input grows.
func BenchmarkLintGrowth(b *testing.B) {
	const entry = `  - kind: Deployment
    name: web-@
    jsonPointers: [/metadata/labels/example.com/a, /spec/template/spec/volumes/0]
    jqPathExpressions: ['.spec.template.spec.containers[].env[].value']
  - {kind: Secret, name: tls-@, jsonPointers: [/data/token]}
`
	withEntries := func(n int) string { return applicationHead + respect + "  ignoreDifferences:\n" + repeat(n, entry) }
	for _, c := range []struct {
		name  string
		files func(size int) []string
	}{
		{"files", func(n int) []string { return slices.Repeat([]string{withEntries(1)}, n) }},
		{"documents", func(n int) []string { return []string{repeat(n, withEntries(1)+"---\n")} }},
		{"entries", func(n int) []string { return []string{withEntries(n)} }},
		{"patches", func(n int) []string {
			const patch = "- target: {kind: Application, name: shop-@}\n" +
				"  patch: '[{op: add, path: /spec/ignoreDifferences/-, value: {kind: Job}}]'\n"
			return []string{repeat(n, strings.Replace(withEntries(1), "shop", "shop-@", 1)+"---\n") + "patches:\n" + repeat(n, patch)}
		}},
		{"keys", func(n int) []string { return []string{configMap(repeat(n, split+"example.com.Kind@"+hasReplicas))} }},
		{"rules", func(n int) []string {
			return []string{"version: 1\nonSync: keep\nrules:\n" +
				repeat(n, "- {target: {kind: Deployment, name: web-@}, paths: ['spec.template.spec.containers[*].image']}\n")}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			testutil.ReportGrowth(b, 100, func(size int) func() {
				dir, o := b.TempDir(), options(b)
				var paths []string
				for i, text := range c.files(size) {
					paths = append(paths, filepath.Join(dir, fmt.Sprint(i, ".yaml")))
					if err := os.WriteFile(paths[i], []byte(text), 0o644); err != nil {
						b.Fatal(err)
					}
				}
				return func() {
					if result, err := lint.Run(paths, o); err != nil || len(result.Findings) < size {
						b.Fatalf("want a finding for each of %d: %v", size, err)
					}
				}
			})
		})
	}
}
