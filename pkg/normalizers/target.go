package normalizers

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A target is where a rule applies: a scope, less what a guard leaves out.
type target struct {
	rule  *rules.Rule
	scope match.Scope
	guard match.Guard
	// hasManifests is set if the manifests are at hand, and kinds then holds the target's objects.
	hasManifests bool
	kinds        []match.KindGroup
}

func objectTarget(rule *rules.Rule, object *match.Object, withNamespace bool) target {
	scope := match.Scope{Group: object.Group, Kind: object.Kind, Name: object.Name}
	if withNamespace {
		scope.Namespace = object.Namespace
	}
	return target{rule: rule, scope: scope, hasManifests: true, kinds: match.ByKind(object)}
}

// kind returns the target's one kind, or the empty kind if it has several.
func (s target) kind() schema.GroupKind {
	set := s.scope.Kinds()
	if kind, ok := set.Only(); ok {
		return kind
	}
	if name, ok := set.Kind.Literal(); ok && set.Builtins() == nil {
		return schema.GroupKind{Group: s.scope.Group, Kind: name}
	}
	return schema.GroupKind{}
}

// unlikeOthers are the built-in kinds with flat maps of their own, or a pod template in a field of their own.
var unlikeOthers = []schema.GroupKind{
	fieldpath.ConfigMap, fieldpath.Secret, fieldpath.Service, {Group: "batch", Kind: "CronJob"}, {Kind: "PodTemplate"},
}

// specialKinds splits a target of several kinds into those that may need paths of their own.
func (s target) specialKinds() []target {
	if !s.kind().Empty() {
		return nil
	}
	var targets []target
	for _, p := range s.kinds {
		targets = append(targets, target{rule: s.rule, scope: s.scope.OfKind(p.Kind), hasManifests: true, kinds: []match.KindGroup{p}})
	}
	for _, kind := range unlikeOthers {
		if !s.hasManifests && s.scope.Kinds().Has(kind) {
			targets = append(targets, target{rule: s.rule, scope: s.scope.OfKind(kind), guard: s.guard})
		}
	}
	return targets
}

func (s target) podTemplate() (fieldpath.Path, bool) {
	kind := s.kind()
	if kind.Empty() || kube.IsBuiltin(kind) {
		return kube.PodTemplate(kind)
	}
	// The objects of one kind are alike in whether they can have one.
	return match.CustomTemplate, slices.ContainsFunc(s.kinds, func(p match.KindGroup) bool { return p.RunsPods })
}

// pointerIsExact reports whether no key of the path, such as "0", could be taken for an index.
func (s target) pointerIsExact(path fieldpath.Path) bool {
	for i, step := range path {
		if _, err := strconv.Atoi(step.Key); step.Kind != fieldpath.Key || err != nil {
			continue
		}
		parent := path[:i]
		seenAsMap := len(s.kinds) > 0 && !slices.ContainsFunc(s.kinds, func(p match.KindGroup) bool { return hazard.HoldsList(parent, p.Objects) })
		if !seenAsMap && !parent.IsFlatMap(s.kind()) && kube.SchemaOf(s.kind()).ShapeAt(parent) != kube.Map {
			return false
		}
	}
	return true
}
