package match

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/ordered"
)

// A toggle is a label or an annotation with a value, given in lower case, that counts in any case.
type toggle struct{ key, value string }

var metadataMaps = []string{"labels", "annotations"}

// switchedBy is met by the objects that carry one of the toggles.
func switchedBy(toggles ...toggle) Condition {
	var condition Condition
	var tests []string
	for _, t := range toggles {
		for _, field := range metadataMaps {
			condition.Reads = append(condition.Reads, fieldpath.Of("metadata", field, t.key))
		}
		tests = append(tests, fmt.Sprintf("any((.metadata.labels, .metadata.annotations)[%s]? | strings; ascii_downcase == %s)",
			jq.Quote(t.key), jq.Quote(t.value)))
	}
	condition.JQ = jq.Or(tests...)
	condition.Filter = func(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
		return ordered.Filter(objects, func(object *unstructured.Unstructured) bool {
			return slices.ContainsFunc(toggles, func(t toggle) bool { return t.isOn(object) })
		})
	}
	return condition
}

func (t toggle) isOn(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(metadataMaps, func(field string) bool {
		value, _, _ := unstructured.NestedString(object.Object, "metadata", field, t.key)
		return strings.EqualFold(value, t.value)
	})
}
