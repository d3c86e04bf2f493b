package repo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/load/render/kustomize"
)

// IsOver reports whether Kustomize or Helm lays one file over another, so that each of its keys replaces the other's.
func (r *Repository) IsOver(upper, lower *File) bool {
	if upper != lower && lower.realPath == filepath.Join(filepath.Dir(upper.realPath), "values.yaml") {
		return true
	}
	for _, dir := range upper.patchIn {
		for _, base := range append(kustomize.Bases(dir, r.Limits), dir) {
			k := kustomize.ReadReferences(base, r.Limits)
			var files []string
			for _, name := range slices.Concat(k.Resources, k.Patches) {
				files = append(files, RealPath(filepath.Join(base, name)))
			}
			// A kustomization applies its patches in order.
			if i, own := slices.Index(files, lower.realPath), slices.Index(files, upper.realPath); i >= 0 && (own < 0 || i < own) {
				return true
			}
		}
	}
	return false
}

// KustomizationsWith returns the files of those whose own text matches, as an inline patch or a generator's literal may.
func (r *Repository) KustomizationsWith(text *regexp.Regexp) (files []string) {
	for _, path := range r.kustomizations {
		if data, _ := os.ReadFile(path); text.Match(data) { // a build reports one that cannot be read
			files = append(files, path)
		}
	}
	return files
}
