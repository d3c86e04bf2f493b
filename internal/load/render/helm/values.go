package helm

import (
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// values are what overrides a chart's own, from the weakest to the strongest.
type values struct {
	files       []ValuesFile
	assignments []assignment
}

// The flags of helm that set one value, from the weakest to the strongest.
const set, setString, setFile = "--set", "--set-string", "--set-file"

// An assignment is a use of such a flag. For setFile, the value is the file's content.
type assignment struct{ flag, key, value string }

// argument is what follows the flag. As in Argo CD, a comma is text unless the value is a {list}.
func (a assignment) argument() string {
	if strings.HasPrefix(a.value, "{") && strings.HasSuffix(a.value, "}") {
		return a.key + "=" + a.value
	}
	return a.key + "=" + strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(a.value)
}

func (a assignment) applyTo(merged map[string]any) error {
	switch a.flag {
	case setString:
		return strvals.ParseIntoString(a.argument(), merged)
	case setFile:
		return strvals.ParseIntoFile(a.key+"=file", merged, func([]rune) (any, error) { return a.value, nil })
	}
	return strvals.ParseInto(a.argument(), merged)
}

func readValues(in source.Input, options Options) (v values, err error) {
	if v.files, err = readValuesFiles(in, options); err != nil {
		return v, fmt.Errorf("helm.valueFiles: %w", err)
	}
	v.files = append(v.files, options.Values...)
	if inline := options.ValuesYAML(); len(inline) > 0 {
		v.files = append(v.files, ValuesFile{"helm.values", inline})
	}
	for _, flag := range []string{set, setString} {
		for _, p := range options.Parameters {
			if p.ForceString == (flag == setString) {
				v.assignments = append(v.assignments, assignment{flag, p.Name, in.Env.Expand(p.Value)})
			}
		}
	}
	for _, p := range options.FileParameters {
		// With either, helm would read a second file, from anywhere.
		if strings.ContainsAny(p.Name, "=,") {
			return v, fmt.Errorf("helm.fileParameters: the name %q holds = or a comma", p.Name)
		}
		var data []byte
		file, err := locate(in, p.Path)
		if err == nil {
			data, err = file.read(in)
		}
		if err != nil {
			return v, fmt.Errorf("helm.fileParameters: %w", err)
		}
		v.assignments = append(v.assignments, assignment{setFile, p.Name, string(data)})
	}
	return v, nil
}

func (v values) merge(limits settings.Limits) (map[string]any, error) {
	merged := map[string]any{}
	for _, file := range v.files {
		var layer map[string]any
		if err := yamlfile.Unmarshal(file.Name, file.Data, limits, &layer); errors.Is(err, yamlfile.ErrWrongType) {
			return nil, fmt.Errorf("%s: values must be a mapping", file.Name)
		} else if err != nil {
			return nil, err
		}
		overlay(merged, layer)
	}
	for _, a := range v.assignments {
		if err := a.applyTo(merged); err != nil {
			return nil, fmt.Errorf("the Helm parameter %s: %w", a.key, err)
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
