package normalizers

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A target is the objects that a rule applies to: those in a scope that pass a guard.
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
func (t target) kind() schema.GroupKind {
	set := t.scope.Kinds()
	if kind, ok := set.Only(); ok {
		return kind
	}
	if name, ok := set.Kind.Literal(); ok && set.Builtins() == nil {
		return schema.GroupKind{Group: t.scope.Group, Kind: name}
	}
	return schema.GroupKind{}
}

// specialBuiltins are the built-in kinds with flat maps of their own, or a pod template in a field of their own.
var specialBuiltins = []schema.GroupKind{
	fieldpath.ConfigMap, fieldpath.Secret, fieldpath.Service, {Group: "batch", Kind: "CronJob"}, {Kind: "PodTemplate"},
}

// ofKind returns the part of the target that holds one of its kinds.
func (t target) ofKind(i int) target {
	return target{rule: t.rule, scope: t.scope.OfKind(t.kinds[i].Kind), hasManifests: true, kinds: t.kinds[i : i+1]}
}

// specialKinds splits a target of several kinds into those that may need paths of their own.
func (t target) specialKinds() []target {
	if !t.kind().Empty() {
		return nil
	}
	var targets []target
	for i := range t.kinds {
		targets = append(targets, t.ofKind(i))
	}
	for _, kind := range specialBuiltins {
		if !t.hasManifests && t.scope.Kinds().Has(kind) {
			targets = append(targets, target{rule: t.rule, scope: t.scope.OfKind(kind), guard: t.guard})
		}
	}
	return targets
}

func (t target) podTemplate() (fieldpath.Path, bool) {
	kind := t.kind()
	if kind.Empty() || kube.IsBuiltin(kind) {
		return kube.PodTemplate(kind)
	}
	// The objects of one kind are alike in whether they can have one.
	return match.CustomTemplate, slices.ContainsFunc(t.kinds, func(group match.KindGroup) bool { return group.RunsPods })
}

// pointerIsExact reports whether no key of the path, such as "0", could be taken for an index.
func (c *compiler) pointerIsExact(t target, path fieldpath.Path) bool {
	for i, step := range path {
		if _, err := strconv.Atoi(step.Key); step.Kind != fieldpath.Key || err != nil {
			continue
		}
		parent := path[:i]
		seenAsMap := len(t.kinds) > 0 && !c.finder.HoldsList(parent, t.kinds)
		if !seenAsMap && !parent.IsFlatMap(t.kind()) && kube.SchemaOf(t.kind()).ShapeAt(parent) != kube.Map {
			return false
		}
	}
	return true
}
