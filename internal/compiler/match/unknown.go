package match

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// UnknownPaths returns a note for each path of a rule that none of the kinds it selects can have. The index may be nil.
// The parser has done the same for the kinds in client-go's scheme.
func UnknownPaths(rule *rules.Rule, index *Index, schemas kube.Schemas) rules.Diagnostics {
	if len(rule.Paths) == 0 || rule.Preset != "" {
		return nil
	}
	selections, _ := Selections(rule) // compiling reports a fault
	var kinds []schema.GroupKind
	for _, s := range selections {
		known := s.knownKinds(index, schemas)
		if len(known) == 0 {
			return nil
		}
		kinds = append(kinds, known...)
	}
	if !slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool { return kube.SchemaOf(kind) == nil }) {
		return nil
	}
	var notes rules.Diagnostics
	for _, text := range rule.Paths {
		if absence := absenceIn(kinds, text, schemas); absence != nil && !index.anyHas(selections, text) {
			notes = append(notes, UnknownPath(rule, text, absence))
		}
	}
	return notes
}

// UnknownPath returns the note for one path of a rule.
func UnknownPath(rule *rules.Rule, text string, absence *kube.Absence) rules.Diagnostic {
	return rules.Diagnostic{
		Position: rule.Position, Severity: rules.Note, Check: check.UnknownPath, Message: fmt.Sprintf("path %q: %s", text, absence),
	}
}

// knownKinds returns the kinds that a selection names, or else those of the objects that it selects.
func (s Selection) knownKinds(index *Index, schemas kube.Schemas) (kinds []schema.GroupKind) {
	if kind, ok := s.Kinds.Only(); ok {
		return []schema.GroupKind{kind}
	}
	if index != nil {
		for _, group := range index.SelectByKind(s) {
			kinds = append(kinds, group.Kind)
		}
	}
	if _, oneName := s.Kinds.Kind.Literal(); oneName && len(kinds) == 0 {
		kinds = slices.DeleteFunc(slices.Collect(maps.Keys(schemas)), func(kind schema.GroupKind) bool { return !s.Kinds.Has(kind) })
		slices.SortFunc(kinds, func(a, b schema.GroupKind) int { return strings.Compare(a.Group, b.Group) })
	}
	return kinds
}

// absenceIn returns why no kind has a path, with a likely spelling if there is one. It returns nil if a kind may have the path.
func absenceIn(kinds []schema.GroupKind, text string, schemas kube.Schemas) (best *kube.Absence) {
	for _, kind := range kinds {
		path, err := fieldpath.Parse(text, kind)
		absence := schemas.Absence(kind, path)
		if err != nil || absence == nil {
			return nil
		}
		if best == nil || best.Likely == "" && absence.Likely != "" {
			best = absence
		}
	}
	return best
}

// anyHas reports whether a selected object has a path. The schema may be older than the manifests.
func (x *Index) anyHas(selections []Selection, text string) bool {
	return x != nil && slices.ContainsFunc(selections, func(s Selection) bool {
		return slices.ContainsFunc(x.Select(s), func(object *Object) bool { return object.has(text) })
	})
}
