package gitops

import (
	"math"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/yamlfile"
)

// booleans are the words that YAML 1.1, which Kubernetes reads, has beyond true and false.
var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// Value returns a node's content as Kubernetes would read it, with aliases and merge keys expanded into copies.
func Value(node *yaml.Node) any {
	switch node = yamlfile.Resolve(node); {
	case yamlfile.IsNull(node):
		return nil
	case node.Kind == yaml.MappingNode:
		content := make(map[string]any, len(node.Content)/2)
		for _, field := range yamlfile.Fields(node) {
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
type Index map[*yaml.Node]map[string]yamlfile.Field

// Field returns a mapping's field, or the zero Field. Of a repeated key the last counts.
func (x Index) Field(node *yaml.Node, key string) yamlfile.Field {
	fields, ok := x[node]
	if !ok {
		fields = map[string]yamlfile.Field{}
		for _, field := range yamlfile.Fields(node) {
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
			node = yamlfile.Resolve(node.Content[i])
		} else {
			return nil
		}
	}
	return node
}
