package declared

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

const (
	pointersField = string(stored.Pointers)
	jqField       = string(stored.JQ)
	// foreignField files a list under another tool's name for pointers.
	foreignField = "paths"
)

var listFields = []string{pointersField, jqField, string(stored.Managers)}

// fields reads a mapping, and notes the fields that it does not know. Kubernetes compares their names exactly,
// while Argo CD reads the text in argocd-cm in any letter case.
func (r reader) fields(mapping *yaml.Node, names []string, anyCase bool) map[string]yamlfile.Field {
	if r.checkRepeats(mapping, func(string) bool { return true }) {
		r.markUnclear()
	}
	fields := map[string]yamlfile.Field{}
	var unknown []yamlfile.Field
	for _, field := range yamlfile.Fields(mapping) {
		key := field.Key.Value
		if i := slices.IndexFunc(names, func(name string) bool { return name == key || anyCase && strings.EqualFold(name, key) }); i >= 0 {
			fields[names[i]] = field
		} else if !r.isComputed(field.Key) {
			unknown = append(unknown, field)
		}
	}
	for _, field := range unknown {
		key := field.Key.Value
		m := r.addf(field.Key, check.UnknownField, "Argo CD knows no field %q", key)
		nearest, near := pattern.Nearest(key, names)
		if near && fields[nearest].Key == nil && isSameWord(key, nearest, field.Value) {
			m.readAs(nearest).Advise("write %s", nearest)
			fields[nearest], m.Edit = field, r.replace(field.Key, nearest)
			continue
		}
		r.markUnclear()
		if m.Advise("did you mean %s?", nearest); !near {
			m.Cause += ", and acts as if it were not there"
			m.Advise("the fields are %s", strings.Join(names, ", "))
		}
		if (key == "paths" || key == "fields") && slices.Contains(names, pointersField) && fields[foreignField].Key == nil {
			fields[foreignField], m.ReadAs = field, pointersField
		}
	}
	return fields
}

// isSameWord reports whether a key is a typo for a name. A list under namespaces is none: namespace takes no list.
func isSameWord(key, name string, value *yaml.Node) bool {
	return pattern.IsTypo(key, name) && (value.Kind == yaml.ScalarNode || slices.Contains(listFields, name))
}

func isString(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode {
		return false
	}
	_, ok := yamlfile.Value(node).(string)
	return ok
}

func typeName(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a mapping"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case yamlfile.IsNull(node):
		return "nothing"
	case isString(node):
		return "text"
	}
	return "a number or a boolean"
}

// lists reads the three lists, and reports whether anything stands in them.
func (r reader) lists(fields map[string]yamlfile.Field) bool {
	r.asInactive().list(stored.Pointers, fields[foreignField].Value)
	filled := false
	for _, list := range stored.Lists {
		node := fields[string(list)].Value
		filled = filled || !yamlfile.IsNull(node) && (node.Kind != yaml.SequenceNode || len(node.Content) > 0)
		r.list(list, node)
	}
	return filled
}

func (r reader) list(list stored.List, node *yaml.Node) {
	items := yamlfile.Items(node)
	switch {
	case yamlfile.IsNull(node), r.isComputed(node):
	case isString(node):
		m := r.addf(node, check.ScalarNotList, "%s takes a list, and Argo CD rejects a lone string", list).readAs("a list of one")
		m.Advise("put the value in brackets")
		// "/a, /b" and "/a /b" are two pointers or one.
		if node.Value != "" && (list == stored.JQ || !strings.ContainsAny(node.Value, ", \n")) {
			m.Edit = r.wrap(node)
		}
		items = []*yaml.Node{node}
	case node.Kind != yaml.SequenceNode:
		r.addf(node, check.WrongType, "%s holds %s", list, typeName(node)).Advise("write a list of strings")
	}
	for _, item := range items {
		switch {
		case isString(item):
			r.entry.Items = append(r.entry.Items, Item{list, item.Value, r.position(item), r.inactive, item, r})
		// A template may fill an empty item on the next line.
		case !r.isComputed(item) && (!r.template || !yamlfile.IsNull(item)):
			r.addf(item, check.WrongType, "an item of %s is %s", list, typeName(item)).
				Advise("write a string, in quotes if it holds a colon")
		}
	}
}
