package helm

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// renderWithProgram runs the operator's helm on a copy of what was loaded, so that it meets no link and no missing dependency.
func (r release) renderWithProgram() (source.Output, error) {
	for _, file := range r.chart.Raw {
		if _, err := r.in.WriteScratch(path.Join("chart", file.Name), file.Data); err != nil {
			return source.Output{}, err
		}
	}
	valueArgs, err := r.valueArgs()
	if err != nil {
		return source.Output{}, err
	}
	args := append([]string{
		"template", r.options.ReleaseName, ".",
		"--namespace=" + r.options.Namespace,
		fmt.Sprint("--include-crds=", !r.options.SkipCrds),
		fmt.Sprint("--skip-tests=", r.options.SkipTests),
		fmt.Sprint("--no-hooks=", r.options.SkipHooks),
		"--kube-version=" + r.options.KubeVersion,
	}, valueArgs...)
	for _, version := range r.options.APIVersions {
		args = append(args, "--api-versions="+version)
	}
	if r.options.SkipSchemaValidation {
		args = append(args, "--skip-schema-validation")
	}
	output, err := r.in.Run(filepath.Join(r.in.Scratch, "chart"), r.in.Settings.Helm, args...)
	if err != nil {
		return source.Output{}, err
	}
	return r.parsePrinted(output)
}

var sourceComment = regexp.MustCompile(`(?m)^---\n# Source: (.*)$`)

// parsePrinted takes each object's origin from the comment that helm prints before it.
func (r release) parsePrinted(printed []byte) (source.Output, error) {
	if r.in.Repo.Tracing() { // subcharts get their aliases; without that, their origins are only unknown
		overrides, _ := r.values.merge(r.in.Settings.Limits)
		_ = chartutil.ProcessDependenciesWithMerge(r.chart, overrides)
	}
	var result source.Output
	origins, origin, start := r.origins.byOutput(r.chart, map[string]string{}), "", 0
	end := []int{len(printed), 0, 0, 0}
	for _, next := range append(sourceComment.FindAllSubmatchIndex(printed, -1), end) {
		objects, err := r.in.ParseOutput("the output of helm", printed[start:next[0]])
		if err != nil {
			return result, err
		}
		result.Add(origin, objects...)
		origin, start = origins[string(printed[next[2]:next[3]])], next[0]
	}
	return result, nil
}

func (r release) valueArgs() ([]string, error) {
	var args []string
	for i, file := range r.values.files {
		path, err := r.in.WriteScratch(fmt.Sprintf("values-%d.yaml", i), file.Data)
		if err := cmp.Or(r.in.CheckAliases(file.Name, file.Data), err); err != nil {
			return nil, err
		}
		args = append(args, "--values=../"+filepath.Base(path))
	}
	for i, a := range r.values.assignments {
		if a.flag == setFile {
			path, err := r.in.WriteScratch(fmt.Sprintf("file-%d", i), []byte(a.value))
			if err != nil {
				return nil, err
			}
			a.value = "../" + filepath.Base(path)
		}
		args = append(args, a.flag+"="+a.argument())
	}
	return args, nil
}
