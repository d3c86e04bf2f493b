package normalizers

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/fields"
	"github.com/driftrules/driftrules/internal/hazard"
	"github.com/driftrules/driftrules/internal/kinds"
	"github.com/driftrules/driftrules/internal/selection"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A site is where a rule applies: a scope, less what a guard leaves out.
type site struct {
	rule  *rules.Rule
	scope selection.Scope
	guard selection.Guard
	// seen is set if the manifests are at hand, and kinds then holds the site's objects.
	seen  bool
	kinds []population
}

// A population is a site's objects of one kind.
type population struct {
	hazard.Population
	objects []*selection.Object
	// runsPods is set if one of them has a pod template where a custom resource would.
	runsPods bool
}

func siteOf(rule *rules.Rule, object *selection.Object, withNamespace bool) site {
	scope := selection.Scope{Group: object.Group, Kind: object.Kind, Name: object.Name}
	if withNamespace {
		scope.Namespace = object.Namespace
	}
	return site{rule: rule, scope: scope, seen: true, kinds: byKind([]*selection.Object{object})}
}

func byKind(objects []*selection.Object) []population {
	var kinds []population
	for _, object := range objects {
		i := slices.IndexFunc(kinds, func(p population) bool { return p.Kind == object.GroupKind })
		if i < 0 {
			i, kinds = len(kinds), append(kinds, population{Population: hazard.Population{Kind: object.GroupKind}})
		}
		kinds[i].Objects = append(kinds[i].Objects, object.Content)
		kinds[i].objects = append(kinds[i].objects, object)
		kinds[i].runsPods = kinds[i].runsPods || fields.CustomContainers.Exists(object.Content)
	}
	return kinds
}

// kind returns the site's one kind, or the empty kind if it has several.
func (s site) kind() schema.GroupKind {
	set := s.scope.Kinds()
	if kind, ok := set.Only(); ok {
		return kind
	}
	if name, ok := set.Kind.Literal(); ok && set.Builtins() == nil {
		return schema.GroupKind{Group: s.scope.Group, Kind: name}
	}
	return schema.GroupKind{}
}

// unlikeOthers are the built-in kinds with flat maps of their own, or a pod template in a place of their own.
var unlikeOthers = []schema.GroupKind{
	fieldpath.ConfigMap, fieldpath.Secret, fieldpath.Service, {Group: "batch", Kind: "CronJob"}, {Kind: "PodTemplate"},
}

// specialKinds splits a site of several kinds into those that may need paths of their own.
func (s site) specialKinds() []site {
	if !s.kind().Empty() {
		return nil
	}
	var sites []site
	for _, p := range s.kinds {
		sites = append(sites, site{rule: s.rule, scope: s.scope.OfKind(p.Kind), seen: true, kinds: []population{p}})
	}
	for _, kind := range unlikeOthers {
		if !s.seen && s.scope.Kinds().Has(kind) {
			sites = append(sites, site{rule: s.rule, scope: s.scope.OfKind(kind), guard: s.guard})
		}
	}
	return sites
}

func (s site) podTemplate() (fieldpath.Path, bool) {
	kind := s.kind()
	if kind.Empty() || kinds.IsBuiltin(kind) {
		return kinds.PodTemplate(kind)
	}
	// The objects of one kind are alike in whether they can have one.
	return fields.CustomTemplate, slices.ContainsFunc(s.kinds, func(p population) bool { return p.runsPods })
}

func (s site) populations() []hazard.Population {
	populations := make([]hazard.Population, len(s.kinds))
	for i, p := range s.kinds {
		populations[i] = p.Population
	}
	return populations
}

// pointerIsExact reports whether no key of the path, such as "0", could be taken for an index.
func (s site) pointerIsExact(path fieldpath.Path) bool {
	for i, step := range path {
		if _, err := strconv.Atoi(step.Key); step.Kind != fieldpath.Key || err != nil {
			continue
		}
		parent := path[:i]
		seenAsMap := len(s.kinds) > 0 && !slices.ContainsFunc(s.kinds, func(p population) bool { return hazard.HoldsList(parent, p.Objects) })
		if !seenAsMap && !parent.IsFlatMap(s.kind()) && kinds.SchemaOf(s.kind()).ShapeAt(parent) != kinds.Map {
			return false
		}
	}
	return true
}
