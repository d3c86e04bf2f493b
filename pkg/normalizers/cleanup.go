package normalizers

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// A cleanup deletes a flat map that removals have emptied. Argo CD would compare {} with an absent map, and see drift.
type cleanup struct {
	target  target
	flatMap fieldpath.Path
}

// expression leaves out tests on content, which the removal itself may have changed.
func (c cleanup) expression(scope match.Scope) string {
	return slices.Concat(c.target.scope.GuardWithin(scope), c.target.guard.OnIdentity()).Before(c.flatMap.JQ() + " | select(. == {})")
}

// cleanupsAfter returns the maps to delete if they are empty after a path is removed.
func (c *compiler) cleanupsAfter(at target, path fieldpath.Path) []cleanup {
	parent, flat := path.FlatParent(at.kind())
	switch {
	case parent.Is("stringData"):
		return nil // folded into data by the time that Argo CD compares
	case parent.Is("metadata", "annotations") && !c.ServerSideApply && !path.Last().IsWildcard():
		return nil // its client-side diff cleans up this one map itself, so a pointer needs no jq
	case flat:
		return []cleanup{{at, parent}}
	}
	var cleanups []cleanup
	for _, special := range at.specialKinds() {
		cleanups = append(cleanups, c.cleanupsAfter(special, path)...)
	}
	return cleanups
}

// dropNeedlessCleanups keeps pointers free of jq where each object in Git has another key in the map.
func (c *compiler) dropNeedlessCleanups() {
	removed := removedKeys{}
	for _, r := range c.removals {
		removed.add(r)
	}
	type question struct {
		scope   match.Scope
		first   *match.Object // tells apart objects of one name that share a scope
		flatMap string
	}
	needless := map[question]bool{}
	for _, r := range c.removals {
		r.cleanups = slices.DeleteFunc(r.cleanups, func(one cleanup) bool {
			if r.pointer == "" || !one.target.hasManifests {
				return false
			}
			if len(one.target.kinds) == 0 {
				return true
			}
			q := question{one.target.scope, one.target.kinds[0].Objects[0], one.flatMap.String()}
			if _, asked := needless[q]; !asked {
				needless[q] = removed.leavesKeyInAll(one.target.kinds, one.flatMap)
			}
			return needless[q]
		})
	}
}

// removedKeys holds the keys that removals name, by a coarse location: it may claim too many, never too few.
type removedKeys map[mapLocation]*keySet

type mapLocation struct{ kind, name, mapName string }

type keySet struct {
	literals  map[string]bool
	wildcards []fieldpath.Step
}

func (k removedKeys) add(r *removal) {
	for _, path := range r.paths {
		if len(path) < 2 {
			continue
		}
		location := mapLocation{r.scope.Kind, r.scope.Name, path[len(path)-2].Key}
		if k[location] == nil {
			k[location] = &keySet{literals: map[string]bool{}}
		}
		if step := path.Last(); step.IsWildcard() {
			k[location].wildcards = append(k[location].wildcards, step)
		} else {
			k[location].literals[step.Key] = true
		}
	}
}

func (k removedKeys) leavesKeyInAll(kinds []match.KindGroup, flatMap fieldpath.Path) bool {
	return !slices.ContainsFunc(kinds, func(group match.KindGroup) bool {
		return slices.ContainsFunc(group.Objects, func(object *match.Object) bool { return !k.leavesKey(object, flatMap) })
	})
}

// leavesKey reports whether an object's flat map keeps a key through all removals.
func (k removedKeys) leavesKey(object *match.Object, flatMap fieldpath.Path) bool {
	for _, twin := range match.WithSecretTwin(flatMap, object.GroupKind) {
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

func (k removedKeys) has(object *match.Object, mapName, key string) bool {
	takesKey := func(step fieldpath.Step) bool { return step.TakesKey(key) }
	for _, kind := range []string{object.Kind, "*"} {
		for _, name := range []string{object.Name, ""} {
			set := k[mapLocation{kind, name, mapName}]
			if set != nil && (set.literals[key] || slices.ContainsFunc(set.wildcards, takesKey)) {
				return true
			}
		}
	}
	return false
}
