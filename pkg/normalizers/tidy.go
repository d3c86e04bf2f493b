package normalizers

import (
	"slices"

	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/fields"
	"github.com/driftrules/driftrules/internal/selection"
)

// A tidying deletes a flat map that removals have emptied. Argo CD would compare {} with an absent map, and see drift.
type tidying struct {
	scope   selection.Scope
	guard   selection.Guard
	flatMap fieldpath.Path
}

func (t tidying) expression(scope selection.Scope) string {
	return slices.Concat(t.scope.GuardWithin(scope), t.guard).Before(t.flatMap.JQ() + " | select(. == {})")
}

// tidyAfter returns the flat map that removing a path may empty. Argo CD itself tidies an object's own
// annotations, and has folded stringData into data by the time it compares.
func tidyAfter(at site, path fieldpath.Path) (fieldpath.Path, bool) {
	parent, flat := path.FlatParent(at.kind())
	return parent, flat && !parent.Is("metadata", "annotations") && !parent.Is("stringData")
}

// dropNeedlessTidying keeps pointers free of jq where each object in Git has another key in the map.
func (c *compiler) dropNeedlessTidying() {
	removed := removedKeys{}
	for _, r := range c.removals {
		removed.add(r)
	}
	type question struct {
		scope   selection.Scope
		flatMap string
	}
	needed := map[question]bool{}
	for _, r := range c.removals {
		if r.pointer == "" || !r.mayStay {
			continue
		}
		flatMap := r.tidy[0].flatMap
		q := question{r.scope, flatMap.String()}
		if _, asked := needed[q]; !asked {
			needed[q] = slices.ContainsFunc(r.objects, func(p population) bool {
				return slices.ContainsFunc(p.objects, func(object *selection.Object) bool { return !removed.sparesKey(object, flatMap) })
			})
		}
		if !needed[q] {
			r.tidy = nil
		}
	}
}

// removedKeys holds the keys that removals name, by a coarse place: it may claim too many, never too few.
type removedKeys map[keyPlace]*keySet

type keyPlace struct{ kind, name, mapName string }

type keySet struct {
	literals  map[string]bool
	wildcards []fieldpath.Step
}

func (k removedKeys) add(r *removal) {
	for _, path := range r.paths {
		if len(path) < 2 {
			continue
		}
		place := keyPlace{r.scope.Kind, r.scope.Name, path[len(path)-2].Key}
		if k[place] == nil {
			k[place] = &keySet{literals: map[string]bool{}}
		}
		if step := path.Last(); step.IsWildcard() {
			k[place].wildcards = append(k[place].wildcards, step)
		} else {
			k[place].literals[step.Key] = true
		}
	}
}

// sparesKey reports whether an object's flat map keeps a key through all removals.
func (k removedKeys) sparesKey(object *selection.Object, flatMap fieldpath.Path) bool {
	for _, twin := range fields.WithSecretTwin(flatMap, object.GroupKind) {
		for _, value := range twin.Find(object.Content) {
			keys, _ := value.(map[string]any)
			for key := range keys {
				if !k.has(object, flatMap.Last().Key, key) {
					return true
				}
			}
		}
	}
	return false
}

func (k removedKeys) has(object *selection.Object, mapName, key string) bool {
	for _, kind := range []string{object.Kind, "*"} {
		for _, name := range []string{object.Name, ""} {
			set := k[keyPlace{kind, name, mapName}]
			if set != nil && (set.literals[key] || slices.ContainsFunc(set.wildcards, func(step fieldpath.Step) bool { return step.TakesKey(key) })) {
				return true
			}
		}
	}
	return false
}
