package kube

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// errNotAnObject is wrapped by the error for a document that is well formed, but no Kubernetes object.
var errNotAnObject = errors.New("not a Kubernetes object")

// ParseObjects reads the objects in YAML or JSON, with the items of a List in its place. Empty documents are skipped.
// The error is a *yamlfile.Error that never quotes the input, and comes with the objects that stand before the fault.
func ParseObjects(name string, data []byte, limits settings.Limits) (objects []*unstructured.Unstructured, err error) {
	err = yamlfile.Decode(name, data, limits, func(content any) (err error) {
		objects, err = AppendObjects(objects, content)
		return err
	})
	return objects, err
}

// AppendObjects adds the object in a decoded document, or the items of a List. A null adds nothing.
func AppendObjects(objects []*unstructured.Unstructured, value any) ([]*unstructured.Unstructured, error) {
	if value == nil {
		return objects, nil
	}
	content, ok := value.(map[string]any)
	if !ok {
		return objects, fmt.Errorf("%w: the document is not a mapping", errNotAnObject)
	}
	object := &unstructured.Unstructured{Object: content}
	if object.GetKind() == "" {
		return objects, fmt.Errorf("%w: it has no kind", errNotAnObject)
	}
	items, isList := listItems(content)
	if !isList {
		return append(objects, object), nil
	}
	for _, item := range items {
		var err error
		if objects, err = AppendObjects(objects, item); err != nil {
			return objects, err
		}
	}
	return objects, nil
}

// listItems recognises a list as Argo CD does: by an items array, or by null items and nothing else.
func listItems(content map[string]any) ([]any, bool) {
	value, has := content["items"]
	if items, ok := value.([]any); ok {
		return items, true
	}
	_, hasSpec := content["spec"]
	_, hasStatus := content["status"]
	return nil, has && value == nil && !hasSpec && !hasStatus
}

// WriteObjects prints objects as a stream of YAML documents.
func WriteObjects(w io.Writer, objects []*unstructured.Unstructured) error {
	var out bytes.Buffer
	for _, object := range objects {
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return fmt.Errorf("%s: %w", KeyOf(object), err)
		}
		out.WriteString("---\n")
		out.Write(document)
	}
	_, err := out.WriteTo(w)
	return err
}

// Texts returns a flat map, such as the labels. Unlike GetLabels, it does not lose all of its values to one
// that is not a string.
func Texts(object *unstructured.Unstructured, keys ...string) map[string]string {
	content, _ := ValueAt(object.Object, keys...).(map[string]any)
	texts := make(map[string]string, len(content))
	for key := range content {
		if text, ok := fieldpath.TextAt(content, key); ok {
			texts[key] = text
		}
	}
	return texts
}

// ValueAt follows keys down through mappings, and returns nil if one is missing. The value is no copy.
func ValueAt(content map[string]any, keys ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(content, keys...)
	return value
}

// SetAt sets a field, and makes the mappings on the way where they are absent or null, as charts often leave them.
func SetAt(content map[string]any, value any, keys ...string) error {
	for _, key := range keys[:len(keys)-1] {
		if content[key] == nil {
			content[key] = map[string]any{}
		}
		child, ok := content[key].(map[string]any)
		if !ok {
			return fmt.Errorf("%s is not a mapping", key)
		}
		content = child
	}
	content[keys[len(keys)-1]] = value
	return nil
}

// RemoveAnnotation removes an annotation, and the map of them if that was the last.
func RemoveAnnotation(object *unstructured.Unstructured, key string) {
	annotations, _ := ValueAt(object.Object, "metadata", "annotations").(map[string]any)
	if _, ok := annotations[key]; !ok {
		return
	}
	if delete(annotations, key); len(annotations) == 0 {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
	}
}
