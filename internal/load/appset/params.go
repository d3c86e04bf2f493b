package appset

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// params fill the template for one Application. Their Go types are Argo CD's, since templates can tell them apart:
// numbers are float64, and labels and values are map[string]string.
type params = map[string]any

// decode reads free-form content into a type.
func decode[T any](content any) (result T, err error) {
	data, err := json.Marshal(content)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	return result, plainTypeError(err)
}

func plainTypeError(err error) error {
	var mismatch *stdjson.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		return err
	}
	want := "a number"
	switch mismatch.Type.Kind() {
	case reflect.String:
		want = "a string"
	case reflect.Bool:
		want = "true or false"
	case reflect.Slice:
		want = "a list"
	case reflect.Map, reflect.Struct:
		want = "a mapping"
	}
	if mismatch.Field == "" {
		return fmt.Errorf("want %s, got %s", want, mismatch.Value)
	}
	return fmt.Errorf("%s: want %s, got %s", mismatch.Field, want, mismatch.Value)
}

// parseYAML reads YAML with Argo CD's library, once its aliases are known to be harmless.
func parseYAML[T any](name string, text []byte, limits settings.Limits) (result T, err error) {
	if err := yamlfile.CheckAliases(name, text, limits); err != nil {
		return result, err
	}
	if err := yaml.Unmarshal(text, &result); err != nil {
		return result, fmt.Errorf("%s: %w", name, plainTypeError(err))
	}
	return result, nil
}

// clone copies a mapping and everything in it.
func clone(p params) params {
	copied := maps.Clone(p)
	for key, value := range copied {
		copied[key] = cloneValue(value)
	}
	return copied
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return clone(value)
	case map[string]string:
		return maps.Clone(value)
	case []any:
		copied := slices.Clone(value)
		for i := range copied {
			copied[i] = cloneValue(copied[i])
		}
		return copied
	}
	return value
}

// flatten gives each scalar as text, under its keys and indexes joined by dots.
func flatten(p params) params {
	flat := make(params, len(p))
	var add func(key string, value any)
	add = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				add(key+"."+name, field)
			}
		case map[string]string:
			for name, field := range value {
				flat[key+"."+name] = field
			}
		case []any:
			for i, item := range value {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range p {
		add(key, value)
	}
	return flat
}

// setGroup adds a group of texts: as a mapping for Go templates, and as "name.key" otherwise.
func (e *expansion) setGroup(p params, name string, texts map[string]string) {
	if len(texts) > 0 && e.spec.GoTemplate {
		p[name] = maps.Clone(texts)
		return
	}
	for key, text := range texts {
		p[name+"."+key] = text
	}
}

// addValues adds a generator's values, which are templates of the other parameters, but not of each other.
func (e *expansion) addValues(p params, values map[string]string) error {
	rendered := make(map[string]string, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var err error
		if rendered[key], err = e.templates.text(values[key], p); err != nil {
			return fmt.Errorf("values.%s: %w", key, err)
		}
	}
	e.setGroup(p, "values", rendered)
	return e.templates.retain(rendered)
}
