package apiserver

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A Rejection is why the API server would refuse an object.
type Rejection struct {
	// CRD is set if the fault is in the CustomResourceDefinition of this name, and not in the object.
	CRD string
	// Field is empty if the fault has none. Otherwise Reason quotes no value.
	Field, Reason string
}

func (r *Rejection) Error() string {
	text := strings.TrimPrefix(r.Field+": "+r.Reason, ": ")
	if r.CRD != "" {
		return "the CustomResourceDefinition " + r.CRD + " is malformed: " + text
	}
	return text
}

// AsRejection returns the Rejection in an error, or the one that a schema's complaint in it amounts to.
func AsRejection(err error) (*Rejection, bool) {
	if faults, ok := errors.AsType[typed.ValidationErrors](err); ok && len(faults) > 0 {
		first := slices.MinFunc(faults, func(a, b typed.ValidationError) int { return strings.Compare(a.Path, b.Path) })
		reason, _, _ := strings.Cut(first.ErrorMessage, ", got ") // what follows is the value, in Go's syntax
		return &Rejection{Field: strings.TrimPrefix(first.Path, "."), Reason: reason}, true
	}
	return errors.AsType[*Rejection](err)
}

func reject(err error) error {
	if rejection, ok := AsRejection(err); ok {
		return rejection
	}
	return &Rejection{Reason: err.Error()}
}

func fits(types typed.ParseableType, object *unstructured.Unstructured, options ...typed.ValidationOptions) error {
	if _, err := types.FromUnstructured(object.Object, options...); err != nil {
		return reject(err)
	}
	return nil
}

// decode fills the Go value that into points to, and passes over unknown fields.
func decode(content map[string]any, into any) error {
	err := kubejson.Unmarshal(kube.JSON(content), into)
	if err == nil {
		return nil
	}
	// A malformed quantity's error, for one, does not say where it is.
	path := failingField(content, func(part any) bool {
		scratch := reflect.New(reflect.TypeOf(into).Elem()).Interface()
		if partErr := kubejson.Unmarshal(kube.JSON(part), scratch); partErr != nil {
			err = partErr
			return true
		}
		return false
	})
	reason := err.Error()
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		reason = "expected " + jsonTypeOf(mismatch.Type)
	}
	return &Rejection{Field: path.String(), Reason: reason}
}

// failingField returns the path to a field that fails with nothing else beside it.
func failingField(value any, fails func(any) bool) fieldpath.Path {
	for step, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(value) {
		failsAlone := func(child any) bool {
			if step.Kind == fieldpath.Key {
				return fails(map[string]any{step.Key: child})
			}
			return fails([]any{child})
		}
		if !failsAlone(child) {
			continue
		}
		_, isMap := child.(map[string]any)
		if _, isList := child.([]any); isMap && failsAlone(map[string]any{}) || isList && failsAlone([]any{}) {
			return fieldpath.Path{step}
		}
		return fieldpath.Path{step}.Append(failingField(child, failsAlone)...)
	}
	return nil
}

func jsonTypeOf(goType reflect.Type) string {
	switch kind := goType.Kind(); {
	case kind == reflect.Struct || kind == reflect.Map:
		return "map"
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return "base64 string"
	case kind == reflect.Slice:
		return "list"
	default:
		return kind.String()
	}
}
