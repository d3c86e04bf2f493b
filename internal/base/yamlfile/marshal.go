package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"gopkg.in/yaml.v3"
)

// Marshal writes a value in the style of Kubernetes manifests, without folding long lines.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(value), encoder.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// MarshalTagged is Marshal for types with JSON tags. Unlike Kubernetes' encoder it keeps their fields' order.
func MarshalTagged(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	node, err := nodeFrom(decoder)
	if err != nil {
		return nil, err
	}
	return Marshal(node)
}

// misread matches the strings that YAML 1.1, which Kubernetes reads, might take for another type, and
// those that the encoder's block style would garble.
var misread = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|=|<<)$|^[-+]?[0-9][0-9_:.a-fx]*$|^\s|[\x{85}\x{2028}\x{2029}]`)

func nodeFrom(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, err
	case string:
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}
		if misread.MatchString(token) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node, nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		for decoder.More() {
			child, err := nodeFrom(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err := decoder.Token()
		return node, err
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
}
