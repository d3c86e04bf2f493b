package diagnose

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A ScopeResult is the verdict on what an entry selects.
type ScopeResult struct {
	// Meant is the likeliest reading, and Doubtful says that there are others.
	Meant    match.Scope
	Doubtful bool
	// Problems has one at most for each field.
	Problems []*Problem
}

// Scope judges what an entry of an Application selects.
func Scope(written match.Scope) ScopeResult {
	v := judgeKind(written.Group, written.Kind)
	r := ScopeResult{Meant: written.OfKind(v.meant), Doubtful: v.doubtful}
	add := func(field string, p *Problem, written, meant string) {
		if p == nil {
			return
		}
		if p.Field = field; written != meant {
			p.Replacement, p.Fixable = meant, !v.doubtful && v.meant.Kind != ""
			p.Suggest(field + ": " + cmp.Or(meant, `""`))
		}
		r.Problems = append(r.Problems, p)
	}
	if written.Kind == "" {
		v.kind = Problemf(check.MissingKind, "the entry has no kind, which Argo CD requires").Advise("name one, or write '*' for any")
	}
	add("group", v.group, written.Group, v.meant.Group)
	add("kind", v.kind, written.Kind, v.meant.Kind)
	add("name", judgeName("name", written.Name), "", "")
	namespace := judgeName("namespace", written.Namespace)
	if written.Namespace != "" && written.Namespace != Unknown && isClusterScoped(kindOf(r.Meant)) {
		namespace = Problemf(check.ClusterScoped, "a %s has no namespace, so the entry matches nothing", v.meant.Kind).
			Advise("remove the namespace")
		// With no name, the namespace was all that narrowed the entry.
		namespace.Fixable, r.Meant.Namespace = written.Name != "", ""
	}
	add("namespace", namespace, "", "")
	return r
}

func judgeName(field, text string) *Problem {
	if text == Unknown || !strings.ContainsAny(text, "*?[{|^,") {
		return nil
	}
	return Problemf(check.GlobName, "Argo CD compares a %s exactly, so %q matches nothing", field, text).
		Advise("leave the %s out to match any, or give each its own entry", field)
}

// kindOf returns the kind whose schema a scope's paths are held against. No custom resource is called Secret or ConfigMap.
func kindOf(scope match.Scope) schema.GroupKind {
	if core := (schema.GroupKind{Kind: scope.Kind}); scope.Group == "*" && (core == fieldpath.Secret || core == fieldpath.ConfigMap) {
		return core
	}
	return schema.GroupKind{Group: scope.Group, Kind: scope.Kind}
}

// An OverrideResult is the verdict on the name of an entry of argocd-cm.
type OverrideResult struct {
	ScopeResult
	// Written is the group and the kind that the name spells, however it separates them.
	Written match.Scope
	// Name is the one that the entry should have.
	Name stored.OverrideName
}

// dottedKind finds GROUP.KIND, as kubectl never writes it but people do.
var dottedKind = regexp.MustCompile(`^([a-z0-9.-]+)\.([A-Z][A-Za-z0-9]*)$`)

// Override judges the name under which argocd-cm holds an entry, which may have managers.
func Override(name stored.OverrideName, hasManagers bool) OverrideResult {
	r := OverrideResult{Name: name}
	rename := func(meant stored.OverrideName, id, cause string) {
		r.Name, r.Problems = meant, append(r.Problems, &Problem{Check: id, Cause: cause})
	}
	switch text := string(name); {
	case text == "all":
		rename(stored.AllKinds, check.InvalidKey, `only a split key reads "all" as every kind`)
	case strings.Count(text, "_") == 1 && !strings.Contains(text, "/"):
		rename(stored.NameOfSuffix(text), check.InvalidKey, "here a slash, not an underscore, separates the group from the kind")
	case dottedKind.MatchString(text):
		meant := stored.OverrideName(dottedKind.ReplaceAllString(text, "$1/$2"))
		rename(meant, check.InvalidKey, "a dot does not separate the group from the kind")
	}
	r.Written = r.Name.Scope()
	scope := Scope(r.Written)
	r.Meant, r.Doubtful, r.Problems = scope.Meant, scope.Doubtful || r.Written.Kind == "", append(r.Problems, scope.Problems...)
	switch {
	case r.Meant != r.Written:
		r.Name = stored.OverrideName(r.Meant.Group + "/" + r.Meant.Kind)
	case len(r.Problems) > 0, !hasManagers, name.TakesManagers():
	case pattern.IsArgoGlob(string(name)):
		const cause = "Argo CD finds managers under one exact kind or under */*, never under another glob"
		r.Problems = append(r.Problems, Problemf(check.DeadManagers, cause).Advise("move them there"))
	default:
		rename("/"+name, check.DeadManagers, "Argo CD finds a core kind's managers only under a key with the empty group")
	}
	for _, p := range r.Problems {
		if r.Name != name {
			p.Replacement, p.Fixable = string(r.Name), !r.Doubtful
			p.Suggest(p.Replacement)
		}
	}
	return r
}
