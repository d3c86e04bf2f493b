package declared

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

var entryFields = append([]string{"group", "kind", "name", "namespace"}, listFields...)

// application reads an Application's spec.
func (r reader) application(spec *yaml.Node) {
	r.checkRepeats(spec, func(key string) bool { return key == IgnoreDifferences })
	r.syncOptions(yamlfile.Lookup(spec, "syncPolicy", "syncOptions"))
	r.owner.Open = r.owner.Open || spec != nil && r.isOpenTo(spec, printsText)
	if list := fieldOf(spec, IgnoreDifferences); list.Key != nil {
		r.owner.List = r.position(list.Key)
		if r.entries(list.Value); r.template && r.hasActions(list.Key, list.Value, printsText) {
			r.owner.Computed = append(r.owner.Computed, r.owner.List)
		}
	}
}

func (r reader) entries(list *yaml.Node) {
	r.eachMapping(list, IgnoreDifferences, reader.applicationEntry)
}

func (r reader) eachMapping(list *yaml.Node, name string, read func(reader, *yaml.Node)) {
	switch {
	case yamlfile.IsNull(list), r.isComputed(list):
	// In a template, an action may have opened the item that these fields belong to.
	case list.Kind == yaml.MappingNode && r.isOpen(list):
		r.owner.Computed = append(r.owner.Computed, r.position(list))
	case list.Kind != yaml.SequenceNode:
		m := r.addf(list, check.WrongType, "%s holds %s, which Kubernetes rejects", name, typeName(list))
		if m.Advise("write a list, and start each entry with a dash"); list.Kind == yaml.MappingNode {
			m.readAs("a list of one")
			read(r.asInactive(), list)
		}
	}
	for _, item := range yamlfile.Items(list) {
		switch {
		// $patch is Kustomize's.
		case r.isComputed(item), r.template && yamlfile.IsNull(item), yamlfile.Lookup(item, "$patch") != nil:
		case item.Kind != yaml.MappingNode:
			r.addf(item, check.WrongType, "an item of %s is %s", name, typeName(item)).
				Advise("write a mapping, with its paths under jsonPointers or jqPathExpressions")
		default:
			read(r, item)
		}
	}
}

func (r reader) applicationEntry(node *yaml.Node) {
	r = r.newEntry(IgnoreDifferences, node)
	fields := r.fields(node, entryFields, false)
	r.scope(node, fields)
	if !r.lists(fields) && !r.isOpen(node) {
		r.addf(node, check.NoPaths, "the entry names no field, so it ignores nothing").
			Advise("add jsonPointers, jqPathExpressions or managedFieldsManagers, or remove it")
	}
}

// scope reads what an entry selects.
func (r reader) scope(mapping *yaml.Node, fields map[string]yamlfile.Field) {
	e, open := r.entry, r.isOpen(mapping)
	e.Written = match.Scope{
		Group: r.text(fields["group"]), Kind: r.text(fields["kind"]), Name: r.text(fields["name"]), Namespace: r.text(fields["namespace"]),
	}
	for name, field := range fields {
		e.Fields[name] = r.position(field.Value)
	}
	// An action may add the group or the kind, or choose between several kinds.
	if open && e.Unclear || fields["group"].Key == nil && r.isOpenTo(mapping, printsText) {
		e.Written.Group = diagnose.Unknown
	}
	if open && e.Written.Kind == "" {
		e.Written.Kind = diagnose.Unknown
	}
	// An anchored mapping lends its fields to entries that may be for other kinds.
	shared := mapping.Anchor != "" || slices.ContainsFunc(mapping.Content, func(n *yaml.Node) bool { return n.ShortTag() == "!!merge" })
	result := diagnose.Scope(withoutTemplates(e.Written))
	for _, problem := range result.Problems {
		field, kind := fields[problem.Field], fields["kind"]
		node := cmp.Or(field.Value, kind.Value)
		if problem.Check == check.MissingKind || node == nil {
			node = mapping
		}
		switch m := r.add(node, problem); {
		case !problem.Fixable, shared, open:
		case field.Key == nil:
			m.Edit = r.insertBefore(mapping, kind.Key, problem.Field, problem.Replacement)
		case problem.Field == "namespace":
			m.Edit = r.remove(mapping, field)
		default:
			m.Edit = r.replace(field.Value, problem.Replacement)
		}
	}
	e.Scope, e.Unclear = result.Meant, e.Unclear || result.Doubtful
	// Two templated names are told apart by their text.
	e.Scope.Name = e.Written.Name
}

func (r reader) text(field yamlfile.Field) string {
	node := field.Value
	switch {
	case yamlfile.IsNull(node):
		return ""
	case isString(node):
		return node.Value
	case !isPlaceholder(node):
		m := r.addf(node, check.WrongType, "%s holds %s, which Kubernetes rejects", field.Key.Value, typeName(node))
		m.Advise("write one string, in quotes if need be").Field = field.Key.Value
		r.markUnclear()
		if node.Kind == yaml.ScalarNode && (m.Field == "name" || m.Field == "namespace") {
			m.readAs("text")
			return node.Value
		}
	}
	return diagnose.Unknown
}
