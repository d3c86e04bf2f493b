// Package helm renders a chart as Argo CD's call to `helm template` does.
package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// ChartFile marks a directory as a chart.
const ChartFile = chartutil.ChartfileName

// Options are an Application's, and what only a kustomization's helmCharts can ask for.
type Options struct {
	v1alpha1.ApplicationSourceHelm
	SkipHooks bool
	// Values follow the Application's values files.
	Values []ValuesFile
}

// release is one rendering of a chart.
type release struct {
	in      source.Input
	options Options
	chart   *chart.Chart
	cached  *cachedChart // what chart is a copy of, or nil
	values  values
	origins origins
}

// Render returns the chart's objects, hooks included. The options must name the release.
func Render(in source.Input, options Options) (source.Output, error) {
	options.Namespace = cmp.Or(options.Namespace, in.Env.Namespace())
	options.KubeVersion = in.KubeVersion(options.KubeVersion)
	options.APIVersions = in.APIVersions(options.APIVersions)
	r := release{in: in, options: options, origins: origins{}}
	if err := r.prepare(); err != nil {
		return source.Output{}, err
	}
	if in.Variation != nil {
		r.noteVariation(in.Variation)
	}
	if in.Settings.Helm != "" {
		return r.renderWithProgram()
	}
	if !in.UsesPrograms() {
		restore := in.Downloads.InterceptHTTP() // a values schema can refer to a URL
		defer restore()
	}
	files, err := r.execute()
	if errors.Is(err, errNeedsHelm) {
		in.Reuse, in.Downloads.Missing = false, nil
		return Render(in, options)
	} else if err != nil {
		return source.Output{}, err
	}
	return r.objects(files)
}

func (r *release) prepare() (err error) {
	if err := chartutil.ValidateReleaseName(r.options.ReleaseName); err != nil {
		return fmt.Errorf("release %q: %w; set the parameter helm.releaseName", r.options.ReleaseName, err)
	}
	if r.chart, r.cached, err = load(r.in, r.origins); err != nil {
		return err
	}
	if r.values, err = readValues(r.in, r.options); err != nil {
		return err
	}
	if err := r.in.Downloads.Err(); err != nil { // only now, so that all of it is fetched at once
		return err
	}
	if r.options.SkipSchemaValidation {
		return nil
	}
	return r.checkSchemas(r.chart)
}

// execute runs the templates. Its engine has no cluster for lookup, and no DNS for getHostByName.
func (r release) execute() (map[string]string, error) {
	if r.chart.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", r.chart.Name())
	}
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	overrides, err := r.values.merge(r.in.Settings.Limits)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(r.chart, overrides); err != nil {
		return nil, err
	}
	identity := chartutil.ReleaseOptions{Name: r.options.ReleaseName, Namespace: r.options.Namespace, Revision: 1, IsInstall: true}
	isShared, skipSchema := r.cached != nil && r.cached.uses > 1, r.options.SkipSchemaValidation
	top, err := chartutil.ToRenderValuesWithSchemaValidation(r.chart, overrides, identity, capabilities, skipSchema || isShared)
	if err != nil {
		return nil, err
	}
	render := engine.Render
	if isShared {
		if values, _ := top["Values"].(chartutil.Values); !skipSchema && !fitsSchemas(r.chart, values) {
			return nil, errNeedsHelm
		}
		render = r.cached.render
	}
	files, err := render(r.chart, top)
	for name := range files {
		if strings.HasSuffix(name, "NOTES.txt") || strings.HasPrefix(path.Base(name), "_") {
			delete(files, name)
		}
	}
	return files, err
}

func (r release) capabilities() (*chartutil.Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(r.options.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes version %q: %w", r.options.KubeVersion, err)
	}
	if wanted := r.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.Version) {
		return nil, fmt.Errorf("the chart requires kubeVersion %s, but KUBE_VERSION is %s", wanted, version.Version)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.options.APIVersions)
	return capabilities, nil
}
