package match

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/ordered"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

var (
	onObject       = []fieldpath.Path{fieldpath.Of("metadata", "annotations")}
	onObjectOrPods = []fieldpath.Path{onObject[0], fieldpath.Of("spec", "template", "metadata", "annotations")}
)

// annotatedWith is met by the objects that have, in one of the places, a key that one of the globs holds.
func annotatedWith(places []fieldpath.Path, globs ...string) Condition {
	var paths []fieldpath.Path
	var tests []string
	for _, place := range places {
		for _, glob := range globs {
			path := place.Append(fieldpath.KeyStep(pattern.Glob(glob)))
			paths, tests = append(paths, path), append(tests, "any("+path.JQ()+"; . != null)")
		}
	}
	return Condition{JQ: jq.Or(tests...), Reads: paths, Filter: func(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
		return ordered.Filter(objects, func(object *unstructured.Unstructured) bool {
			return slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return path.Exists(object.Object) })
		})
	}}
}
