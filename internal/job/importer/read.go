package importer

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A reader hands each file to its dialect's importer.
type reader struct {
	limits  settings.Limits
	modules map[string][]terraformFile // by directory

	sources []Source
	notes   Notes // on whole files
}

func (r *reader) read(paths []string, stdin io.Reader) error {
	if slices.Contains(paths, "-") {
		path := gitops.Path{Name: "standard input", Named: true}
		data, err := yamlfile.Read(path.Name, stdin, r.limits.FileSize)
		if err := r.add(path, data, err); err != nil {
			return err
		}
	}
	files, err := gitops.WalkWith(terraformExtensions, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })...)
	if err != nil {
		return err
	}
	for _, path := range files {
		data, err := yamlfile.ReadFile(path.Name, r.limits.FileSize)
		if err := r.add(path, data, err); err != nil {
			return err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(r.modules)) {
		sources, err := importTerraform(r.modules[dir], r.limits)
		if err != nil {
			return err
		}
		r.sources = append(r.sources, sources...)
	}
	return nil
}

// Signs tell the files that matter from the many, well formed or not, that a repository merely holds.
var (
	yamlSigns      = regexp.MustCompile(`ignoreDifferences|resource\.customizations|driftDetection|driftIgnoreRules|kustomize\.toolkit\.fluxcd\.io/v`)
	terraformSigns = regexp.MustCompile(`kubernetes|locals`)
)

// add takes what reading a file gave.
func (r *reader) add(path gitops.Path, data []byte, err error) error {
	if err != nil && !errors.Is(err, settings.ErrLimit) {
		return err
	}
	text, _ := yamlfile.Text(data) // what cannot be decoded shows no sign
	if isTerraformFile(path.Name) {
		if !path.Named && !terraformSigns.Match(text) {
			return nil
		}
		dir := filepath.Dir(path.Name)
		r.modules[dir] = append(r.modules[dir], terraformFile{Name: path.Name, Data: data})
		return err
	}
	var file *gitops.File
	if err == nil {
		file, err = gitops.Parse(path.Name, data, r.limits)
	}
	if err != nil {
		if path.Named || yamlSigns.Match(text) {
			return err
		}
		return nil
	}
	if file.Template && yamlSigns.Match(text) {
		r.notes.Add(rules.Position{File: path.Name, Line: 1}, Dropped,
			"this is a Helm template, so what its actions add is left out, and what they switch off comes along; to be exact, import the output of helm template")
	}
	r.sources = append(r.sources, slices.Concat(importArgoCD(file, r.limits), importFlux(file))...)
	return nil
}
