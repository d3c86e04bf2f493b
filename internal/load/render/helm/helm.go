// Package helm renders a chart as Argo CD's call to `helm template` does.
package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// ChartFile marks a directory as a chart.
const ChartFile = chartutil.ChartfileName

// defaultKubeVersion is that of the Kubernetes client in this build, as in Helm's own releases. The library alone says 1.20.
const defaultKubeVersion = "1.32.0"

// release is one rendering of a chart.
type release struct {
	in      source.Input
	options v1alpha1.ApplicationSourceHelm
	chart   *chart.Chart
	values  values
}

// Render returns the chart's objects, hooks included. The options must name the release.
func Render(in source.Input, options v1alpha1.ApplicationSourceHelm) ([]*unstructured.Unstructured, error) {
	options.Namespace = cmp.Or(options.Namespace, in.Env.Namespace())
	options.KubeVersion = in.Env.KubeVersion(options.KubeVersion)
	options.APIVersions = in.Env.APIVersions(options.APIVersions)
	if err := chartutil.ValidateReleaseName(options.ReleaseName); err != nil {
		return nil, fmt.Errorf("release %q: %w; set the parameter helm.releaseName", options.ReleaseName, err)
	}
	r := release{in: in, options: options}
	var err error
	if r.chart, err = load(in); err != nil {
		return nil, err
	}
	if r.values, err = readValues(in, options); err != nil {
		return nil, err
	}
	if !options.SkipSchemaValidation {
		if err := r.checkSchemas(r.chart); err != nil {
			return nil, err
		}
	}
	if in.Settings.Helm != "" {
		return r.renderWithProgram()
	}
	if !in.Settings.AllowRemote {
		restore := source.CutOffHTTP() // a values schema can refer to a URL
		defer restore()
	}
	files, err := r.execute()
	if err != nil {
		return nil, err
	}
	return r.objects(files)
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
	top, err := chartutil.ToRenderValuesWithSchemaValidation(r.chart, overrides, identity, capabilities, r.options.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(r.chart, top)
	for name := range files {
		if strings.HasSuffix(name, "NOTES.txt") || strings.HasPrefix(path.Base(name), "_") {
			delete(files, name)
		}
	}
	return files, err
}

func (r release) capabilities() (*chartutil.Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(cmp.Or(r.options.KubeVersion, defaultKubeVersion))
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
