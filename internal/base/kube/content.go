package kube

import (
	"bytes"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// LastApplied returns the manifest that a client-side apply last gave an object, or nil if none can be read.
func LastApplied(object *unstructured.Unstructured) *unstructured.Unstructured {
	text, _ := ValueAt(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation).(string)
	applied := &unstructured.Unstructured{}
	if json.Unmarshal([]byte(text), &applied.Object) != nil || applied.Object == nil {
		return nil
	}
	return applied
}

// Holds reports whether a field's value is the one that encoding/json has encoded. That encoding is canonical.
func Holds(value any, encoded []byte) bool {
	text, err := json.Marshal(value)
	return err == nil && bytes.Equal(text, encoded)
}

// AppendKeys adds the keys at every depth of a value, in a stable order.
func AppendKeys(keys []string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			keys = AppendKeys(append(keys, key), value[key])
		}
	case []any:
		for _, item := range value {
			keys = AppendKeys(keys, item)
		}
	}
	return keys
}

// IsZero reports whether a value is there, and is one that Go's types cannot tell from none.
func IsZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value != nil && slices.Contains([]string{"null", "false", "0", `""`}, string(JSON(value)))
}

// JSON encodes an object's content or a part of it. That cannot fail, since it has come from JSON.
func JSON(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
