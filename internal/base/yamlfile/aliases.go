package yamlfile

import (
	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/settings"
)

var errAnchorCycle = settings.LimitError("an anchor contains itself")

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, bytes, depth int64 }

// A budget measures a file's aliases without expanding them.
type budget struct {
	name    string
	limits  settings.Limits
	anchors map[*yaml.Node]extent // complete anchors only, so a missing one is a cycle
	aliased extent
	offset  int // the lines of the file before the text that the nodes are from
}

func newBudget(name string, limits settings.Limits) *budget {
	return &budget{name: name, limits: limits, anchors: map[*yaml.Node]extent{}}
}

func (b *budget) spend(root *yaml.Node) error {
	_, err := b.measure(root, 0)
	return err
}

// spendText measures the one document in a text, which starts on a line of the file.
func (b *budget) spendText(text []byte, line int) error {
	if !mayHoldAlias(text) {
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return SyntaxError(b.name, line, err).In(text)
	}
	clear(b.anchors)
	b.offset = line - 1
	for _, root := range document.Content {
		if err := b.spend(root); err != nil {
			return err
		}
	}
	return nil
}

func (b *budget) measure(node *yaml.Node, level int64) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return b.measureAlias(node, level)
	}
	if level > b.limits.Nesting.Max {
		return extent{}, b.refuse(node, b.limits.Nesting.Exceeded())
	}
	total := extent{nodes: 1, bytes: int64(len(node.Value))}
	for _, child := range node.Content {
		size, err := b.measure(child, level+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{total.nodes + size.nodes, total.bytes + size.bytes, max(total.depth, size.depth+1)}
	}
	if node.Anchor != "" {
		b.anchors[node] = total
	}
	return total, nil
}

func (b *budget) measureAlias(alias *yaml.Node, level int64) (extent, error) {
	size, complete := b.anchors[alias.Alias]
	b.aliased.nodes += size.nodes
	b.aliased.bytes += size.bytes
	switch {
	case !complete:
		return size, b.refuse(alias, errAnchorCycle)
	case level+size.depth > b.limits.Nesting.Max:
		return size, b.refuse(alias, b.limits.Nesting.Exceeded())
	case b.aliased.nodes > b.limits.AliasNodes.Max:
		return size, b.refuse(alias, b.limits.AliasNodes.Exceeded())
	case b.aliased.bytes > b.limits.AliasSize.Max:
		return size, b.refuse(alias, b.limits.AliasSize.Exceeded())
	}
	return size, nil
}

func (b *budget) refuse(node *yaml.Node, err error) error {
	return &Error{File: b.name, Line: b.offset + node.Line, Column: node.Column, Err: err}
}
