package kustomize

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// Bases returns the directories on disk that the kustomization in dir is built from, however indirectly.
// What cannot be read is left for the build to report.
func Bases(dir string, limits settings.Limits) []string {
	found := []string{dir}
	for i := 0; i < len(found); i++ {
		for _, entry := range entries(found[i], limits) {
			base, err := filepath.EvalSymlinks(filepath.Join(found[i], entry))
			if err == nil && !slices.Contains(found, base) && fileIn(base) != "" {
				found = append(found, base)
			}
		}
	}
	return found[1:]
}

func fileIn(dir string) string {
	for _, name := range Files {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

func entries(dir string, limits settings.Limits) []string {
	data, _ := yamlfile.ReadFile(fileIn(dir), limits.FileSize)
	documents, _ := yamlfile.Documents(dir, data, limits)
	var names []string
	for _, document := range documents {
		for _, field := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
			for _, item := range yamlfile.Items(yamlfile.Lookup(document, field)) {
				names = append(names, item.Value)
			}
		}
	}
	return names
}
