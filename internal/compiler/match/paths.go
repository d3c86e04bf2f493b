package match

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Paths returns the paths of a rule, without those on a pod template and without its raw jq. The empty kind
// stands for any that has no flat map of its own.
func Paths(rule *rules.Rule, kind schema.GroupKind) ([]fieldpath.Path, error) {
	var paths []fieldpath.Path
	if rule.All || slices.Contains(rule.Paths, "") {
		paths = everything()
	}
	for _, text := range rule.Paths {
		path, err := fieldpath.Parse(text, kind)
		if err != nil {
			// The parser has held the path against the kinds that the target names.
			if path, err = fieldpath.Parse(text, schema.GroupKind{}); err != nil {
				return nil, fmt.Errorf("path %q: %w", text, err)
			}
		}
		if len(path) == 0 {
			continue
		}
		for _, twin := range WithSecretTwin(resolve(path, kind), kind) {
			if (rule.OmitWhen != nil || rule.DefaultsTo != nil) && twin.IsFlatMap(kind) {
				paths = append(paths, twin) // the value is the whole map's, and names each key that goes
			} else {
				paths = append(paths, protect(twin)...)
			}
		}
	}
	keys, err := KeyPaths(rule, nil)
	return append(paths, keys...), err
}

// KeyPaths returns the paths of a rule's annotations and labels on what stands at owner: the object, or a pod template.
func KeyPaths(rule *rules.Rule, owner fieldpath.Path) ([]fieldpath.Path, error) {
	var paths []fieldpath.Path
	for _, named := range []struct {
		field string
		keys  []rules.Key
	}{{"annotations", rule.Annotations}, {"labels", rule.Labels}} {
		for _, key := range named.keys {
			keys := pattern.Glob(key.Glob)
			if key.Regex != "" {
				var err error
				if keys, err = pattern.Regex(key.Regex); err != nil {
					return nil, err
				}
			}
			paths = append(paths, protect(owner.Append(fieldpath.Of("metadata", named.field)...).Append(fieldpath.KeyStep(keys)))...)
		}
	}
	return paths, nil
}

// Custom resources that run pods keep their template where a Deployment does, but others keep a template
// of something else there.
var (
	CustomTemplate   = fieldpath.Of("spec", "template")
	CustomContainers = fieldpath.Of("spec", "template", "spec", "containers")
)

// PodTemplate returns where an object holds its pod template, if it has one.
func PodTemplate(kind schema.GroupKind, content map[string]any) (fieldpath.Path, bool) {
	if kube.IsBuiltin(kind) {
		return kube.PodTemplate(kind)
	}
	return CustomTemplate, CustomContainers.Exists(content)
}

// WithSecretTwin adds to a path in a Secret's data the same one in its stringData, and the reverse. Argo CD
// folds the two for its diff, but not for its sync.
func WithSecretTwin(path fieldpath.Path, kind schema.GroupKind) []fieldpath.Path {
	if kind != fieldpath.Secret || !path.HasPrefix("data") && !path.HasPrefix("stringData") {
		return []fieldpath.Path{path}
	}
	return []fieldpath.Path{fieldpath.Of("data").Append(path[1:]...), fieldpath.Of("stringData").Append(path[1:]...)}
}

// resolve settles whether digits are an index or a key, where the schema says.
func resolve(path fieldpath.Path, kind schema.GroupKind) fieldpath.Path {
	for i, step := range path {
		if step.Kind != fieldpath.IndexOrKey {
			continue
		}
		switch kube.SchemaOf(kind).ShapeAt(path[:i]) {
		case kube.List:
			path[i] = fieldpath.Step{Kind: fieldpath.Index, Index: step.Index}
		case kube.Map:
			path[i] = fieldpath.Step{Kind: fieldpath.Key, Key: step.Key}
		}
	}
	return path
}
