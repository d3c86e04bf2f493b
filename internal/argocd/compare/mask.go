package compare

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// The two masks differ, so that a changed value still shows as changed.
const (
	desiredMask = "*** (desired)"
	liveMask    = "*** (live)"
)

// isSecret also holds for a Secret whose apiVersion or kind is mistyped.
func isSecret(kind schema.GroupKind) bool { return strings.EqualFold(kind.Kind, "Secret") }

// isOneValue reports whether a Secret has one value at a path, whatever its shape: JSON that was left unquoted is a
// mapping, and its keys are no less secret.
func isOneValue(path fieldpath.Path, value any) bool {
	if path.HasPrefix("metadata") {
		path = path[1:]
	}
	return len(path) > 1 || !isMap(value)
}

// masked returns the value at a path of a Secret, with a mask for all that is not known to be harmless.
func masked(path fieldpath.Path, value any, mask string) any {
	if keys, ok := value.(map[string]any); ok && !isOneValue(path, value) {
		hidden := make(map[string]any, len(keys))
		for key, child := range keys {
			hidden[key] = masked(path.Append(fieldpath.Of(key)...), child, mask)
		}
		return hidden
	}
	if value == nil || isHarmless(path, value) {
		return value
	}
	return mask
}

// plainMetadata are the fields of metadata that hold nothing of a user's choice but names. Any other key there may be
// a Secret's data, indented too far.
var plainMetadata = []string{
	"name", "generateName", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
	"finalizers", "ownerReferences",
}

func isHarmless(path fieldpath.Path, value any) bool {
	text, isText := value.(string)
	switch key := path.Last().Key; {
	case isMap(value):
		return false
	case len(path) == 3 && path.HasPrefix("metadata", "annotations"):
		// Tools other than kubectl keep copies of the object too, and OpenShift keeps a token.
		return isText && !strings.Contains(text, "{") && key != corev1.LastAppliedConfigAnnotation &&
			key != "openshift.io/token-secret.value"
	case len(path) == 3 && path.HasPrefix("metadata", "labels"):
		return isText
	case len(path) == 2 && path.HasPrefix("metadata"):
		return slices.Contains(plainMetadata, key)
	}
	return path.Is("type") || path.Is("immutable") || path.Is("apiVersion")
}
