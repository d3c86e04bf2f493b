package helm

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// origins remember the file in the repository that each piece of a chart came from. Helm renames the files of subcharts
// after their aliases, but never copies their content, so the key is the address of that.
type origins map[*byte]string

var manifestFile = regexp.MustCompile(`^(charts/[^/]+/)*(templates|crds)/|^(charts/[^/]+/)*charts/[^/]+\.tgz$`)

// trace records the files of the chart in dir that bear on its objects. Those that are merely beside it, such as its own
// Application, count only if a template may read them.
func (o origins) trace(repo *source.FS, dir string, files []loader.BufferedFile) {
	if !repo.Tracing() {
		return
	}
	readsFiles := slices.ContainsFunc(files, func(file loader.BufferedFile) bool {
		return manifestFile.MatchString(file.Name) && bytes.Contains(file.Data, []byte(".Files"))
	})
	for _, file := range files {
		base := path.Base(file.Name)
		if readsFiles || manifestFile.MatchString(file.Name) || slices.Contains(parsedFiles, base) || base == chartutil.SchemafileName {
			if name := repo.Use(path.Join(dir, file.Name)); len(file.Data) > 0 {
				o[&file.Data[0]] = name
			}
		}
	}
}

// byOutput returns the origins by the names that Helm gives to the output of a chart and its subcharts.
func (o origins) byOutput(c *chart.Chart, names map[string]string) map[string]string {
	for _, file := range slices.Concat(c.Templates, c.Files) {
		if len(o) > 0 && len(file.Data) > 0 {
			names[path.Join(c.ChartFullPath(), file.Name)] = o[&file.Data[0]]
		}
	}
	for _, subchart := range c.Dependencies() {
		o.byOutput(subchart, names)
	}
	return names
}
