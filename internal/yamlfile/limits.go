package yamlfile

import (
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// Limits bound what one file may cost to read.
type Limits struct {
	FileBytes  Limit
	Nesting    Limit
	AliasNodes Limit // nodes that aliases add when expanded
	AliasBytes Limit // text that aliases add when expanded
}

// A Limit is a maximum, with the name of the setting that changes it, if there is one.
type Limit struct {
	Max     int
	Setting string
}

// DefaultLimits are far above any manifest seen in practice.
func DefaultLimits() Limits {
	return Limits{
		FileBytes:  Limit{Max: 32 << 20},
		Nesting:    Limit{Max: 200},
		AliasNodes: Limit{Max: 1_000_000},
		AliasBytes: Limit{Max: 32 << 20},
	}
}

// Exceeded words the refusal. The format has one %d, for the maximum.
func (l Limit) Exceeded(format string) error {
	message := fmt.Sprintf(format, l.Max)
	if l.Setting != "" {
		message += " (" + l.Setting + ")"
	}
	return limitError(message)
}

// ErrLimit matches every refusal for size, nesting or aliases.
var ErrLimit = errors.New("past a limit")

type limitError string

func (e limitError) Error() string        { return string(e) }
func (e limitError) Is(target error) bool { return target == ErrLimit }

// CheckSize refuses a file that is too large.
func (l Limits) CheckSize(name string, size int) error {
	if size > l.FileBytes.Max {
		return &Error{File: name, Err: l.FileBytes.Exceeded("the file is larger than the limit of %d bytes")}
	}
	return nil
}

// TooDeep is the refusal for content nested past the limit.
func (l Limits) TooDeep() error {
	return l.Nesting.Exceeded("nested deeper than the limit of %d levels")
}

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, bytes, depth int }

// A budget measures a file's aliases without expanding them.
type budget struct {
	name    string
	limits  Limits
	anchors map[*yaml.Node]extent // complete anchors only, so a missing one is a cycle
	aliased extent
}

func newBudget(name string, limits Limits) *budget {
	return &budget{name: name, limits: limits, anchors: map[*yaml.Node]extent{}}
}

func (b *budget) spend(root *yaml.Node) error {
	_, err := b.measure(root, 0)
	return err
}

func (b *budget) measure(node *yaml.Node, level int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return b.measureAlias(node, level)
	}
	if level > b.limits.Nesting.Max {
		return extent{}, b.refuse(node, b.limits.TooDeep())
	}
	total := extent{nodes: 1, bytes: len(node.Value)}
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

func (b *budget) measureAlias(alias *yaml.Node, level int) (extent, error) {
	size, complete := b.anchors[alias.Alias]
	b.aliased.nodes += size.nodes
	b.aliased.bytes += size.bytes
	switch {
	case !complete:
		return size, b.refuse(alias, limitError("an anchor contains itself"))
	case level+size.depth > b.limits.Nesting.Max:
		return size, b.refuse(alias, b.limits.TooDeep())
	case b.aliased.nodes > b.limits.AliasNodes.Max:
		return size, b.refuse(alias, b.limits.AliasNodes.Exceeded("aliases expand past the limit of %d nodes"))
	case b.aliased.bytes > b.limits.AliasBytes.Max:
		return size, b.refuse(alias, b.limits.AliasBytes.Exceeded("aliases expand past the limit of %d bytes"))
	}
	return size, nil
}

func (b *budget) refuse(node *yaml.Node, err error) error {
	return &Error{File: b.name, Line: node.Line, Column: node.Column, Err: err}
}
