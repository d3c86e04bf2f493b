// Package match decides which objects a rule is for, and which of their fields it names. With the manifests it
// finds the objects in Go. Without them it gives the scope of an Argo CD entry and a jq guard.
package match

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Selection is a rule's target, exceptions and condition, ready to match.
type Selection struct {
	target
	except    []target
	condition string
}

type target struct {
	Kinds                    kube.KindSet
	version, name, namespace pattern.Pattern
	labels, annotations      labels.Requirements
	has                      []string
}

// Selections returns a rule's selections. A list of names in a pattern, such as (web|api), gives one for each.
func Selections(rule *rules.Rule) ([]Selection, error) {
	targets, err := compile(rule.Target)
	if err != nil {
		return nil, err
	}
	var exceptions []target
	for _, except := range rule.Except {
		compiled, err := compile(except)
		if err != nil {
			return nil, err
		}
		exceptions = append(exceptions, compiled...)
	}
	if _, known := LookupCondition(rule.Condition); !known && rule.Condition != "" {
		return nil, fmt.Errorf("unknown condition %q", rule.Condition)
	}
	var selections []Selection
	for _, t := range targets {
		for _, name := range t.name.Alternatives() {
			for _, namespace := range t.namespace.Alternatives() {
				s := Selection{target: t, condition: rule.Condition}
				s.name, s.namespace = name, namespace
				s.except = slices.DeleteFunc(slices.Clone(exceptions), func(except target) bool { return !s.overlaps(except) })
				selections = append(selections, s)
			}
		}
	}
	return selections, nil
}

func compile(declared rules.Target) ([]target, error) {
	t := target{has: declared.Has}
	var errs [6]error
	var sets []kube.KindSet
	sets, errs[0] = kube.KindSets(declared.Group, declared.Kind)
	t.version, errs[1] = pattern.Name(declared.Version)
	t.name, errs[2] = pattern.Name(declared.Name)
	t.namespace, errs[3] = pattern.Name(declared.Namespace)
	t.labels, errs[4] = labels.ParseToRequirements(declared.LabelSelector)
	t.annotations, errs[5] = labels.ParseToRequirements(declared.AnnotationSelector)
	targets := make([]target, len(sets))
	for i, set := range sets {
		targets[i] = t
		targets[i].Kinds = set
	}
	return targets, errors.Join(errs[:]...)
}

func (t target) overlaps(other target) bool {
	return t.Kinds.Group.Overlaps(other.Kinds.Group) && t.Kinds.Kind.Overlaps(other.Kinds.Kind) &&
		t.name.Overlaps(other.name) && t.namespace.Overlaps(other.namespace)
}

func (t target) matches(object *Object) bool {
	return t.name.Match(object.Name) && t.Kinds.Has(object.GroupKind) &&
		t.namespace.Match(object.Namespace) && t.version.Match(object.version) &&
		meets(object.labels, t.labels) && meets(object.annotations, t.annotations) &&
		!slices.ContainsFunc(t.has, func(text string) bool { return !object.has(text) })
}

func (o *Object) has(text string) bool {
	return slices.ContainsFunc(readings(text, o.GroupKind), func(path fieldpath.Path) bool { return path.Exists(o.Content) })
}

func meets(set labels.Set, requirements labels.Requirements) bool {
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !r.Matches(set) })
}

// readings returns the paths that text stands for in a kind: none, if it means nothing there.
func readings(text string, kind schema.GroupKind) []fieldpath.Path {
	path, err := fieldpath.Parse(text, kind)
	if err != nil {
		return nil
	}
	return WithSecretTwin(path, kind)
}

// NamesNamespace reports whether the target holds only for some namespaces.
func (s Selection) NamesNamespace() bool { return !s.namespace.IsAny() }

// NamesVersion reports whether the target holds only for some API versions.
func (s Selection) NamesVersion() bool { return !s.version.IsAny() }

// InAnyVersion returns the selection without its target's version.
func (s Selection) InAnyVersion() Selection {
	s.version = pattern.Pattern{}
	return s
}
