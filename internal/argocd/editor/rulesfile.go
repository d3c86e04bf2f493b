package editor

import (
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// AddRules returns a rules file with the content of another, which is one document in block style, and keeps every
// byte of it. Items go at the end of its lists, or into the block with the same select. Where its layout does not
// allow that, as in JSON, the addition becomes a document of its own, which means the same.
func AddRules(file, addition *gitops.File) (*gitops.File, error) {
	if last := len(file.Documents) - 1; last >= 0 {
		m, want := merger{into: file.Outline, from: addition.Outline}, meaning(file)
		if m.mergeKeys(file.Documents[last], addition.Documents[0], want[last]) {
			// The edits went by lines, and the parser now says whether they did what was meant.
			if result, err := file.With(file.Apply(m.edits)); err == nil && reflect.DeepEqual(meaning(result), want) {
				return result, nil
			}
		}
	}
	lines, end := linesOf(addition.Text), len(file.Lines)
	if len(file.Documents) > 0 {
		lines = slices.Insert(lines, 0, "---")
	}
	return file.With(file.Apply([]gitops.Edit{file.Replace(end, end, lines...)}))
}

// A merger collects the edits that copy lines from one outline into another.
type merger struct {
	into, from *gitops.Outline
	edits      []gitops.Edit
}

// mergeKeys adds to a mapping, and makes the same change to its meaning. It reports whether the layout allows that.
func (m *merger) mergeKeys(node, addition *yaml.Node, meaning any) bool {
	want, ok := meaning.(map[string]any)
	if !ok || node.Kind != yaml.MappingNode || node.Style&yaml.FlowStyle != 0 {
		return false
	}
	here := mappingAt(m.into, node)
	var newKeys []gitops.Edit
	for _, field := range yamlfile.Fields(addition) {
		key, source := field.Key.Value, field.Key.Line-1
		line, found := here.find(key)
		switch {
		case !found:
			at := here.end
			if field.Value.Kind == yaml.ScalarNode {
				at = m.into.KeyEnd(here.keys[0])
			}
			want[key] = interpret(key, yamlfile.Value(field.Value))
			newKeys = append(newKeys, m.copy(source, m.from.KeyEnd(source), at, here.indent))
		case field.Value.Kind == yaml.SequenceNode:
			if want[key], ok = m.mergeItems(line, yamlfile.Lookup(node, key), field.Value, want[key]); !ok {
				return false
			}
		case !reflect.DeepEqual(want[key], yamlfile.Value(field.Value)):
			return false
		}
	}
	m.edits = append(m.edits, newKeys...)
	return true
}

// mergeItems adds to the list under the key on a line, and returns its new meaning.
func (m *merger) mergeItems(line int, list, addition *yaml.Node, meaning any) (any, bool) {
	want, _ := meaning.([]any)
	l, items := m.into.Lines[line], yamlfile.Items(list)
	indent, end := l.KeyAt+styleOf(m.into).listIndent, m.into.KeyEnd(line)
	if children := m.into.Children(line); len(children) > 0 {
		indent = m.into.Lines[children[0]].Indent
	}
	var newItems []gitops.Edit
	for _, item := range addition.Content {
		switch same := slices.IndexFunc(items, func(other *yaml.Node) bool { return selectsTheSame(item, other) }); {
		case same >= 0 && same < len(want):
			if !m.mergeKeys(items[same], item, want[same]) {
				return nil, false
			}
			continue
		case isOpen(m.into, line):
			newItems = append(newItems, m.copy(item.Line-1, m.from.End(item.Line-1), end, indent))
		case item.Kind == yaml.ScalarNode && len(items) > 0 && strings.HasSuffix(l.Value(), "]"):
			at := l.Start + strings.LastIndex(l.Text[:l.CommentAt], "]")
			newItems = append(newItems, gitops.Edit{Start: at, End: at, Text: ", " + scalar(item.Value)})
		default:
			return nil, false
		}
		want = append(want, interpret("", yamlfile.Value(item)))
	}
	m.edits = append(m.edits, newItems...)
	return want, true
}

func selectsTheSame(a, b *yaml.Node) bool {
	selector := yamlfile.Lookup(a, "select")
	return selector != nil && reflect.DeepEqual(yamlfile.Value(selector), yamlfile.Value(yamlfile.Lookup(b, "select")))
}

// copy returns the edit that inserts a key or an item, with the comments above it, before a line.
func (m *merger) copy(from, to, before, indent int) gitops.Edit {
	var lines []string
	for _, l := range m.from.Lines[commentsStart(m.from, from):to] {
		lines = append(lines, l.Text[min(l.Indent, m.from.Lines[from].Indent):])
	}
	return m.into.Replace(before, before, indented(indent, lines)...)
}
