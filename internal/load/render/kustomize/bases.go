package kustomize

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// Bases returns the directories on disk that the kustomization in dir is built from, however indirectly.
// What cannot be read is left for the build to report.
func Bases(dir string, limits settings.Limits) []string {
	found := []string{dir}
	for i := 0; i < len(found); i++ {
		for _, entry := range ReadReferences(found[i], limits).Resources {
			base, err := filepath.EvalSymlinks(filepath.Join(found[i], entry))
			if err == nil && !slices.Contains(found, base) && FileIn(base) != "" {
				found = append(found, base)
			}
		}
	}
	return found[1:]
}

// FileIn returns the kustomization file in a directory, or "".
func FileIn(dir string) string {
	for _, name := range Files {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

// References are the files and directories that a kustomization names.
type References struct {
	Resources, Patches []string
	// Targeted are the patches whose objects the kustomization selects.
	Targeted []string
	// IsComponent says that it is only ever built as part of another.
	IsComponent bool
}

// ReadReferences reads the kustomization in dir. What cannot be read is left for the build to report.
func ReadReferences(dir string, limits settings.Limits) References {
	data, _ := yamlfile.ReadFile(FileIn(dir), limits.FileSize)
	documents, _ := yamlfile.Documents(dir, data, limits)
	var r References
	for _, document := range documents {
		r.IsComponent = yamlfile.Value(yamlfile.Lookup(document, "kind")) == types.ComponentKind
		r.Resources = namesUnder(document, "resources", "bases", "components", "generators", "transformers", "validators")
		r.Patches = namesUnder(document, "patches", "patchesStrategicMerge")
		for _, patch := range yamlfile.Items(yamlfile.Lookup(document, "patches")) {
			if path := yamlfile.Lookup(patch, "path"); path != nil && yamlfile.Lookup(patch, "target") != nil {
				r.Targeted = append(r.Targeted, path.Value)
			}
		}
	}
	return r
}

// namesUnder returns the items of some lists, each a name or a mapping with a path.
func namesUnder(document *yaml.Node, keys ...string) []string {
	var names []string
	for _, key := range keys {
		for _, item := range yamlfile.Items(yamlfile.Lookup(document, key)) {
			if name := cmp.Or(yamlfile.Lookup(item, "path"), item).Value; name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
