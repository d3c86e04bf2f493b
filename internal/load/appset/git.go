package appset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []gitPattern      `json:"directories"`
	Files           []gitPattern      `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

type gitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

type gitSource struct{ url, revision string }

func (e *expansion) git(ctx context.Context, config any) ([]params, error) {
	generator, err := decode[gitGenerator](config)
	if err != nil {
		return nil, err
	}
	if len(generator.Directories) == 0 && len(generator.Files) == 0 {
		return nil, errors.New("want directories or files")
	}
	repository, err := e.listing(ctx, gitSource{generator.RepoURL, generator.Revision})
	if err != nil {
		return nil, err
	}
	patterns, find := generator.Directories, repository.directories
	if len(patterns) == 0 {
		patterns, find = generator.Files, repository.files
		for i := range patterns {
			patterns[i].Exclude = patterns[i].Exclude && e.ArgoCD.Has(argoversion.ExcludesGeneratorFiles)
		}
	}
	names, err := matching(patterns, find)
	if err != nil {
		return nil, err
	}
	var generated []params
	for _, name := range names {
		dir, file, found := name, "", []params{{}}
		if len(generator.Directories) == 0 {
			dir, file = path.Dir(name), path.Base(name)
			if found, err = e.readParams(repository, name); err != nil {
				return nil, err
			}
		}
		for _, p := range found {
			if !e.spec.GoTemplate || p == nil {
				p = flatten(p)
			}
			e.addPath(p, generator.PathParamPrefix, dir, file)
			if err := e.addValues(p, generator.Values); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			generated = append(generated, p)
		}
	}
	return generated, nil
}

func (e *expansion) listing(ctx context.Context, source gitSource) (*Listing, error) {
	if e.listings[source] == nil {
		if e.Repository == nil {
			return nil, missingInput{errors.New("no repository can be read")}
		}
		files, err := e.Repository(ctx, source.url, source.revision)
		if err != nil {
			return nil, missingInput{err}
		}
		e.listings[source] = NewListing(files)
	}
	return e.listings[source], nil
}

// matching returns what some pattern includes and none excludes, in any order of the patterns.
func matching(patterns []gitPattern, find func(pattern string) ([]string, error)) ([]string, error) {
	included := map[string]bool{}
	for _, exclude := range []bool{false, true} {
		for _, pattern := range patterns {
			if pattern.Exclude != exclude {
				continue
			}
			names, err := find(pattern.Path)
			if err != nil {
				return nil, fmt.Errorf("path %q: %w", pattern.Path, err)
			}
			for _, name := range names {
				included[name] = !exclude
			}
		}
	}
	maps.DeleteFunc(included, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(included)), nil
}

// readParams reads a file that holds one mapping, or a list of them.
func (e *expansion) readParams(repository *Listing, name string) ([]params, error) {
	file, err := repository.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := yamlfile.Read(name, file, e.Limits.FileSize)
	if err != nil {
		return nil, err
	}
	content, err := parseYAML[any](name, text, e.Limits)
	if err != nil {
		return nil, err
	}
	items, isList := content.([]any)
	if !isList {
		items = []any{content}
	}
	found := make([]params, len(items))
	for i, item := range items {
		var isMap bool
		if found[i], isMap = item.(map[string]any); !isMap && item != nil {
			return nil, fmt.Errorf("%s: want a mapping, or a list of mappings", name)
		}
	}
	return found, e.templates.retain(found)
}

func (e *expansion) addPath(p params, prefix, dir, file string) {
	fields := params{"basename": path.Base(dir), "basenameNormalized": utils.SanitizeName(path.Base(dir))}
	if file != "" {
		fields["filename"], fields["filenameNormalized"] = file, utils.SanitizeName(file)
	}
	segments := strings.Split(dir, "/")
	if e.spec.GoTemplate {
		fields["path"], fields["segments"] = dir, segments
		if prefix == "" {
			p["path"] = fields
		} else {
			p[prefix] = params{"path": fields}
		}
		return
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	p[name] = dir
	for key, value := range fields {
		p[name+"."+key] = value
	}
	for i, segment := range segments {
		p[name+"["+strconv.Itoa(i)+"]"] = segment
	}
}
