package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
)

// Identity returns a key that two renders share only if they are the same job, given the same files on disk and no rules.
// It leaves out the part of the build environment that the render cannot see. So a kustomization that is deployed to many
// clusters or namespaces has one key.
func Identity(l Location, r Request) (string, error) {
	options, err := json.Marshal([]any{r.Source, r.Parameters})
	if err != nil {
		return "", err
	}
	entries, listErr := os.ReadDir(filepath.Join(cmp.Or(l.Download, l.Root), l.Path))
	has := func(test func(name string) bool) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return test(entry.Name()) })
	}
	o, optionsErr := r.options()
	seesAll := listErr != nil || optionsErr != nil || bytes.ContainsRune(options, '$') ||
		has(func(name string) bool { return strings.HasPrefix(strings.ToLower(name), overridePrefix) })
	if !seesAll {
		isChart := o.tool == Helm || o.tool == "" && has(func(name string) bool { return strings.EqualFold(name, helm.ChartFile) }) &&
			!has(func(name string) bool { return slices.Contains(kustomize.Files, name) })
		r.Env = maps.Clone(r.Env)
		maps.DeleteFunc(r.Env, func(name, _ string) bool {
			isSeen := isChart && (name == "ARGOCD_APP_NAMESPACE" || name == "ARGOCD_APP_NAME" && o.helm.ReleaseName == "")
			return !isSeen && strings.HasPrefix(name, "ARGOCD_APP_")
		})
	}
	key, err := json.Marshal([]any{l.Root, l.Download, l.Path, r})
	return string(key), err
}
