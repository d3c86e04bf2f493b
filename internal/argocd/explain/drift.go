package explain

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A Drift is a change that no rule hides.
type Drift struct {
	Pair compare.Pair
	compare.Change
	// Refusal says why no rule is offered for it, or is empty if one is.
	Refusal string

	object   *object
	inReport *compare.Change
}

// A location is the same for a change in every report.
type location struct {
	object kube.Key
	field  string
}

func (d Drift) location() location { return location{d.Pair.Key, d.Field} }

// Evidence words the change, without any value that could be a credential.
func (d Drift) Evidence() string {
	shown := d.ForGit(d.Pair.GroupKind)
	return shown.Field + ": " + shown.Describe()
}

// GeneralField names the field in every item of its lists, as in spec.rules[*].backendRefs[*].weight.
func (d Drift) GeneralField() string { return d.generalPath().String() }

func (d Drift) generalPath() fieldpath.Path {
	path := slices.Clone(d.Steps)
	for i, step := range path {
		if step.OnLists() {
			path[i] = fieldpath.Step{Kind: fieldpath.Every}
		}
	}
	return path
}

// valueIn returns the field's value in a version of the object, or nil if that lacks it.
func (d Drift) valueIn(version *unstructured.Unstructured) any {
	if version == nil {
		return nil
	}
	_, value := d.object.fields.Find(d.Steps, version.Object)
	return value
}

// inGit returns the value as the manifest has it. The change's own is the one that Argo CD predicts.
func (d Drift) inGit() any { return d.valueIn(d.Pair.Desired) }

func (d Drift) isInList() bool { return slices.ContainsFunc(d.Steps, fieldpath.Step.OnLists) }

func (d Drift) isListItem() bool { return d.Steps.Last().OnLists() }

func isEqual(a, b any) bool {
	return (a == nil) == (b == nil) && string(kube.JSON(a)) == string(kube.JSON(b))
}

func isNull(value any) bool { return string(kube.JSON(value)) == "null" }
