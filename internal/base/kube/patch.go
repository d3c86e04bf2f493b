package kube

import (
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// A Patch is an RFC 6902 patch that moves no list item, so its operations hold in any order.
type Patch []Operation

// An Operation is one step of a Patch.
type Operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// The values of Op.
const (
	Add     = "add"
	Remove  = "remove"
	Replace = "replace"
)

// Distinct keeps the first operation on each path.
func (p Patch) Distinct() Patch {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(p), func(operation Operation) bool {
		repeated := seen[operation.Path]
		seen[operation.Path] = true
		return repeated
	})
}

// Apply returns a patched copy of an object.
func (p Patch) Apply(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	text, err := json.Marshal(p.Distinct())
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, err
	}
	if text, err = json.Marshal(object.Object); err != nil {
		return nil, err
	}
	if text, err = patch.Apply(text); err != nil {
		return nil, err
	}
	patched := &unstructured.Unstructured{}
	return patched, utiljson.Unmarshal(text, &patched.Object)
}
