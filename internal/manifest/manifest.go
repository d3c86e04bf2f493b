// Package manifest reads and writes Kubernetes objects.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/yamlfile"
)

// errNotAnObject is wrapped by the error for a document that is well formed, but no Kubernetes object.
var errNotAnObject = errors.New("not a Kubernetes object")

// Parse reads the objects in YAML or JSON, with the items of a List in its place, and types values as
// Kubernetes does. Empty documents are skipped. The error is a *yamlfile.Error that never quotes the
// input, and comes with the objects that stand before the fault.
func Parse(name string, data []byte, limits yamlfile.Limits) ([]*unstructured.Unstructured, error) {
	if err := limits.CheckSize(name, len(data)); err != nil {
		return nil, err
	}
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, &yamlfile.Error{File: name, Err: err}
	}
	if err := yamlfile.CheckAliases(name, text, limits); err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for line, document := range documents(text) {
		values, err := decode(document)
		if err != nil {
			return objects, yamlfile.SyntaxError(name, line, err).In(document)
		}
		for _, value := range values {
			if deeperThan(value, limits.Nesting.Max) {
				return objects, &yamlfile.Error{File: name, Line: line, Err: limits.TooDeep()}
			}
			if objects, err = Append(objects, value); err != nil {
				return objects, &yamlfile.Error{File: name, Line: line, Err: err}
			}
		}
	}
	return objects, nil
}

// Append adds the object in a decoded document, or the items of a List. A null adds nothing.
func Append(objects []*unstructured.Unstructured, value any) ([]*unstructured.Unstructured, error) {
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
		if objects, err = Append(objects, item); err != nil {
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

// Write prints objects as a stream of YAML documents.
func Write(w io.Writer, objects []*unstructured.Unstructured) error {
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
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, keys...)
	content, _ := value.(map[string]any)
	texts := make(map[string]string, len(content))
	for key := range content {
		if text, ok := fieldpath.TextAt(content, key); ok {
			texts[key] = text
		}
	}
	return texts
}
