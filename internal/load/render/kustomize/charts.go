package kustomize

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// renderCharts does the work of Kustomize's generator for helmCharts, which can only run a helm program on real files.
// The objects become resources of the kustomization in dir.
func (b *build) renderCharts(k *types.Kustomization, dir, namespace string) error {
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	if path.IsAbs(home) {
		return fmt.Errorf("chartHome %s: %w", home, source.ErrOutside)
	}
	for i, chart := range k.HelmCharts {
		chart.Namespace = cmp.Or(chart.Namespace, namespace, "default")
		output, err := b.renderChart(chart, dir, path.Join(dir, home))
		if err != nil && (!errors.Is(err, source.ErrRemote) || b.in.Downloads.Err() == nil) {
			return fmt.Errorf("the chart %s: %w", chart.Name, err)
		}
		for j, object := range output.Objects {
			// Kustomize leaves the namespaces of such objects alone.
			if err := kube.SetAt(object.Object, "true", "metadata", "annotations", konfig.HelmGeneratedAnnotation); err != nil {
				return fmt.Errorf("%s: %w", kube.KeyOf(object), err)
			}
			name := fmt.Sprintf("%s%.4x-%d-%d.yaml", source.Synthetic, sha256.Sum256([]byte(chart.Namespace)), i, j)
			text, err := yamlfile.MarshalTagged(object.Object)
			if err := cmp.Or(err, b.in.Repo.Put(path.Join(dir, name), text)); err != nil {
				return err
			}
			k.Resources, b.templates[path.Join(dir, name)] = append(k.Resources, name), output.Origins[j]
		}
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
	return nil
}

func (b *build) renderChart(chart types.HelmChart, dir, home string) (source.Output, error) {
	in := b.in
	var err error
	if in.Dir, err = b.findChart(chart, home); err != nil {
		return source.Output{}, err
	}
	options := helm.Options{SkipHooks: chart.SkipHooks}
	options.ReleaseName = cmp.Or(chart.ReleaseName, chart.NameTemplate, "release-name")
	options.Namespace, options.SkipCrds, options.SkipTests = chart.Namespace, !chart.IncludeCRDs, chart.SkipTests
	options.KubeVersion, options.APIVersions = cmp.Or(chart.KubeVersion, b.options.KubeVersion), chart.ApiVersions
	if len(chart.ApiVersions) == 0 {
		options.APIVersions = b.options.APIVersions
	}
	if options.Values, err = b.chartValues(chart, dir, in.Dir); err != nil {
		return source.Output{}, err
	}
	b.charts++
	in.Scratch = filepath.Join(in.Scratch, fmt.Sprint("chart-", b.charts))
	return helm.Render(in, options)
}

// findChart returns the chart's directory: where Kustomize would have pulled it to, or else its download.
func (b *build) findChart(chart types.HelmChart, home string) (string, error) {
	if chart.Name == "" {
		return "", errors.New("it has no name")
	}
	if chart.Version != "" && chart.Repo != "" {
		home = path.Join(home, chart.Name+"-"+chart.Version)
	}
	dir, _, err := b.in.Repo.Resolve(path.Join(home, chart.Name))
	if !errors.Is(err, fs.ErrNotExist) || chart.Repo == "" {
		return dir, err
	}
	need := source.Need{Kind: source.Chart, URL: chart.Repo, Name: chart.Name, Version: chart.Version}
	if chart.Devel && need.Version == "" {
		need.Version = ">0.0.0-0"
	}
	downloaded, ok := b.in.Downloads.Path(need)
	if !ok {
		return "", source.ErrRemote
	}
	return b.in.Repo.Mount(downloaded)
}

func (b *build) chartValues(chart types.HelmChart, dir, chartDir string) ([]helm.ValuesFile, error) {
	first := helm.ValuesFile{Name: path.Join(chartDir, chartutil.ValuesfileName)}
	var err error
	if chart.ValuesFile != "" {
		first, err = b.readValues(dir, chart.ValuesFile)
	} else if b.in.Repo.Exists(first.Name) {
		first.Data, err = b.in.ReadYAML(first.Name)
	}
	if err == nil && len(chart.ValuesInline) > 0 {
		first.Data, err = mergeInline(chart, first)
	}
	if err != nil {
		return nil, err
	}
	files := []helm.ValuesFile{first}
	for _, name := range chart.AdditionalValuesFiles {
		file, err := b.readValues(dir, name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// readValues reads a file as Kustomize's loader would.
func (b *build) readValues(dir, name string) (helm.ValuesFile, error) {
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		need := source.Need{Kind: source.File, URL: name}
		downloaded, ok := b.in.Downloads.Path(need)
		if !ok {
			return helm.ValuesFile{}, source.ErrRemote
		}
		data, err := yamlfile.ReadFile(downloaded, b.in.Settings.Limits.FileSize)
		return helm.ValuesFile{Name: need.String(), Data: data}, err
	}
	if path.IsAbs(name) {
		return helm.ValuesFile{}, fmt.Errorf("%s: %w", name, source.ErrOutside)
	}
	file, _, err := b.in.Repo.Resolve(path.Join(dir, name))
	if err != nil {
		return helm.ValuesFile{}, err
	}
	if !b.options.AnyFile && dir != "." && !strings.HasPrefix(file, dir+"/") {
		return helm.ValuesFile{}, fmt.Errorf("the file %s is not in or below %s", file, dir)
	}
	data, err := b.in.ReadYAML(file)
	return helm.ValuesFile{Name: file, Data: data}, err
}

// mergeInline joins valuesInline and the values file, with the calls that Kustomize makes.
func mergeInline(chart types.HelmChart, file helm.ValuesFile) ([]byte, error) {
	inline, err := kyaml.FromMap(chart.ValuesInline)
	if err != nil {
		return nil, err
	}
	fromFile, err := kyaml.Parse(string(file.Data))
	if errors.Is(err, io.EOF) || chart.ValuesMerge == "replace" {
		return yaml.Marshal(chart.ValuesInline)
	} else if err != nil {
		return nil, yamlfile.SyntaxError(file.Name, 1, err)
	}
	var merged *kyaml.RNode
	switch chart.ValuesMerge {
	case "", "override":
		merged, err = merge2.Merge(inline, fromFile, kyaml.MergeOptions{})
	case "merge":
		merged, err = merge2.Merge(fromFile, inline, kyaml.MergeOptions{})
	default:
		return nil, errors.New("valuesMerge must be merge, override or replace")
	}
	if err != nil {
		return nil, fmt.Errorf("valuesInline cannot be merged with %s, since a field has another type there", file.Name)
	}
	values, err := merged.Map()
	if err != nil {
		return nil, yamlfile.SyntaxError(file.Name, 1, err)
	}
	return yaml.Marshal(values)
}
