package diagnose

import (
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

var (
	applicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	// Applications is the scope of an ApplicationSet's ignoreApplicationDifferences.
	Applications = match.Scope{}.OfKind(applicationKind)

	applicationSchema = sync.OnceValue(kube.SchemaOfType[v1alpha1.Application])
	setSchema         = sync.OnceValue(kube.SchemaOfType[v1alpha1.ApplicationSet])
)

// judgeInApplication holds a path against Argo CD 2's type, so a field that is merely unknown may be a newer one.
func judgeInApplication(path fieldpath.Path, found *Problem) *Problem {
	taken, _ := applicationSchema().Walk(path)
	parent, step := path[:taken], path[taken]
	switch {
	case parent.Is("spec") && setSchema().Field("spec").Field(step.Key) != nil:
		advice := "name a field of the Application, such as /spec/syncPolicy"
		if inner, ok := path[2:].Pointer(); ok && len(path) > 2 && (step.Key == "template" || step.Key == "templatePatch") {
			advice = "name the Application's own field, " + inner
		}
		return impossible("spec.%s is a field of an ApplicationSet, and no Application has it", step.Key).Advise("%s", advice)
	// These two encode themselves, which hides their fields.
	case parent.HasSuffix("destination"), taken > 2 && parent[:taken-1].HasSuffix("plugin", "parameters"):
		return nil
	case found.Check == check.UnknownPath && taken > 1:
		return nil
	}
	return found
}

// JudgeInSet returns a verdict for each ignore of an ApplicationSet's ignoreApplicationDifferences.
func (in Installation) JudgeInSet(ignores []stored.Ignore) []Verdict {
	verdicts := in.Texts(ignores)
	for i, ignore := range onceFixed(ignores, verdicts) {
		for _, path := range ignore.Reach().Paths {
			if warning := warningInSet(path); warning != nil && verdicts[i].Warnings == nil {
				verdicts[i].Warnings = []*Problem{warning}
			}
		}
	}
	return verdicts
}

// warningInSet follows the ApplicationSet controller, which sends a merge patch. That replaces a list whole.
func warningInSet(path fieldpath.Path) *Problem {
	if path.Is("spec") {
		return broad("no change to the template reaches an existing Application", "name the fields that people may change")[0]
	}
	isList := func(s *kube.Schema) bool { return s.Shape() == kube.List }
	for at := 1; at < len(path); at++ {
		isWholeList := at == len(path)-1 && path[at].Kind == fieldpath.Every
		if taken, reached := applicationSchema().Walk(path[:at]); taken == at && slices.ContainsFunc(reached, isList) && !isWholeList {
			const cause = "the set's controller replaces the whole list %s when anything else in it changes, which resets this field"
			return Problemf(check.ResetList, cause, path[:at]).Advise("keep the value in the ApplicationSet, or ignore the whole list")
		}
	}
	return nil
}
