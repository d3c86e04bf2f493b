package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
)

// A Shape is the form of a parameter's value.
type Shape string

// The shapes. A Boolean is given as a string.
const (
	String  Shape = "string"
	Boolean Shape = "boolean"
	Array   Shape = "array"
	Map     Shape = "map"
)

// A Parameter is something that an app's author may set. Each is named after the Application's own field.
type Parameter struct {
	Name        string
	Shape       Shape
	Description string

	// add takes a string or a boolean, one item of an array, or one KEY=VALUE of a map.
	add func(o *options, value string) error
}

// Parameters lists every parameter.
func Parameters() []Parameter {
	return []Parameter{
		text("rulesFile", "The app's rules file, in place of driftrules.yaml. It is relative to the app's folder, or with a leading slash to the repository.",
			func(o *options, v string) { o.rulesFile = v }),
		text("helm.releaseName", "The Helm release's name, in place of the Application's.",
			func(o *options, v string) { o.helm.ReleaseName = v }),
		array("helm.valueFiles", "Values files, the last of which wins. Each is relative to the chart, or with a leading slash to the repository.",
			func(o *options, v string) { o.helm.ValueFiles = append(o.helm.ValueFiles, v) }),
		text("helm.values", "Values as YAML. They override the files.",
			func(o *options, v string) { o.helm.Values, o.helm.ValuesObject = v, nil }),
		pairs("helm.parameters", "Single values, as for helm --set. They override all others.",
			func(o *options, k, v string) {
				o.helm.Parameters = append(o.helm.Parameters, v1alpha1.HelmParameter{Name: k, Value: v})
			}),
		boolean("helm.skipCrds", "Leaves out the chart's crds folder.",
			func(o *options, v bool) { o.helm.SkipCrds = v }),
		boolean("helm.skipTests", "Leaves out the chart's test hooks.",
			func(o *options, v bool) { o.helm.SkipTests = v }),
		array("kustomize.images", "Image overrides, as for kustomize edit set image: NAME:TAG, NAME@DIGEST or NAME=NEW[:TAG].",
			func(o *options, v string) {
				o.kustomize.Images = append(o.kustomize.Images, v1alpha1.KustomizeImage(v))
			}),
		text("kustomize.namePrefix", "Replaces the kustomization's namePrefix.",
			func(o *options, v string) { o.kustomize.NamePrefix = v }),
		text("kustomize.nameSuffix", "Replaces the kustomization's nameSuffix.",
			func(o *options, v string) { o.kustomize.NameSuffix = v }),
		text("kustomize.namespace", "Replaces the kustomization's namespace.",
			func(o *options, v string) { o.kustomize.Namespace = v }),
		boolean("directory.recurse", "Reads subfolders too.",
			func(o *options, v bool) { o.directory.Recurse = v }),
		text("directory.include", "Reads only files whose path in the app's folder matches this glob. Braces hold alternatives, and * crosses slashes.",
			func(o *options, v string) { o.directory.Include = v }),
		text("directory.exclude", "Leaves out files that match this glob, even if they are included.",
			func(o *options, v string) { o.directory.Exclude = v }),
		pairs("jsonnet.extVars", "Jsonnet's external variables, as strings.",
			func(o *options, k, v string) {
				o.directory.Jsonnet.ExtVars = append(o.directory.Jsonnet.ExtVars, v1alpha1.JsonnetVar{Name: k, Value: v})
			}),
		pairs("jsonnet.tlas", "Jsonnet's top-level arguments, as strings.",
			func(o *options, k, v string) {
				o.directory.Jsonnet.TLAs = append(o.directory.Jsonnet.TLAs, v1alpha1.JsonnetVar{Name: k, Value: v})
			}),
		array("jsonnet.libs", "Folders to import from, relative to the repository.",
			func(o *options, v string) { o.directory.Jsonnet.Libs = append(o.directory.Jsonnet.Libs, v) }),
	}
}

func text(name, description string, set func(*options, string)) Parameter {
	return Parameter{name, String, description, func(o *options, value string) error {
		set(o, value)
		return nil
	}}
}

func array(name, description string, add func(*options, string)) Parameter {
	parameter := text(name, description, add)
	parameter.Shape = Array
	return parameter
}

func boolean(name, description string, set func(*options, bool)) Parameter {
	return Parameter{name, Boolean, description, func(o *options, value string) error {
		on, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(value)))
		if err != nil {
			return fmt.Errorf("want true or false, not %q", value)
		}
		set(o, on)
		return nil
	}}
}

func pairs(name, description string, add func(o *options, key, value string)) Parameter {
	return Parameter{name, Map, description, func(o *options, pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return errors.New("want a map, or KEY=VALUE")
		}
		add(o, key, value)
		return nil
	}}
}

// set applies one parameter. An empty value, which Argo CD's form sends for a cleared field, changes nothing.
func (o *options) set(given v1alpha1.ApplicationSourcePluginParameter) error {
	parameter, err := lookUp(given.Name)
	if err != nil {
		return err
	}
	values, err := parameter.values(given)
	for _, value := range values {
		if value != "" && err == nil {
			err = parameter.add(o, value)
		}
	}
	if err != nil {
		return fmt.Errorf("the parameter %s: %w", parameter.Name, err)
	}
	return nil
}

func lookUp(name string) (Parameter, error) {
	var names []string
	for _, parameter := range Parameters() {
		if strings.EqualFold(parameter.Name, name) {
			return parameter, nil
		}
		names = append(names, parameter.Name)
	}
	return Parameter{}, fmt.Errorf("unknown parameter %q; the parameters are %s", name, strings.Join(names, ", "))
}

func (p Parameter) values(given v1alpha1.ApplicationSourcePluginParameter) ([]string, error) {
	var values []string
	if given.String_ != nil {
		values = append(values, *given.String_)
	}
	if given.OptionalArray != nil && len(given.Array) > 0 {
		if p.Shape != Array && p.Shape != Map {
			return nil, errors.New("want a string, not an array")
		}
		values = append(values, given.Array...)
	}
	if given.OptionalMap != nil && len(given.Map) > 0 {
		if p.Shape != Map {
			return nil, errors.New("it cannot be a map")
		}
		for _, key := range slices.Sorted(maps.Keys(given.Map)) {
			values = append(values, key+"="+given.Map[key])
		}
	}
	return values, nil
}
