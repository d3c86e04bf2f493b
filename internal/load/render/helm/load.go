package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// parsedFiles are those that Helm reads as YAML while it loads a chart.
var parsedFiles = []string{ChartFile, chartutil.ValuesfileName, "Chart.lock", "requirements.yaml", "requirements.lock"}

// load reads the app's chart, with every dependency in place.
func load(in source.Input, origins origins) (*chart.Chart, *cachedChart, error) {
	loader.MaxDecompressedFileSize = in.Settings.Limits.FileSize.Max
	return chartLoader{in, origins}.loadDir(in.Dir, nil)
}

// A chartLoader loads charts from one repository.
type chartLoader struct {
	in      source.Input
	origins origins
}

// loadDir loads the chart in dir. dependents are the directories of the charts that led to it.
func (l chartLoader) loadDir(dir string, dependents []string) (*chart.Chart, *cachedChart, error) {
	if slices.Contains(dependents, dir) {
		return nil, nil, fmt.Errorf("the chart in %s depends on itself", dir)
	}
	files, err := readDir(l.in, dir)
	if err != nil {
		return nil, nil, err
	}
	loaded, cached, err := l.load(dir, files)
	if err != nil {
		return nil, nil, err
	}
	l.origins.trace(l.in.Repo, dir, files)
	vendored, err := l.vendor(loaded, dir, append(dependents, dir))
	if err != nil || len(vendored) == 0 {
		return loaded, cached, err
	}
	return l.load(dir, append(files, vendored...))
}

func (l chartLoader) load(dir string, files []loader.BufferedFile) (*chart.Chart, *cachedChart, error) {
	if l.in.Reuse {
		return loadCached(dir, files)
	}
	loaded, err := loadFiles(dir, files)
	return loaded, nil, err
}

func loadFiles(dir string, files []loader.BufferedFile) (*chart.Chart, error) {
	copies := make([]*loader.BufferedFile, len(files)) // Helm renames what it is given
	for i, file := range files {
		copies[i] = &file
	}
	loaded, err := loader.LoadFiles(copies)
	if err != nil {
		return nil, fmt.Errorf("the chart in %s: %w", dir, err)
	}
	sortSubcharts(loaded)
	return loaded, nil
}

// sortSubcharts makes the order of their CRDs stable. Helm loads them in a random one.
func sortSubcharts(c *chart.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	for _, subchart := range c.Dependencies() {
		sortSubcharts(subchart)
	}
}

// chartReader collects a chart's files as Helm's own directory loader does, but inside the repository.
type chartReader struct {
	in     source.Input
	dir    string
	ignore *ignore.Rules
	files  []loader.BufferedFile
}

func readDir(in source.Input, dir string) ([]loader.BufferedFile, error) {
	ignoreFile := path.Join(dir, ignore.HelmIgnore)
	patterns, err := in.Repo.ReadFile(ignoreFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignoreFile, err)
	}
	rules.AddDefaults()
	r := chartReader{in: in, dir: dir, ignore: rules}
	err = r.walk(".", []string{dir})
	return r.files, err
}

// walk reads dir, which is relative to the chart. parents holds the real names of dir and the directories above it.
func (r *chartReader) walk(dir string, parents []string) error {
	names, err := r.in.Repo.List(path.Join(r.dir, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		name = path.Join(dir, name)
		resolved, info, err := r.in.Repo.Resolve(path.Join(r.dir, name))
		switch {
		case err != nil:
		case r.ignore.Ignore(name, info):
		case !info.IsDir():
			err = r.add(name)
		case slices.Contains(parents, resolved):
			err = fmt.Errorf("%s: a link leads back to a folder that holds it", path.Join(r.dir, name))
		default:
			err = r.walk(name, append(parents, resolved))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *chartReader) add(name string) error {
	data, err := r.in.Repo.Peek(path.Join(r.dir, name))
	if err == nil && slices.Contains(parsedFiles, path.Base(name)) {
		err = r.in.CheckAliases(path.Join(r.dir, name), data)
	}
	r.files = append(r.files, loader.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
	return err
}
