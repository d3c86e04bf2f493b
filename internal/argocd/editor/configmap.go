package editor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

func isSplitKey(l gitops.Line) bool { return !l.Item && strings.HasPrefix(l.Key, stored.KeyPrefix) }

func isLiteral(l gitops.Line) bool { return strings.HasPrefix(l.Text[valueAt(l):], "|") }

// valueOf outlines the YAML in the literal block of the key on a line, with its margin.
func valueOf(o *gitops.Outline, line int) *gitops.Outline {
	return o.Like(o.Slice(line+1, o.KeyEnd(line)))
}

func replaceValue(o *gitops.Outline, line int, text string) gitops.Edit {
	edit := o.Replace(line+1, o.KeyEnd(line))
	edit.Text = text
	return edit
}

// readLists reads the value of a split key. What Argo CD could not load is refused before it gets here.
func readLists(text string) lists {
	node, _ := parseValue(text)
	value := lists{}
	for _, key := range listKeys {
		for _, item := range yamlfile.Items(yamlfile.Lookup(node, key)) {
			value[key] = append(value[key], item.Value)
		}
	}
	return value
}

func (l lists) without(other lists) lists {
	rest := lists{}
	for key, values := range l {
		known := map[string]bool{}
		for _, value := range other[key] {
			known[value] = true
		}
		for _, value := range values {
			if !known[value] {
				rest[key] = append(rest[key], value)
			}
		}
	}
	return rest
}

// addKeys writes the keys that people do not have.
func (e *Editor) addKeys(p *Target, s style) ([]gitops.Edit, error) {
	in := insertion{style: s, keys: true, next: p.next}
	for _, key := range slices.Sorted(maps.Keys(p.Keys)) {
		if e.index.Child(p.Node, key) == nil {
			value := readLists(p.Keys[key])
			e.expectLists(p, key, value)
			in.lines = append(in.lines, s.splitKey(key, value)...)
		}
	}
	if len(in.lines) == 0 {
		return nil, nil
	}
	return e.insert(p, in)
}

// extendKeys writes inside the keys that people have. Argo CD reads their values as YAML, and so skips our comments.
func (e *Editor) extendKeys(p *Target, _ style) ([]gitops.Edit, error) {
	var edits []gitops.Edit
	for _, key := range slices.Sorted(maps.Keys(p.Keys)) {
		field := e.index.Field(p.Node, key)
		if field.Key == nil {
			continue
		}
		theirs, _ := yamlfile.Value(field.Value).(string)
		ours := readLists(p.Keys[key]).without(readLists(theirs))
		if len(ours) == 0 {
			continue
		}
		e.expectLists(p, key, ours)
		if _, err := e.route(p, yaml.ScalarNode, key); err != nil && field.Value.Kind == yaml.ScalarNode {
			return edits, err
		}
		e.noteAnchors(p, []string{key})
		line := field.Key.Line - 1
		if field.Value.Style&yaml.LiteralStyle == 0 || !isLiteral(e.file.Lines[line]) {
			return nil, fmt.Errorf("we can add to the key %s only if its value is a literal block; write it with |, or move it into the rules file", key)
		}
		text, err := extend(valueOf(e.file.Outline, line), e.file.Lines[line].KeyAt+2, ours)
		if err != nil {
			return nil, fmt.Errorf("the key %s: %w", key, err)
		}
		edits = append(edits, replaceValue(e.file.Outline, line, text))
	}
	return edits, nil
}

func extend(value *gitops.Outline, indent int, ours lists) (string, error) {
	s := styleOf(value)
	if i := slices.IndexFunc(value.Lines, func(l gitops.Line) bool { return l.Kind != gitops.BlankLine }); i >= 0 {
		indent = value.Lines[i].Indent
	}
	for _, key := range listKeys {
		if len(ours[key]) == 0 {
			continue
		}
		m := top(value, indent)
		if slices.ContainsFunc(m.keys, func(line int) bool { return m.Lines[line].Item || m.Lines[line].ValueAt == 0 }) {
			return "", errUnusual
		}
		edit, err := insertion{lines: items(ours[key]), style: s}.into(m, []string{key})
		if err != nil {
			return "", err
		}
		value = value.Like(value.Apply([]gitops.Edit{edit}))
	}
	return value.Text, nil
}
