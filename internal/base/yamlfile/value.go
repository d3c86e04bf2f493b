package yamlfile

import (
	"math"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// booleans are the words that YAML 1.1, which Kubernetes reads, has beyond true and false.
var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// Value returns a node's content as Kubernetes would read it, with aliases and merge keys expanded into copies.
func Value(node *yaml.Node) any {
	switch node = Resolve(node); {
	case IsNull(node):
		return nil
	case node.Kind == yaml.MappingNode:
		content := make(map[string]any, len(node.Content)/2)
		for _, field := range Fields(node) {
			content[field.Key.Value] = Value(field.Value)
		}
		return content
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = Value(item)
		}
		return items
	}
	return scalar(node)
}

func scalar(node *yaml.Node) any {
	if value, ok := booleans[node.Value]; ok && node.Style == 0 {
		return value
	}
	var value any
	if tag := node.ShortTag(); tag == "!!str" || node.Decode(&value) != nil {
		return node.Value
	}
	switch value := value.(type) {
	case bool:
		return value
	case int:
		return int64(value)
	case float64:
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value
		}
	}
	return node.Value
}

// An Index follows many paths through the same nodes, and reads each mapping only once.
type Index map[*yaml.Node]map[string]Field

// Field returns a mapping's field, or the zero Field. Of a repeated key the last counts.
func (x Index) Field(node *yaml.Node, key string) Field {
	fields, ok := x[node]
	if !ok {
		fields = map[string]Field{}
		for _, field := range Fields(node) {
			fields[field.Key.Value] = field
		}
		x[node] = fields
	}
	return fields[key]
}

// Child follows keys, and indexes written as text. It returns nil if one is missing.
func (x Index) Child(node *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		if node == nil || node.Kind != yaml.SequenceNode {
			node = x.Field(node, key).Value
		} else if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(node.Content) {
			node = Resolve(node.Content[i])
		} else {
			return nil
		}
	}
	return node
}

// JSON returns a node's content as Kubernetes' own decoder gives it.
func JSON(node *yaml.Node) ([]byte, error) {
	text, err := yaml.Marshal(withoutAliases(node))
	if err != nil {
		return nil, err
	}
	return kubeyaml.YAMLToJSON(text)
}

func withoutAliases(node *yaml.Node) *yaml.Node {
	plain := *Resolve(node)
	plain.Content = slices.Clone(plain.Content)
	for i, child := range plain.Content {
		plain.Content[i] = withoutAliases(child)
	}
	return &plain
}
