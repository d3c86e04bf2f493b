package appset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// templateOf returns a generator's own template, with the set's in every field that it leaves empty.
func (e *expansion) templateOf(generator any) (map[string]any, error) {
	own, _ := generator.(map[string]any)
	template, _ := fillEmpty(own["template"], e.spec.Template).(map[string]any)
	if len(template) == 0 {
		return nil, errors.New("spec.template is missing")
	}
	if _, err := decode[v1alpha1.ApplicationSetTemplate](template); err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	return template, nil
}

func fillEmpty(own, fallback any) any {
	ownFields, isMap := own.(map[string]any)
	if !isMap {
		if fallback != nil && isEmpty(own) {
			return fallback
		}
		return own
	}
	filled := maps.Clone(ownFields)
	fallbackFields, _ := fallback.(map[string]any)
	for key, value := range fallbackFields {
		if key != valuesObject || filled[key] == nil {
			filled[key] = fillEmpty(filled[key], value)
		}
	}
	return filled
}

// Argo CD's types hold this field of a Helm source as one opaque value.
const valuesObject = "valuesObject"

// isEmpty reports whether Argo CD's types would hold a zero value.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if !isEmpty(field) || key == valuesObject && field != nil {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}

func (e *expansion) application(template map[string]any, p params) (*unstructured.Unstructured, error) {
	app := clone(template)
	if len(p) > 0 { // without parameters, Argo CD takes the template as it stands
		rendered, err := e.templates.tree(template, p)
		if err != nil {
			return nil, fmt.Errorf("template: %w", err)
		}
		app = rendered.(map[string]any)
	}
	project, _ := kube.ValueAt(app, "spec", "project").(string)
	if e.spec.TemplatePatch != nil {
		name := kube.ValueAt(app, "metadata", "name")
		var err error
		if app, err = e.patch(app, p); err != nil {
			return nil, fmt.Errorf("templatePatch, for %.300q: %w", fmt.Sprint(name), err)
		}
	}
	// A patch cannot change the project.
	if err := kube.SetAt(app, cmp.Or(project, v1alpha1.DefaultAppProjectName), "spec", "project"); err != nil {
		return nil, err
	}
	// Empty options do not decide the source's type. Argo CD leaves them in place where there are several sources.
	if source, ok := kube.ValueAt(app, "spec", "source").(map[string]any); ok {
		for _, options := range []string{"helm", "kustomize", "directory"} {
			if isEmpty(source[options]) {
				delete(source, options)
			}
		}
	}
	metadata := map[string]any{}
	for _, key := range []string{"name", "labels", "annotations"} {
		if value := kube.ValueAt(app, "metadata", key); value != nil {
			metadata[key] = value
		}
	}
	result := &unstructured.Unstructured{Object: map[string]any{"metadata": metadata, "spec": app["spec"]}}
	result.SetGroupVersionKind(v1alpha1.ApplicationSchemaGroupVersionKind)
	result.SetNamespace(e.namespace)
	return result, e.templates.retain(result.Object)
}

func (e *expansion) patch(app map[string]any, p params) (map[string]any, error) {
	text, err := e.templates.text(*e.spec.TemplatePatch, p)
	if err != nil {
		return nil, err
	}
	if err := yamlfile.CheckAliases("the patch", []byte(text), e.Limits); err != nil {
		return nil, err
	}
	if text, err = utils.ConvertYAMLToJSON(text); err != nil {
		return nil, err
	}
	var patch map[string]any
	if err := cmp.Or(json.Unmarshal([]byte(text), &v1alpha1.Application{}), json.Unmarshal([]byte(text), &patch)); err != nil {
		return nil, plainTypeError(err)
	}
	return strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(app, patch, patchSchema{})
}

// patchSchema stands for the Application type of any version: mappings are merged, and lists are replaced.
type patchSchema struct{ opaque bool }

func (patchSchema) Name() string { return "Application" }

func (s patchSchema) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if s.opaque {
		return nil, strategicpatch.PatchMeta{}, fmt.Errorf("the template sets valuesObject.%s too, and Argo CD cannot merge the two", key)
	}
	return patchSchema{opaque: key == valuesObject}, strategicpatch.PatchMeta{}, nil
}

func (s patchSchema) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return s.LookupPatchMetadataForStruct(key)
}
