package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// judgePath says why no object of a kind has a path, or returns nil if one may.
func judgePath(path fieldpath.Path, kind objectKind) *Problem {
	switch {
	case len(path) == 0:
		return Problemf(check.WholeObject, "it names the whole object, which Argo CD cannot ignore").
			Advise("name the top-level fields, such as spec")
	case path.Is("kind"), len(path) == 1 && path[0].Kind == fieldpath.Every:
		return Problemf(check.WholeObject, "Argo CD cannot read an object without its kind").Advise("name only the fields that drift")
	}
	return judgeSchema(path, kind)
}

// judgeSchema is judgePath for a field that is read, and need not be one that can be removed.
func judgeSchema(path fieldpath.Path, kind objectKind) *Problem {
	if at, ok := flatMapIn(path, kind); ok {
		if found := judgeKey(path[:at], path[at:]); found != nil {
			return found
		}
	}
	found := judgeFields(path, kind)
	if found != nil && kind.GroupKind == applicationKind && !path.HasPrefix("metadata") {
		return judgeInApplication(path, found)
	}
	return found
}

// flatMapIn returns the length of a prefix that surely leads to a mapping of plain values, if the path goes past one.
func flatMapIn(path fieldpath.Path, kind objectKind) (int, bool) {
	for at := 1; at < len(path); at++ {
		parent := path[:at]
		// Custom resources give the other maps' names to richer things.
		if parent.IsFlatMap(kind.GroupKind) && (holdsMetadataKeys(parent) || kube.SchemaOf(kind.GroupKind).ShapeAt(parent) == kube.Map) {
			return at, true
		}
	}
	return 0, false
}

func holdsMetadataKeys(path fieldpath.Path) bool {
	return path.HasSuffix("metadata", "annotations") || path.HasSuffix("metadata", "labels")
}

// judgeKey judges the steps that follow a flat map.
func judgeKey(flatMap, rest fieldpath.Path) *Problem {
	step := rest[0]
	switch {
	case len(rest) > 1 && rest[1].Kind != fieldpath.Items:
		return impossible("the values in %s are text, which Argo CD cannot look into", flatMap).Advise("ignore the whole key")
	case step.Kind == fieldpath.Index, len(step.Where) > 0:
		return impossible("%s is a mapping, not a list", flatMap).Advise(`name a key, as in %s["example.com/key"]`, flatMap)
	case step.Kind != fieldpath.Key || isLegalKey(flatMap, step.Key):
		return nil
	case strings.Contains(step.Key, "*"):
		return impossible("the key %q is taken literally, and no key can hold a star", step.Key).
			Advise(`choose keys by pattern with .[keys[] | select(test("..."))]`)
	}
	return impossible("Kubernetes allows no key %q in %s", step.Key, flatMap).Advise("write the key as the object has it")
}

func impossible(format string, args ...any) *Problem {
	return Problemf(check.ImpossiblePath, format, args...)
}

func isLegalKey(flatMap fieldpath.Path, key string) bool {
	if len(flatMap) == 1 {
		return len(validation.IsConfigMapKey(key)) == 0
	}
	return len(validation.IsQualifiedName(strings.ToLower(key))) == 0
}

// schemaFor returns the schema that describes a path. Every kind has the same metadata.
func schemaFor(path fieldpath.Path, kind objectKind) *kube.Schema {
	if path.HasPrefix("metadata") {
		return kube.SchemaOf(fieldpath.ConfigMap)
	}
	return kind.schema
}

func judgeFields(path fieldpath.Path, kind objectKind) *Problem {
	taken, reached := schemaFor(path, kind).Walk(path)
	if taken == len(path) {
		return nil
	}
	parent, step := path[:taken], path[taken]
	if len(reached) > 1 || step.Kind != fieldpath.Key && !step.IsIndex() {
		return nil
	}
	switch shape := reached[0].Shape(); {
	case shape == kube.List:
		return Problemf(check.IndexByValue, "%s is a list, so it has no key %q", parent, step.Key).
			Advise("choose the item in jq, as in %s", howToChoose(reached[0], step.Key))
	case shape == kube.Scalar:
		return impossible("%s is a plain value, with nothing inside", parent).Advise("end the path there")
	case step.IsIndex():
		return impossible("%s is not a list", parentName(parent)).Advise("remove the index")
	}
	return judgeUnknownField(parent, step.Key, reached[0].FieldNames(), kind)
}

func howToChoose(list *kube.Schema, word string) string {
	switch key, _ := list.Merge(); {
	case list.Elem().Shape() == kube.Scalar:
		return fmt.Sprintf("[] | select(. == %q)", word)
	case key != "" && list.Elem().Field(word) == nil:
		return fmt.Sprintf("[] | select(.%s == %q)", key, word)
	}
	return "[]?"
}

// judgeUnknownField is sure only of typos: a later Kubernetes may have the field, or Git may hold it all the same.
func judgeUnknownField(parent fieldpath.Path, name string, names []string, kind objectKind) *Problem {
	absent := fmt.Sprintf("%s has no field %q", parentName(parent), name)
	nearest, near := pattern.Nearest(name, names)
	head, _, dotted := strings.Cut(name, ".")
	switch {
	case near && pattern.IsTypo(name, nearest):
		return impossible("%s", absent).Advise("did you mean %q?", nearest)
	case dotted && slices.Contains(names, head):
		return impossible("%s", absent).Advise("give each field a step of its own")
	}
	source := "in its CRD"
	if kube.IsBuiltin(kind.GroupKind) || parent.HasPrefix("metadata") {
		source = "as of Kubernetes 1.32"
	}
	return Problemf(check.UnknownPath, "%s %s", absent, source).Advise("check the path against a live object")
}

func parentName(parent fieldpath.Path) string {
	if len(parent) == 0 {
		return "the object"
	}
	return parent.String()
}
