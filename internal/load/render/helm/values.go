package helm

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// values are what overrides a chart's own, from the weakest to the strongest.
type values struct {
	files     []valueFile
	set       []assignment
	setString []assignment
	setFile   []assignment // each value is a file's content
}

type valueFile struct {
	name string
	data []byte
}

type assignment struct{ key, value string }

// flag is the argument of helm's --set. As in Argo CD, a comma is text unless the value is a {list}.
func (a assignment) flag() string {
	if strings.HasPrefix(a.value, "{") && strings.HasSuffix(a.value, "}") {
		return a.key + "=" + a.value
	}
	return a.key + "=" + strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(a.value)
}

func readValues(in source.Input, options v1alpha1.ApplicationSourceHelm) (values, error) {
	var v values
	for _, name := range options.ValueFiles {
		data, err := readValueFile(in, name)
		if options.IgnoreMissingValueFiles && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return v, fmt.Errorf("helm.valueFiles: %w", err)
		}
		v.files = append(v.files, valueFile{name, data})
	}
	if !options.ValuesIsEmpty() {
		v.files = append(v.files, valueFile{"helm.values", options.ValuesYAML()})
	}
	for _, file := range v.files {
		if err := in.CheckAliases(file.name, file.data); err != nil {
			return v, err
		}
	}
	for _, p := range options.Parameters {
		if a := (assignment{p.Name, in.Env.Expand(p.Value)}); p.ForceString {
			v.setString = append(v.setString, a)
		} else {
			v.set = append(v.set, a)
		}
	}
	for _, p := range options.FileParameters {
		// With either, helm would read a second file, from anywhere.
		if strings.ContainsAny(p.Name, "=,") {
			return v, fmt.Errorf("helm.fileParameters: the name %q holds = or a comma", p.Name)
		}
		data, err := readValueFile(in, p.Path)
		if err != nil {
			return v, fmt.Errorf("helm.fileParameters: %w", err)
		}
		v.setFile = append(v.setFile, assignment{p.Name, string(data)})
	}
	return v, nil
}

func readValueFile(in source.Input, name string) ([]byte, error) {
	first, _, _ := strings.Cut(name, "/")
	if strings.HasPrefix(first, "$") && first != name && in.Env.Expand(first) == "" {
		return nil, fmt.Errorf("%s is in another source of the Application, which cannot be read here", name)
	}
	if strings.Contains(name, "://") {
		return nil, errors.New("a URL cannot be read here; put the file in the repository")
	}
	return in.Repo.ReadFile(source.Join(in.Dir, in.Env.Expand(name)))
}

func (v values) merge() (map[string]any, error) {
	merged := map[string]any{}
	for _, file := range v.files {
		var layer map[string]any
		if err := yaml.Unmarshal(file.data, &layer); err != nil {
			if strings.Contains(err.Error(), "cannot unmarshal") {
				return nil, fmt.Errorf("%s: values must be a mapping", file.name)
			}
			return nil, yamlfile.SyntaxError(file.name, 1, err)
		}
		overlay(merged, layer)
	}
	for _, group := range []struct {
		assignments []assignment
		assign      func(assignment) error
	}{
		{v.set, func(a assignment) error { return strvals.ParseInto(a.flag(), merged) }},
		{v.setString, func(a assignment) error { return strvals.ParseIntoString(a.flag(), merged) }},
		{v.setFile, func(a assignment) error {
			return strvals.ParseIntoFile(a.key+"=file", merged, func([]rune) (any, error) { return a.value, nil })
		}},
	} {
		for _, a := range group.assignments {
			if err := group.assign(a); err != nil {
				return nil, fmt.Errorf("the Helm parameter %s: %w", a.key, err)
			}
		}
	}
	return merged, nil
}

// overlay merges mappings, and replaces everything else. It keeps nulls, which later delete the chart's defaults.
func overlay(base, layer map[string]any) {
	for key, value := range layer {
		below, belowIsMap := base[key].(map[string]any)
		if above, ok := value.(map[string]any); ok && belowIsMap {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}
