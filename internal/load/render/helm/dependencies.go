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
func vendor(in source.Input, c *chart.Chart, dir string, dependents []string) ([]loader.BufferedFile, error) {
	var files []loader.BufferedFile
	chartsDir := path.Join(dir, chartutil.ChartsDir)
	var remote []*chart.Dependency
	seen := map[string]bool{}
	for i, dependency := range c.Metadata.Dependencies {
		identity := dependency.Name + " " + dependency.Version + " " + dependency.Repository
		if seen[identity] || slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dependency.Name }) {
			continue
		}
		seen[identity] = true
		switch {
		case strings.HasPrefix(dependency.Repository, "file://"):
			subchart, err := loadLocal(in, dependency, dir, dependents)
			if err != nil {
				return nil, fmt.Errorf("the chart dependency %s: %w", dependency.Name, err)
			}
			for _, file := range subchart.Raw {
				name := fmt.Sprintf("%s/vendored-%d/%s", chartutil.ChartsDir, i, file.Name)
				files = append(files, loader.BufferedFile{Name: name, Data: file.Data})
			}
		case dependency.Repository == "":
			return nil, fmt.Errorf("the chart dependency %s has no repository, and is missing from %s", dependency.Name, chartsDir)
		case !in.Settings.AllowRemote:
			return nil, fmt.Errorf("the chart dependency %s is missing from %s, and %w", dependency.Name, chartsDir, source.ErrRemote)
		default:
			remote = append(remote, locked(c, i))
		}
	}
	if len(remote) == 0 {
		return files, nil
	}
	downloaded, err := download(in, remote)
	return append(files, downloaded...), err
}

func loadLocal(in source.Input, dependency *chart.Dependency, dir string, dependents []string) (*chart.Chart, error) {
	target := strings.TrimPrefix(dependency.Repository, "file://")
	if path.IsAbs(target) {
		return nil, fmt.Errorf("%s: %w", target, source.ErrOutside)
	}
	resolved, _, err := in.Repo.Resolve(path.Join(dir, target))
	if err != nil {
		return nil, err
	}
	subchart, err := loadDir(in, resolved, dependents)
	if err != nil {
		return nil, err
	}
	if subchart.Name() != dependency.Name || !chartutil.IsCompatibleRange(dependency.Version, subchart.Metadata.Version) {
		return nil, fmt.Errorf("%s holds %s %s, not version %q", resolved, subchart.Name(), subchart.Metadata.Version, dependency.Version)
	}
	return subchart, nil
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
