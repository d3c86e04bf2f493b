package helm

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// errNeedsHelm says that a release failed with the cached templates. Rendering it without them gives Helm's own message.
var errNeedsHelm = errors.New("the release must be rendered without the cache")

// Helm's engine parses every template on each call, and exports neither the result nor its functions. So a runningEngine
// is one call that does not return: a template that is added to the chart includes the others for release after release.
type runningEngine struct {
	releases chan *Execution
	ended    chan struct{}
}

// loop fails at its end, so that the engine does not go on to the chart's templates. Its path is so deep that it runs first.
var loop = &chart.File{Name: "templates/" + strings.Repeat("z/", 100) + "loop", Data: []byte(`
{{- range $release := .Values.releases }}
  {{- range $release.Templates $ }}{{ $release.Keep . (include . ($release.Context .)) }}{{ end }}
  {{- $release.Done }}
{{- end }}
{{- fail "stopped" }}`)}

// render is engine.Render for a copy of the cached chart whose disabled subcharts have been removed.
func (c *cachedChart) render(processed *chart.Chart, top chartutil.Values) (map[string]string, error) {
	const maxEngines = 8
	paths := chartPaths(processed)
	key := strings.Join(paths, "\n")
	if c.engines[key] == nil {
		// Subcharts that share a path cannot be told apart in the engine's context.
		if len(c.engines) == maxEngines || len(slices.Compact(slices.Sorted(slices.Values(paths)))) < len(paths) {
			return engine.Render(processed, top)
		}
		c.engines[key] = startEngine(*processed)
	}
	running := c.engines[key]
	execution := &Execution{
		chart: processed, top: top, templates: map[string]template{}, files: map[string]string{}, done: make(chan struct{}),
	}
	running.releases <- execution
	select {
	case <-execution.done:
		return execution.files, nil
	case <-running.ended:
		delete(c.engines, key)
		return nil, errNeedsHelm
	}
}

func chartPaths(c *chart.Chart) []string {
	paths := []string{c.ChartFullPath()}
	for _, subchart := range c.Dependencies() {
		paths = append(paths, chartPaths(subchart)...)
	}
	return paths
}

func startEngine(c chart.Chart) *runningEngine {
	e := &runningEngine{releases: make(chan *Execution, 1), ended: make(chan struct{})}
	c.Templates = append(slices.Clip(c.Templates), loop)
	go func() {
		defer close(e.ended)
		_, _ = engine.Render(&c, chartutil.Values{"Values": map[string]any{"releases": e.releases}}) // see errNeedsHelm
	}()
	return e
}

func (e *runningEngine) stop() { close(e.releases) }

// An Execution is one release's turn in a running engine. Its methods are for the loop template.
type Execution struct {
	chart     *chart.Chart
	top       chartutil.Values
	templates map[string]template
	files     map[string]string
	done      chan struct{}
}

type template struct {
	basePath string
	context  chartutil.Values // which the templates of one chart share
}

// Templates returns those to run, in Helm's order: one may change the values that the next sees.
// It is given the context that the engine made for the chart.
func (e *Execution) Templates(original chartutil.Values) []string {
	e.addChart(e.chart, original, e.top["Values"])
	return slices.SortedFunc(maps.Keys(e.templates), func(a, b string) int {
		return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
	})
}

// addChart returns a chart's context, with this release in the place of the engine's.
func (e *Execution) addChart(c *chart.Chart, original map[string]any, values any) map[string]any {
	subcharts := map[string]any{}
	context := map[string]any{
		"Chart": original["Chart"], "Files": original["Files"], "Subcharts": subcharts,
		"Release": e.top["Release"], "Capabilities": e.top["Capabilities"], "Values": values,
	}
	originals, _ := original["Subcharts"].(map[string]any)
	for _, subchart := range c.Dependencies() {
		own, err := chartutil.Values(context).Table("Values." + subchart.Name())
		if err != nil {
			own = chartutil.Values{}
		}
		original, _ := originals[subchart.Name()].(map[string]any)
		subcharts[subchart.Name()] = e.addChart(subchart, original, own)
	}
	for _, file := range c.Templates {
		if !strings.HasPrefix(path.Base(file.Name), "_") && !strings.EqualFold(c.Metadata.Type, "library") {
			e.templates[path.Join(c.ChartFullPath(), file.Name)] = template{path.Join(c.ChartFullPath(), "templates"), context}
		}
	}
	return context
}

// Context returns the dot of a template.
func (e *Execution) Context(name string) chartutil.Values {
	t := e.templates[name]
	t.context["Template"] = chartutil.Values{"Name": name, "BasePath": t.basePath}
	return t.context
}

// Keep stores a template's output, as Helm tidies it.
func (e *Execution) Keep(name, output string) string {
	e.files[name] = strings.ReplaceAll(output, "<no value>", "")
	return ""
}

// Done hands the files back.
func (e *Execution) Done() string {
	close(e.done)
	return ""
}
