package importer

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A reader hands each file to its dialect's importer.
type reader struct {
	limits  settings.Limits
	modules map[string][]terraformFile // by directory

	sources []source
	notes   noteList // on whole files
}

func (r *reader) read(paths []string, stdin io.Reader) error {
	files, err := gitops.WalkWith(terraformExtensions, paths...)
	if err != nil {
		return err
	}
	for _, path := range files {
		if isTerraformFile(path.Name) {
			err = r.readTerraform(path)
		} else {
			err = r.readYAML(gitops.Loader{Limits: r.limits, Signs: yamlSigns, Stdin: stdin}.Load(path))
		}
		if err != nil {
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

// These tell the files that matter from the many, well formed or not, that a repository merely holds.
var (
	yamlSigns = regexp.MustCompile(`ignoreDifferences|resource\.customizations|driftDetection|driftIgnoreRules|` +
		`kustomize\.toolkit\.fluxcd\.io/v`)
	terraformSigns = regexp.MustCompile(`kubernetes|locals`)
)

func (r *reader) readTerraform(path gitops.Path) error {
	data, err := yamlfile.ReadFile(path.Name, r.limits.FileSize)
	text, _ := yamlfile.Text(data) // what cannot be decoded shows no sign
	if !path.Named && !terraformSigns.Match(text) && (err == nil || errors.Is(err, settings.ErrLimit)) {
		return nil
	}
	dir := filepath.Dir(path.Name)
	r.modules[dir] = append(r.modules[dir], terraformFile{path.Name, data})
	return err
}

func (r *reader) readYAML(file *gitops.File, err error) error {
	if file == nil {
		return err
	}
	if file.Template && yamlSigns.MatchString(file.Text) {
		r.notes.add(rules.Position{File: file.Path, Line: 1}, check.Dropped,
			"this is a Helm template, so what its actions add is left out, "+
				"and what they switch off comes along; to be exact, import the output of helm template")
	}
	for _, owner := range declared.Read(file, gitops.At{}, r.limits) {
		r.sources = append(r.sources, importArgoCD(owner))
	}
	r.sources = append(r.sources, importFlux(file)...)
	return nil
}
