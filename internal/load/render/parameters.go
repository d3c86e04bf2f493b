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
	add func(value string) error
}

// Parameters lists every parameter.
func Parameters() []Parameter { return new(options).parameters() }

// parameters lists every parameter, each bound to its field of o.
func (o *options) parameters() []Parameter {
	jsonnet := &o.directory.Jsonnet
	helmParameter := func(name, value string) v1alpha1.HelmParameter {
		return v1alpha1.HelmParameter{Name: name, Value: value}
	}
	variable := func(name, value string) v1alpha1.JsonnetVar { return v1alpha1.JsonnetVar{Name: name, Value: value} }
	return []Parameter{
		text("rulesFile", &o.rulesFile, "The app's rules file, in place of driftrules.yaml. "+
			"It is relative to the app's folder, or with a leading slash to the repository."),
		text("helm.releaseName", &o.helm.ReleaseName, "The Helm release's name, in place of the Application's."),
		array("helm.valueFiles", &o.helm.ValueFiles,
			"Values files, the last of which wins. Each is relative to the chart, or with a leading slash to the repository."),
		{"helm.values", String, "Values as YAML. They override the files.", func(value string) error {
			o.helm.Values, o.helm.ValuesObject = value, nil
			return nil
		}},
		pairs("helm.parameters", &o.helm.Parameters, helmParameter, "Single values, as for helm --set. They override all others."),
		boolean("helm.skipCrds", &o.helm.SkipCrds, "Leaves out the chart's crds folder."),
		boolean("helm.skipTests", &o.helm.SkipTests, "Leaves out the chart's test hooks."),
		array("kustomize.images", &o.kustomize.Images,
			"Image overrides, as for kustomize edit set image: NAME:TAG, NAME@DIGEST or NAME=NEW[:TAG]."),
		text("kustomize.namePrefix", &o.kustomize.NamePrefix, "Replaces the kustomization's namePrefix."),
		text("kustomize.nameSuffix", &o.kustomize.NameSuffix, "Replaces the kustomization's nameSuffix."),
		text("kustomize.namespace", &o.kustomize.Namespace, "Replaces the kustomization's namespace."),
		boolean("directory.recurse", &o.directory.Recurse, "Reads subfolders too."),
		text("directory.include", &o.directory.Include,
			"Reads only files whose path in the app's folder matches this glob. Braces hold alternatives, and * crosses slashes."),
		text("directory.exclude", &o.directory.Exclude, "Leaves out files that match this glob, even if they are included."),
		pairs("jsonnet.extVars", &jsonnet.ExtVars, variable, "Jsonnet's external variables, as strings."),
		pairs("jsonnet.tlas", &jsonnet.TLAs, variable, "Jsonnet's top-level arguments, as strings."),
		array("jsonnet.libs", &jsonnet.Libs, "Folders to import from, relative to the repository."),
	}
}

func text(name string, field *string, description string) Parameter {
	return Parameter{name, String, description, func(value string) error {
		*field = value
		return nil
	}}
}

func array[List ~[]Item, Item ~string](name string, field *List, description string) Parameter {
	return Parameter{name, Array, description, func(value string) error {
		*field = append(*field, Item(value))
		return nil
	}}
}

func boolean(name string, field *bool, description string) Parameter {
	return Parameter{name, Boolean, description, func(value string) (err error) {
		if *field, err = strconv.ParseBool(strings.ToLower(strings.TrimSpace(value))); err != nil {
			return fmt.Errorf("want true or false, not %q", value)
		}
		return nil
	}}
}

func pairs[Item any](name string, field *[]Item, item func(key, value string) Item, description string) Parameter {
	return Parameter{name, Map, description, func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return errors.New("want a map, or KEY=VALUE")
		}
		*field = append(*field, item(key, value))
		return nil
	}}
}

// set applies one parameter. An empty value, which Argo CD's form sends for a cleared field, changes nothing.
func (o *options) set(given v1alpha1.ApplicationSourcePluginParameter) error {
	parameter, err := o.lookUp(given.Name)
	if err != nil {
		return err
	}
	values, err := parameter.values(given)
	for _, value := range values {
		if value != "" && err == nil {
			err = parameter.add(value)
		}
	}
	if err != nil {
		return fmt.Errorf("the parameter %s: %w", parameter.Name, err)
	}
	return nil
}

func (o *options) lookUp(name string) (Parameter, error) {
	var names []string
	for _, parameter := range o.parameters() {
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
