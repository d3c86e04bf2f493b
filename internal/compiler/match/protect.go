package match

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// argoKeys are what Argo CD keeps in each map of an object's metadata. Without last-applied it no longer
// sees what Git has deleted; the others track and steer the object.
var argoKeys = map[string][]pattern.Pattern{
	"annotations": {pattern.Literal("kubectl.kubernetes.io/last-applied-configuration"), pattern.Glob("argocd.argoproj.io/*")},
	"labels":      {pattern.Literal("app.kubernetes.io/instance"), pattern.Glob("argocd.argoproj.io/*")},
}

var anyKey = fieldpath.KeyStep(pattern.Pattern{})

// everything is what all: true covers. Of the metadata it takes only what Git can set: restoring the
// server's own fields, managedFields above all, would break a sync.
func everything() []fieldpath.Path {
	return slices.Concat(
		[]fieldpath.Path{{without(anyKey, "apiVersion", "kind", "metadata")}},
		protect(fieldpath.Of("metadata", "annotations")),
		protect(fieldpath.Of("metadata", "labels")),
		[]fieldpath.Path{fieldpath.Of("metadata", "finalizers"), fieldpath.Of("metadata", "ownerReferences")},
	)
}

// protect rewrites a path so that it covers the object's identity and Argo CD's keys only by naming them.
func protect(path fieldpath.Path) []fieldpath.Path {
	switch {
	case path[0].IsWildcard() && len(path) == 1:
		return split(path, 0, []string{"metadata"}, "apiVersion", "kind")
	case path[0].IsWildcard():
		return split(path, 0, []string{"metadata"})
	case path.Is("metadata"), path.Is("metadata", "annotations"), path.Is("metadata", "labels"):
		return protect(path.Append(anyKey))
	case path.HasPrefix("metadata") && path[1].IsWildcard():
		return split(path, 1, []string{"annotations", "labels"}, "name", "namespace")
	}
	last := len(path) - 1
	if last < 2 || !path[last].IsWildcard() || !path[:last-1].HasSuffix("metadata") {
		return []fieldpath.Path{path}
	}
	step := path[last]
	for _, own := range argoKeys[path[last-1].Key] {
		if step.Pattern.Overlaps(own) {
			step.Kind, step.Except = fieldpath.Keys, append(slices.Clip(step.Except), own)
		}
	}
	return []fieldpath.Path{path[:last].Append(step)}
}

// split takes keys out of the wildcard at a position: the dropped ones for good, the others into paths of their own.
func split(path fieldpath.Path, at int, separate []string, dropped ...string) []fieldpath.Path {
	with := func(step fieldpath.Step) fieldpath.Path { return path[:at].Append(step).Append(path[at+1:]...) }
	paths := []fieldpath.Path{with(without(path[at], slices.Concat(dropped, separate)...))}
	for _, key := range separate {
		if path[at].TakesKey(key) {
			paths = append(paths, protect(with(fieldpath.Step{Kind: fieldpath.Key, Key: key}))...)
		}
	}
	return paths
}

func without(wildcard fieldpath.Step, keys ...string) fieldpath.Step {
	wildcard.Kind = fieldpath.Keys
	for _, key := range keys {
		if wildcard.TakesKey(key) {
			wildcard.Except = append(slices.Clip(wildcard.Except), pattern.Literal(key))
		}
	}
	return wildcard
}
