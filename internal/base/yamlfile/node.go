package yamlfile

import "gopkg.in/yaml.v3"

// A Field is one key of a mapping. Its value is never an alias.
type Field struct{ Key, Value *yaml.Node }

// Resolve follows an alias to its anchor.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether a node is absent, empty or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || Resolve(node).ShortTag() == "!!null"
}

// Fields lists a mapping's own fields in order, repeated keys included, then those that merge keys add.
// Any other node has none.
func Fields(node *yaml.Node) []Field {
	node = Resolve(node)
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	var fields, merged []Field
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := Resolve(node.Content[i]), Resolve(node.Content[i+1])
		if key.ShortTag() != "!!merge" {
			fields = append(fields, Field{key, value})
			seen[key.Value] = true
			continue
		}
		merged = append(merged, Fields(value)...)
		for _, source := range Items(value) {
			merged = append(merged, Fields(source)...)
		}
	}
	for _, field := range merged {
		if !seen[field.Key.Value] {
			fields = append(fields, field)
			seen[field.Key.Value] = true
		}
	}
	return fields
}

// Items lists a sequence's items, with aliases resolved. Any other node has none.
func Items(node *yaml.Node) []*yaml.Node {
	node = Resolve(node)
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = Resolve(item)
	}
	return items
}

// TextAt returns the scalar that keys lead to, as it is written. It is empty for null, and for anything else.
func TextAt(node *yaml.Node, keys ...string) string {
	if node = Lookup(node, keys...); IsNull(node) {
		return ""
	}
	return node.Value
}

// Lookup follows keys down through mappings, and returns nil if one is missing.
// Of a repeated key the last counts, as in Kubernetes.
func Lookup(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		fields := Fields(node)
		node = nil
		for _, field := range fields {
			if field.Key.Value == key {
				node = field.Value
			}
		}
	}
	return Resolve(node)
}
