package importer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// BenchmarkImportGrowth reports the cost of ten times the input, for each way in which input grows.
func BenchmarkImportGrowth(b *testing.B) {
	const entry = "{kind: Deployment, name: web-@, jsonPointers: [/metadata/labels/example.com/a, /spec/template/spec/volumes/0]}"
	app := fmt.Sprintf(application, entry)
	// A file is its head, and then its item once for each number.
	for _, c := range []struct{ name, file, head, item string }{
		{"namesakes", "@/app.yaml", app, ""},
		{"documents", "apps.yaml", "", strings.Replace(app, "shop", "shop-@", 1) + "---\n"},
		{"entries", "app.yaml", app, "    - " + entry + "\n"},
		{"pointers", "app.yaml", fmt.Sprintf(application, "kind: Pod\n      jsonPointers:"), "      - /spec/novelty@/example.com\n"},
		{"keys", "cm.yaml", fmt.Sprintf(argoConfigMap, ""), "  resource.customizations.ignoreDifferences.a.io_K@: 'jsonPointers: [/a]'\n"},
		{"releases", "flux.yaml", "", fmt.Sprintf(helmRelease, "{paths: [/spec/replicas]}") + "---\n"},
		{"resources", "main.tf", "", strings.ReplaceAll(fmt.Sprintf(deployment, "spec[0].replicas"), "web", "web@")},
	} {
		b.Run(c.name, func(b *testing.B) {
			testutil.ReportGrowth(b, 100, func(size int) func() {
				dir, files := b.TempDir(), map[string][]string{}
				for i := range size {
					number := strings.NewReplacer("@", fmt.Sprint(i))
					name := filepath.Join(dir, number.Replace(c.file))
					if files[name] == nil {
						files[name] = []string{strings.ReplaceAll(c.head, "@", "0")}
					}
					files[name] = append(files[name], number.Replace(c.item))
				}
				for name, parts := range files {
					if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
						b.Fatal(err)
					}
					if err := os.WriteFile(name, []byte(strings.Join(parts, "")), 0o600); err != nil {
						b.Fatal(err)
					}
				}
				return func() {
					b.Chdir(dir)
					if text, _, err := Import([]string{"."}, nil, defaultLimits(b)); err != nil || bytes.Count(text, []byte(" - ")) < size {
						b.Fatalf("want a path for each of %d: %v", size, err)
					}
				}
			})
		})
	}
}
