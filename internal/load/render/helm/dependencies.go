package helm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// vendor returns the files that `helm dependency build` would add to the chart in dir.
func (l chartLoader) vendor(c *chart.Chart, dir string, dependents []string) ([]loader.BufferedFile, error) {
	var files []loader.BufferedFile
	var forProgram []*chart.Dependency
	seen := map[string]bool{}
	for i, dependency := range c.Metadata.Dependencies {
		identity := dependency.Name + " " + dependency.Version + " " + dependency.Repository
		if seen[identity] || slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dependency.Name }) {
			continue
		}
		seen[identity] = true
		var subchart []loader.BufferedFile
		var err error
		switch {
		case strings.HasPrefix(dependency.Repository, "file://"):
			subchart, err = l.loadLocal(dependency, dir, dependents)
		case dependency.Repository == "":
			return nil, fmt.Errorf("the chart dependency %s has no repository, and is missing from %s",
				dependency.Name, path.Join(dir, chartutil.ChartsDir))
		case l.in.UsesPrograms():
			forProgram = append(forProgram, locked(c, i))
		default:
			subchart, err = l.loadDownloaded(locked(c, i))
		}
		if err != nil {
			return nil, fmt.Errorf("the chart dependency %s: %w", dependency.Name, err)
		}
		for _, file := range subchart {
			file.Name = fmt.Sprintf("%s/vendored-%d/%s", chartutil.ChartsDir, i, file.Name)
			files = append(files, file)
		}
	}
	if len(forProgram) == 0 {
		return files, nil
	}
	downloaded, err := download(l.in, forProgram)
	return append(files, downloaded...), err
}

// loadDownloaded returns no files for a chart that has yet to be fetched.
func (l chartLoader) loadDownloaded(dependency *chart.Dependency) ([]loader.BufferedFile, error) {
	need := source.Need{Kind: source.Chart, URL: dependency.Repository, Name: dependency.Name, Version: dependency.Version}
	downloaded, ok := l.in.Downloads.Path(need)
	if !ok {
		return nil, nil
	}
	dir, err := l.in.Repo.Mount(downloaded)
	if err != nil {
		return nil, err
	}
	return readDir(l.in, dir)
}

func (l chartLoader) loadLocal(dependency *chart.Dependency, dir string, dependents []string) ([]loader.BufferedFile, error) {
	target := strings.TrimPrefix(dependency.Repository, "file://")
	if path.IsAbs(target) {
		return nil, fmt.Errorf("%s: %w", target, source.ErrOutside)
	}
	resolved, _, err := l.in.Repo.Resolve(path.Join(dir, target))
	if err != nil {
		return nil, err
	}
	subchart, _, err := l.loadDir(resolved, dependents)
	if err != nil {
		return nil, err
	}
	if subchart.Name() != dependency.Name || !chartutil.IsCompatibleRange(dependency.Version, subchart.Metadata.Version) {
		return nil, fmt.Errorf("%s holds %s %s, not version %q", resolved, subchart.Name(), subchart.Metadata.Version, dependency.Version)
	}
	files := make([]loader.BufferedFile, len(subchart.Raw))
	for i, file := range subchart.Raw {
		files[i] = loader.BufferedFile(*file)
	}
	return files, nil
}

// locked returns the chart's i-th dependency, at the version in its lock file if that still fits.
func locked(c *chart.Chart, i int) *chart.Dependency {
	wanted := c.Metadata.Dependencies[i]
	dependency := &chart.Dependency{Name: wanted.Name, Version: wanted.Version, Repository: wanted.Repository, Alias: wanted.Alias}
	if c.Lock == nil {
		return dependency
	}
	for _, pin := range c.Lock.Dependencies {
		if pin != nil && pin.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, pin.Version) {
			dependency.Version = pin.Version
		}
	}
	return dependency
}

// download has helm fetch dependencies for a chart that holds nothing else, so that it follows no path of the app's.
func download(in source.Input, dependencies []*chart.Dependency) ([]loader.BufferedFile, error) {
	empty := chart.Metadata{APIVersion: chart.APIVersionV2, Name: "dependencies", Version: "0.0.0", Dependencies: dependencies}
	metadata, err := json.Marshal(empty)
	if err != nil {
		return nil, err
	}
	chartFile, err := in.WriteScratch(path.Join(rand.Text(), ChartFile), metadata)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(chartFile)
	if _, err := in.Run(dir, cmp.Or(in.Settings.Helm, "helm"), "dependency", "update", "."); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(dir, chartutil.ChartsDir))
	if err != nil {
		return nil, err
	}
	files := make([]loader.BufferedFile, len(entries))
	for i, entry := range entries {
		files[i].Name = path.Join(chartutil.ChartsDir, entry.Name())
		if files[i].Data, err = os.ReadFile(filepath.Join(dir, files[i].Name)); err != nil {
			return nil, err
		}
	}
	return files, nil
}
