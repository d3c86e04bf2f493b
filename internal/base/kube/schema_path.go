package kube

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// Follow returns the schemas that a step leads to. Past Unknown everything is Unknown.
func (s *Schema) Follow(step fieldpath.Step) []*Schema {
	switch s.Shape() {
	case Unknown:
		return []*Schema{nil}
	case List:
		if step.OnLists() {
			return []*Schema{s.Elem()}
		}
	case Map:
		if step.Kind != fieldpath.Index && step.Kind != fieldpath.Items {
			return []*Schema{s.Elem()}
		}
	case Object:
		names := []string{step.Key}
		if step.IsWildcard() {
			names = s.FieldNames()
		}
		var fields []*Schema
		for _, name := range names {
			if field := s.Field(name); field != nil && step.TakesKey(name) {
				fields = append(fields, field)
			}
		}
		return fields
	}
	return nil
}

// Walk follows a path as far as the schema has it. It returns the number of steps taken, and where they lead.
func (s *Schema) Walk(path fieldpath.Path) (int, []*Schema) {
	reached := []*Schema{s}
	for taken, step := range path {
		var next []*Schema
		for _, from := range reached {
			next = append(next, from.Follow(step)...)
		}
		if len(next) == 0 {
			return taken, reached
		}
		reached = slices.Compact(next)
	}
	return len(path), reached
}

// ShapeAt returns what a path leads to, or Unknown if that is not one field of the schema.
func (s *Schema) ShapeAt(path fieldpath.Path) Shape {
	if taken, reached := s.Walk(path); taken == len(path) && len(reached) == 1 {
		return reached[0].Shape()
	}
	return Unknown
}

// An Absence says why a kind's schema lacks a path.
type Absence struct {
	kind string
	// field is the path up to the first step that cannot be taken.
	field  fieldpath.Path
	inList bool
	// Likely is the field name that the step resembles, if there is one.
	Likely string
}

// Absence returns nil if an object of the kind may have the path.
func (all Schemas) Absence(kind schema.GroupKind, path fieldpath.Path) *Absence {
	taken, reached := all.Of(kind).Walk(path)
	if taken == len(path) {
		return nil
	}
	a := &Absence{kind: kind.Kind, field: path[:taken+1], inList: reached[0].Shape() == List}
	if path[taken].Kind == fieldpath.Key {
		a.Likely, _ = pattern.Nearest(path[taken].Key, reached[0].FieldNames())
	}
	return a
}

// String explains the absence to people.
func (a *Absence) String() string {
	switch {
	case a.inList:
		return fmt.Sprintf("%s is a list in a %s; choose items, as in %[1]s[*]", a.field[:len(a.field)-1], a.kind)
	case a.Likely != "":
		return fmt.Sprintf("a %s has no %s; did you mean %q?", a.kind, a.field, a.Likely)
	}
	return fmt.Sprintf("a %s has no %s", a.kind, a.field)
}

// RefusesText reports whether a field holds a number or a boolean, and never a string.
func (s *Schema) RefusesText() bool {
	if s.Shape() != Scalar {
		return false
	}
	goText := func(t reflect.Type) bool {
		return t.Kind() == reflect.String || t.Kind() == reflect.Slice || marshals(t)
	}
	crdText := func(node map[string]any) bool {
		return node["type"] == "string" || node["x-kubernetes-int-or-string"] == true
	}
	return !slices.ContainsFunc(s.types, goText) && !slices.ContainsFunc(s.openAPI, crdText)
}

// Drops reports whether the API server never stores a value at a path, as it does not store false in hostNetwork.
func (s *Schema) Drops(path fieldpath.Path, value json.RawMessage) bool {
	keepsZero := func(f *Schema) bool {
		return f == nil || !f.omitEmpty || f.pointer || f.types[0].Kind() == reflect.Struct
	}
	taken, fields := s.Walk(path)
	return slices.Contains([]string{"false", "0", `""`, "{}", "[]"}, string(value)) &&
		taken == len(path) && !slices.ContainsFunc(fields, keepsZero)
}

// PodTemplate returns where a built-in kind holds its pod template.
func PodTemplate(kind schema.GroupKind) (fieldpath.Path, bool) {
	root := SchemaOf(kind)
	for _, path := range podTemplates {
		if taken, reached := root.Walk(path); taken == len(path) && reached[0].isType("PodTemplateSpec") {
			return path, true
		}
	}
	return nil, false
}

var podTemplates = []fieldpath.Path{
	fieldpath.Of("spec", "template"),
	fieldpath.Of("spec", "jobTemplate", "spec", "template"),
	fieldpath.Of("template"),
}

func (s *Schema) isType(name string) bool {
	return s != nil && len(s.types) > 0 && s.types[0].Name() == name
}
