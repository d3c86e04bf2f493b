package editor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A mapping is a block mapping, which may be empty, as lines.
type mapping struct {
	*gitops.Outline
	keys   []int
	indent int
	end    int // the line past it
}

// under returns the mapping under the key on a line.
func under(o *gitops.Outline, line int) mapping {
	return mappingOf(o, o.Children(line), o.Lines[line].KeyAt+2, line+1)
}

// top returns the mapping that is a whole text. The indent is for one that is empty.
func top(o *gitops.Outline, indent int) mapping {
	return mappingOf(o, slices.Collect(o.Outermost(0, len(o.Lines))), indent, len(o.Lines))
}

func mappingOf(o *gitops.Outline, keys []int, indent, end int) mapping {
	if len(keys) > 0 {
		last := keys[len(keys)-1]
		indent, end = o.Lines[last].KeyAt, o.KeyEnd(last)
		if end < len(o.Lines) && o.Lines[end].Is(gitops.EndComment) {
			end++
		}
	}
	return mapping{o, keys, indent, end}
}

// find returns the line of a key. Of a repeated one the last counts.
func (m mapping) find(key string) (int, bool) {
	for _, line := range slices.Backward(m.keys) {
		if m.Lines[line].Key == key {
			return line, true
		}
	}
	return 0, false
}

// trail returns the lines of a path's keys, as far as they are there in block style.
func (m mapping) trail(path []string) []int {
	var lines []int
	for _, key := range path {
		line, ok := m.find(key)
		if !ok {
			break
		}
		lines, m = append(lines, line), under(m.Outline, line)
	}
	return lines
}

// errShared marks a value that is written elsewhere, and reaches the place through an alias.
var errShared = errors.New("comes from an anchor, through an alias or a merge key; write it out here, so that it can differ")

// A route leads from a block mapping through keys that may be missing, null or in flow style.
type route struct {
	from mapping
	path []string
}

// route finds the way to keys under a place, whose value must be of a kind, if it has one. Beside an
// error the route is still returned, if there is any.
func (e *Editor) route(p *Target, want yaml.Kind, keys ...string) (route, error) {
	if p.Document >= len(e.file.Documents) {
		return route{}, errors.New("the document is gone")
	}
	path := slices.Concat(p.Path, keys)
	var start *yaml.Node
	var rest []string
	var err error
	inOwner := false
	node := e.file.Documents[p.Document]
	for i := 0; i < len(path) && err == nil && !yamlfile.IsNull(node); i++ {
		switch {
		case node.Kind == yaml.SequenceNode && isIndex(path[i]):
			start, inOwner = nil, false
		case node.Kind != yaml.MappingNode:
			err = fmt.Errorf("%s is not a mapping", strings.Join(path[:i], "."))
		// An object's route starts at the object, since we may have made the keys that lead from there.
		case node.Style&yaml.FlowStyle == 0 && !inOwner:
			start, rest, inOwner = node, path[i:], node == p.Owner
		}
		if child := e.index.Child(node, path[i]); err == nil && child != nil && !e.owns(node, path[i]) {
			err = fmt.Errorf("%s %w", strings.Join(path[:i+1], "."), errShared)
		} else {
			node = child
		}
	}
	if start == nil {
		return route{}, errors.New("it is written as JSON or in flow style, which cannot hold the comments that mark our entries; convert it to block YAML")
	}
	if err == nil && !yamlfile.IsNull(node) && node.Kind != want {
		err = fmt.Errorf("%s is not a %s", strings.Join(path, "."), map[yaml.Kind]string{yaml.SequenceNode: "list", yaml.MappingNode: "mapping"}[want])
	}
	return route{e.lines(start), rest}, err
}

func isIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil
}

// owns reports whether a child is written where it stands, and not brought in by an alias or a merge key.
func (e *Editor) owns(parent *yaml.Node, key string) bool {
	if parent.Kind == yaml.SequenceNode {
		i, _ := strconv.Atoi(key)
		return parent.Content[i].Kind != yaml.AliasNode
	}
	field := e.index.Field(parent, key)
	i, _ := slices.BinarySearchFunc(parent.Content, field.Key, func(a, b *yaml.Node) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	// An empty value can share its position with the next key.
	i += i % 2
	return i < len(parent.Content) && parent.Content[i] == field.Key && parent.Content[i+1] == field.Value
}

func (e *Editor) lines(node *yaml.Node) mapping {
	keys := make([]int, len(node.Content)/2)
	for i := range keys {
		keys[i] = node.Content[2*i].Line - 1
	}
	return mappingOf(e.file.Outline, keys, 0, 0)
}
