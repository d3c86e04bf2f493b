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
	return mappingOf(o, o.Outermost(0, len(o.Lines)), indent, len(o.Lines))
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

// errShared marks a value that is written elsewhere, and reaches the target through an alias.
var errShared = errors.New("comes from an anchor, through an alias or a merge key; write it out here, so that it can differ")

// A route leads from a block mapping through keys that may be missing, null or in flow style.
type route struct {
	from mapping
	path []string
	// anchored says, if it is set, that what is added on this route also reaches aliases.
	anchored error
}

// trail returns the lines of the route's keys, as far as they are there in block style.
func (r route) trail() []int {
	var lines []int
	for _, key := range r.path {
		line, ok := r.from.find(key)
		if !ok {
			break
		}
		lines, r.from = append(lines, line), under(r.from.Outline, line)
	}
	return lines
}

// line returns the line of the route's last key.
func (r route) line() (int, bool) {
	if lines := r.trail(); len(lines) > 0 && len(lines) == len(r.path) {
		return lines[len(lines)-1], true
	}
	return 0, false
}

// children returns the lines of the items or keys at the route's end.
func (r route) children() []int {
	if line, found := r.line(); found {
		return r.from.Children(line)
	}
	return nil
}

// route finds the way to keys under a target, whose value must be of a kind, if it has one. Beside an
// error the route is still returned, if there is any.
func (e *Editor) route(t *Target, want yaml.Kind, keys ...string) (route, error) {
	if t.Document >= len(e.file.Documents) {
		return route{}, errors.New("the document is gone")
	}
	path := slices.Concat(t.Path, keys)
	var start *yaml.Node
	var r route
	var err error
	inOwner := false
	node := e.file.Documents[t.Document]
	for i := 0; i < len(path) && err == nil && !yamlfile.IsNull(node); i++ {
		switch {
		case node.Kind == yaml.SequenceNode && strings.Trim(path[i], "0123456789") == "":
			start, inOwner = nil, false
		case node.Kind != yaml.MappingNode:
			err = fmt.Errorf("%s is not a mapping", strings.Join(path[:i], "."))
		// An object's route starts at the object, since the keys that lead from there may be generated.
		case node.Style&yaml.FlowStyle == 0 && !inOwner:
			start, r.path, inOwner = node, path[i:], node == t.Owner
		}
		if child := e.index.Child(node, path[i]); err == nil && child != nil && !e.owns(node, path[i]) {
			err = fmt.Errorf("%s %w", strings.Join(path[:i+1], "."), errShared)
		} else {
			node = child
		}
		if node != nil && node.Anchor != "" && r.anchored == nil {
			r.anchored = e.errorf(t.Line, "%s has the anchor &%s, so what is added would also reach its aliases; write those out",
				path[i], node.Anchor)
		}
	}
	if start == nil {
		return route{}, errors.New("it is written as JSON or in flow style, " +
			"which cannot hold the comments that mark generated entries; convert it to block YAML")
	}
	if err == nil && !yamlfile.IsNull(node) && node.Kind != want {
		err = fmt.Errorf("%s is not a %s", strings.Join(path, "."), kindNames[want])
	}
	r.from = mappingAt(e.file.Outline, start)
	return r, err
}

var kindNames = map[yaml.Kind]string{yaml.SequenceNode: "list", yaml.MappingNode: "mapping"}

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

func mappingAt(o *gitops.Outline, node *yaml.Node) mapping {
	keys := make([]int, len(node.Content)/2)
	for i := range keys {
		keys[i] = node.Content[2*i].Line - 1
	}
	return mappingOf(o, keys, 0, 0)
}
