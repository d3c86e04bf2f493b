package helm

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/xeipuuv/gojsonschema"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// maxCached is how many bytes of files a worker's cache is for. What is parsed from them takes several times as much.
const maxCached = 16 << 20

// cache holds what a worker has parsed, for the Applications that share a chart. The files are read anew for each, and an
// entry is used only for the same bytes. It is not safe for concurrent use: a worker renders one app at a time.
var cache struct {
	charts  []*cachedChart
	schemas map[string]*gojsonschema.Schema
	size    int
}

type cachedChart struct {
	files     []loader.BufferedFile
	chart     *chart.Chart
	uses      int
	variation func() source.Variation
	// engines has one for each set of enabled subcharts.
	engines map[string]*runningEngine
}

// loadCached is loadFiles. It returns a copy that Helm may change, and the entry that it was made from.
func loadCached(dir string, files []loader.BufferedFile) (*chart.Chart, *cachedChart, error) {
	sameFile := func(a, b loader.BufferedFile) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	i := slices.IndexFunc(cache.charts, func(c *cachedChart) bool { return slices.EqualFunc(c.files, files, sameFile) })
	if i < 0 {
		loaded, err := loadFiles(dir, files)
		if err != nil {
			return nil, nil, err
		}
		makeRoom(files)
		i = len(cache.charts)
		cache.charts = append(cache.charts, &cachedChart{
			files: files, chart: loaded, engines: map[string]*runningEngine{},
			variation: sync.OnceValue(func() (v source.Variation) {
				noteChart(&v, loaded)
				return v
			}),
		})
	}
	cached := cache.charts[i]
	cached.uses++
	// Origins go by the address of a file's content, so the copy gets that which has just been read.
	current := map[*byte][]byte{}
	for i, file := range cached.files {
		if len(file.Data) > 0 {
			current[&file.Data[0]] = files[i].Data
		}
	}
	return copyChart(cached.chart, current), cached, nil
}

func makeRoom(files []loader.BufferedFile) {
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	if cache.size += size; cache.size <= maxCached {
		return
	}
	for _, cached := range cache.charts {
		for _, engine := range cached.engines {
			engine.stop()
		}
	}
	cache.charts, cache.schemas, cache.size = nil, nil, size
}

func copyChart(original *chart.Chart, current map[*byte][]byte) *chart.Chart {
	copyFiles := func(files []*chart.File) []*chart.File {
		copies := make([]*chart.File, len(files))
		for i, file := range files {
			if copies[i] = file; len(file.Data) > 0 && current[&file.Data[0]] != nil {
				copies[i] = &chart.File{Name: file.Name, Data: current[&file.Data[0]]}
			}
		}
		return copies
	}
	c := &chart.Chart{
		Metadata: new(*original.Metadata), Lock: original.Lock, Schema: original.Schema, Values: runtime.DeepCopyJSON(original.Values),
		Raw: copyFiles(original.Raw), Templates: copyFiles(original.Templates), Files: copyFiles(original.Files),
	}
	c.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, dependency := range c.Metadata.Dependencies {
		c.Metadata.Dependencies[i] = new(*dependency)
	}
	for _, subchart := range original.Dependencies() {
		c.AddDependency(copyChart(subchart, current))
	}
	return c
}

// fitsSchemas is Helm's ValidateAgainstSchema without its messages, and parses each schema once.
func fitsSchemas(c *chart.Chart, values map[string]any) bool {
	if c.Schema != nil && !fitsSchema(c.Schema, values) {
		return false
	}
	return !slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool {
		own, ok := values[subchart.Name()].(map[string]any)
		return !ok || !fitsSchemas(subchart, own)
	})
}

func fitsSchema(text []byte, values map[string]any) (fits bool) {
	defer func() { _ = recover() }() // as in Helm: the library panics on some malformed schemas
	schema := cache.schemas[string(text)]
	if schema == nil {
		var err error
		if schema, err = gojsonschema.NewSchema(gojsonschema.NewBytesLoader(text)); err != nil {
			return false
		}
		if cache.schemas == nil {
			cache.schemas = map[string]*gojsonschema.Schema{}
		}
		cache.schemas[string(text)] = schema
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		return false
	}
	result, err := schema.Validate(gojsonschema.NewBytesLoader(encoded))
	return err == nil && result.Valid()
}
