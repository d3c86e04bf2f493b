package importer

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Locator reads YAML nodes, and knows where each stands in its file.
type Locator func(*yaml.Node) rules.Position

// Items returns a list's items. One value in the list's place, which the tool refuses, is read as a list of one.
func (at Locator) Items(node *yaml.Node, what string, notes *Notes) []*yaml.Node {
	if yamlfile.IsNull(node) || node.Kind == yaml.SequenceNode {
		return yamlfile.Items(node)
	}
	notes.Add(at(node), Revived, "%s must be a list, and had no effect; read as a list of one", what)
	return []*yaml.Node{node}
}

// Texts returns the strings of a list, and notes its other items.
func (at Locator) Texts(node *yaml.Node, what string, notes *Notes) []*yaml.Node {
	return slices.DeleteFunc(at.Items(node, what, notes), func(item *yaml.Node) bool {
		wrong := item.Kind != yaml.ScalarNode || yamlfile.IsNull(item)
		if wrong {
			notes.Add(at(item), Dropped, "an item of %s is not a string", what)
		}
		return wrong
	})
}

// Text returns the string that keys lead to, or "" if there is none.
func Text(node *yaml.Node, keys ...string) string {
	if node = yamlfile.Lookup(node, keys...); yamlfile.IsNull(node) {
		return ""
	}
	return node.Value
}
