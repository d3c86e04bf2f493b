package normalizers

import (
	"slices"

	"github.com/driftrules/driftrules/internal/fieldpath"
	"github.com/driftrules/driftrules/internal/fields"
	"github.com/driftrules/driftrules/internal/selection"
)

// A tidying deletes a flat map that removals have emptied. Argo CD would compare {} with an absent map, and see drift.
type tidying struct {
	at      site
	flatMap fieldpath.Path
}

// expression leaves out tests on content, which the removal itself may have changed.
func (t tidying) expression(scope selection.Scope) string {
	return slices.Concat(t.at.scope.GuardWithin(scope), t.at.guard.OnIdentity()).Before(t.flatMap.JQ() + " | select(. == {})")
}

// tidyAfter returns what to tidy after a path is removed.
func (c *compiler) tidyAfter(at site, path fieldpath.Path) []tidying {
	parent, flat := path.FlatParent(at.kind())
	switch {
	case parent.Is("stringData"):
		return nil // folded into data by the time that Argo CD compares
	case parent.Is("metadata", "annotations") && !c.serverSide && !path.Last().IsWildcard():
		return nil // its client-side diff tidies this one map itself, so a pointer is spared the jq
	case flat:
		return []tidying{{at, parent}}
	}
	var tidy []tidying
	for _, special := range at.specialKinds() {
		tidy = append(tidy, c.tidyAfter(special, path)...)
	}
	return tidy
}

// dropNeedlessTidying keeps pointers free of jq where each object in Git has another key in the map.
func (c *compiler) dropNeedlessTidying() {
	removed := removedKeys{}
	for _, r := range c.removals {
		removed.add(r)
	}
	type question struct {
		scope   selection.Scope
		first   *selection.Object // tells apart the namesakes that share a scope
		flatMap string
	}
	needless := map[question]bool{}
	for _, r := range c.removals {
		r.tidy = slices.DeleteFunc(r.tidy, func(t tidying) bool {
			if r.pointer == "" || !t.at.seen {
				return false
			}
			if len(t.at.kinds) == 0 {
				return true
			}
			q := question{t.at.scope, t.at.kinds[0].objects[0], t.flatMap.String()}
			if _, asked := needless[q]; !asked {
				needless[q] = removed.sparesAll(t.at.kinds, t.flatMap)
			}
			return needless[q]
		})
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

func (k removedKeys) sparesAll(kinds []population, flatMap fieldpath.Path) bool {
	return !slices.ContainsFunc(kinds, func(p population) bool {
		return slices.ContainsFunc(p.objects, func(object *selection.Object) bool { return !k.sparesKey(object, flatMap) })
	})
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
