package helm

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// renderWithProgram runs the operator's helm on a copy of what was loaded, so that it meets no link and no missing dependency.
func (r release) renderWithProgram() ([]*unstructured.Unstructured, error) {
	for _, file := range r.chart.Raw {
		if _, err := r.in.WriteScratch(path.Join("chart", file.Name), file.Data); err != nil {
			return nil, err
		}
	}
	valueArgs, err := r.valueArgs()
	if err != nil {
		return nil, err
	}
	args := append([]string{
		"template", r.options.ReleaseName, ".",
		"--namespace=" + r.options.Namespace,
		fmt.Sprint("--include-crds=", !r.options.SkipCrds),
		fmt.Sprint("--skip-tests=", r.options.SkipTests),
	}, valueArgs...)
	if r.options.KubeVersion != "" {
		args = append(args, "--kube-version="+r.options.KubeVersion)
	}
	for _, version := range r.options.APIVersions {
		args = append(args, "--api-versions="+version)
	}
	if r.options.SkipSchemaValidation {
		args = append(args, "--skip-schema-validation")
	}
	output, err := r.in.Run(filepath.Join(r.in.Scratch, "chart"), r.in.Settings.Helm, args...)
	if err != nil {
		return nil, err
	}
	return r.in.ParseOutput("the output of helm", output)
}

func (r release) valueArgs() ([]string, error) {
	var args []string
	for i, file := range r.values.files {
		path, err := r.in.WriteScratch(fmt.Sprintf("values-%d.yaml", i), file.data)
		if err := cmp.Or(r.in.CheckAliases(file.name, file.data), err); err != nil {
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
