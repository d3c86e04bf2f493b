package match

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A Scope is what an Argo CD entry selects by. Group and Kind are Argo CD's globs, and the empty Group is the core
// group. Name and Namespace are exact, or empty for any.
type Scope struct{ Group, Kind, Name, Namespace string }

// Everything is the scope of every object.
var Everything = Scope{Group: "*", Kind: "*"}

// OfKind narrows the scope to one kind.
func (s Scope) OfKind(kind schema.GroupKind) Scope {
	s.Group, s.Kind = kind.Group, kind.Kind
	return s
}

// Kinds returns the kinds in the scope.
func (s Scope) Kinds() kube.KindSet {
	return kube.KindSet{Group: pattern.ArgoGlob(s.Group), Kind: pattern.ArgoGlob(s.Kind)}
}

// HasGlob reports whether the group or the kind is a glob other than a lone star.
func (s Scope) HasGlob() bool {
	return s.Group != "*" && strings.Contains(s.Group, "*") || s.Kind != "*" && strings.Contains(s.Kind, "*")
}

// Has reports whether the object is in the scope.
func (s Scope) Has(key kube.Key) bool {
	return s.Covers(Scope{key.Group, key.Kind, key.Name, key.Namespace})
}

// Covers reports whether every object of the other scope is in s.
func (s Scope) Covers(other Scope) bool {
	return (s.Name == "" || s.Name == other.Name) && (s.Namespace == "" || s.Namespace == other.Namespace) &&
		s.Kinds().Has(schema.GroupKind{Group: other.Group, Kind: other.Kind})
}

// Overlaps reports whether an object may be in both scopes.
func (s Scope) Overlaps(other Scope) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(s.Name, other.Name) && agree(s.Namespace, other.Namespace) &&
		pattern.ArgoGlob(s.Kind).Overlaps(pattern.ArgoGlob(other.Kind)) && pattern.ArgoGlob(s.Group).Overlaps(pattern.ArgoGlob(other.Group))
}

// Union returns a scope that covers both.
func (s Scope) Union(other Scope) Scope {
	common := func(a, b, anything string) string {
		if a == b {
			return a
		}
		return anything
	}
	return Scope{common(s.Group, other.Group, "*"), common(s.Kind, other.Kind, "*"),
		common(s.Name, other.Name, ""), common(s.Namespace, other.Namespace, "")}
}

// GuardWithin returns the guard that picks s out of a wider scope.
func (s Scope) GuardWithin(wider Scope) Guard { return s.target().guardWithin(wider) }

func (s Scope) target() target {
	t := target{Kinds: s.Kinds()}
	if s.Name != "" {
		t.name = pattern.Literal(s.Name)
	}
	if s.Namespace != "" {
		t.namespace = pattern.Literal(s.Namespace)
	}
	return t
}

// Scope returns the narrowest scope that covers the selection.
func (s Selection) Scope() Scope {
	scope := Everything
	if s.Kinds.Group.Parts() != nil {
		scope.Group = s.Kinds.Group.String()
	}
	if s.Kinds.Kind.Parts() != nil {
		scope.Kind = s.Kinds.Kind.String()
	}
	scope.Name, _ = s.name.Literal()
	scope.Namespace, _ = s.namespace.Literal()
	return scope
}
