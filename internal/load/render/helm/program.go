package helm

import (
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
		name := fmt.Sprintf("values-%d.yaml", i)
		if _, err := r.in.WriteScratch(name, file.data); err != nil {
			return nil, err
		}
		args = append(args, "--values=../"+name)
	}
	for _, a := range r.values.set {
		args = append(args, "--set="+a.flag())
	}
	for _, a := range r.values.setString {
		args = append(args, "--set-string="+a.flag())
	}
	for i, a := range r.values.setFile {
		name := fmt.Sprintf("file-%d", i)
		if _, err := r.in.WriteScratch(name, []byte(a.value)); err != nil {
			return nil, err
		}
		args = append(args, "--set-file="+a.key+"=../"+name)
	}
	return args, nil
}
