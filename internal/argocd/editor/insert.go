package editor

import (
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
)

// An insertion is lines to add at the end of a list, or to a mapping.
type insertion struct {
	lines []string
	style style
	// keys says that the lines are keys, not items, and tagged that each carries a tag instead of the markers.
	keys, tagged bool
	given        bool
	next         successor
}

// into returns the edit that adds the lines at a path below a mapping, and makes the keys that are missing.
func (in insertion) into(m mapping, path []string) (gitops.Edit, error) {
	if len(path) == 0 {
		return in.addKeys(m, in.lines), nil
	}
	line, found := m.find(path[0])
	switch {
	case !found:
		return in.addKeys(m, in.nested(path)), nil
	case !isOpen(m.Outline, line):
		return in.intoFlow(m.Outline, line, path)
	case len(path) > 1 || in.keys:
		return in.into(under(m.Outline, line), path[1:])
	}
	indent, end := m.Lines[line].KeyAt+in.style.listIndent, m.KeyEnd(line)
	if items := m.Children(line); len(items) > 0 {
		// A comment that is indented further than the items belongs to the last.
		indent = m.Lines[items[0]].Indent
		end = pastDeeperComments(m.Outline, end, indent)
	}
	return m.Replace(end, end, indented(indent, in.marked(in.lines))...), nil
}

func (in insertion) intoFlow(o *gitops.Outline, line int, path []string) (gitops.Edit, error) {
	lines, err := inBlockStyle(o, line, in.style, true)
	if err != nil {
		return gitops.Edit{}, err
	}
	block := gitops.NewOutline(strings.Join(lines, "\n") + "\n")
	if !isOpen(block, 0) {
		return gitops.Edit{}, errUnusual
	}
	edit, err := in.into(mapping{Outline: block, keys: []int{0}}, path)
	return o.Replace(line, o.KeyEnd(line), linesOf(block.Edited(edit).Text)...), err
}

// nested returns the lines under the keys of a path.
func (in insertion) nested(path []string) []string {
	lines, indent := in.lines, in.style.listIndent
	if in.keys {
		indent = 2
	}
	for _, key := range slices.Backward(path) {
		lines, indent = slices.Insert(indented(indent, lines), 0, key+":"), 2
	}
	return lines
}

func (in insertion) addKeys(m mapping, lines []string) gitops.Edit {
	at := m.insertionPoint(in.next)
	return m.Replace(at, at, indented(m.indent, in.marked(lines))...)
}

// insertionPoint returns the line before which new keys go: the mapping's end, or where they stood before.
func (m mapping) insertionPoint(before successor) int {
	at := m.end
	if next, found := m.find(before.key); found && before.key != "" && !m.Lines[next].Item {
		for at = next; at > 0 && at > next-before.gap && m.Lines[at-1].IsEmpty(); {
			at--
		}
	} else if len(m.keys) > 0 && m.Lines[at-1].Kind == gitops.LiteralLine && m.Lines[at-1].EOL == "" {
		// A line end after this block scalar would become part of its value.
		if last := m.keys[len(m.keys)-1]; !m.Lines[last].Item {
			at = last
		}
	}
	return at
}

func (in insertion) marked(lines []string) []string {
	if !in.tagged {
		return slices.Concat([]string{gitops.WithGiven(gitops.BeginComment, in.given)}, lines, []string{gitops.EndComment})
	}
	tagged := make([]string, len(lines))
	for i, line := range lines {
		tagged[i] = line + " " + gitops.TagComment
	}
	return tagged
}

func indented(by int, lines []string) []string {
	margin, moved := strings.Repeat(" ", by), make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			moved[i] = margin + line
		}
	}
	return moved
}
