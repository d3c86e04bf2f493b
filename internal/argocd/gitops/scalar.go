package gitops

import (
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A View is YAML in a file: the file's own, or that in a block scalar, such as a value of argocd-cm.
// Positions of the nodes parsed from it are turned into the file's.
type View struct {
	file          *File
	lines, indent int // what to add to a node's line and column
}

// View returns the file's own YAML.
func (f *File) View() View { return View{file: f} }

// Inside returns the view into a scalar of v. Only a literal block (|) has one, since only its text is the file's.
func (v View) Inside(scalar *yaml.Node) (View, bool) {
	if scalar.Style&yaml.LiteralStyle == 0 {
		return View{}, false
	}
	inner := View{file: v.file, lines: v.lines + scalar.Line}
	for i, text := range strings.Split(scalar.Value, "\n") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		if inner.lines+i >= len(v.file.Lines) {
			break
		}
		margin, found := strings.CutSuffix(v.file.Lines[inner.lines+i].Text, text)
		inner.indent = len(margin)
		return inner, found
	}
	return View{}, false
}

// Position returns a node's line and column in the file.
func (v View) Position(node *yaml.Node) (line, column int) {
	return v.lines + node.Line, v.indent + node.Column
}

var (
	singleQuoted = regexp.MustCompile(`^'(?:[^'\r\n]|'')*'`)
	doubleQuoted = regexp.MustCompile(`^"(?:[^"\\\r\n]|\\.)*"`)
	// safePlain is text in any context, unless it reads as another type.
	safePlain = regexp.MustCompile(`^[A-Za-z_/.][\w./~*-]*$`)
)

// Span returns the edit that would delete a scalar, with its quotes. There is none for one that spans lines, or has
// an anchor or a tag.
func (v View) Span(scalar *yaml.Node) (Edit, bool) {
	start := v.file.Offset(v.Position(scalar))
	rest, written := v.file.Text[start:], scalar.Value
	switch scalar.Style {
	case yaml.SingleQuotedStyle:
		written = singleQuoted.FindString(rest)
	case yaml.DoubleQuotedStyle:
		written = doubleQuoted.FindString(rest)
	case 0:
	default:
		return Edit{}, false
	}
	edit := Edit{Start: start, End: start + len(written)}
	return edit, scalar.Kind == yaml.ScalarNode && written != "" && strings.HasPrefix(rest, written)
}

// ReplaceScalar returns the edit that gives a scalar another string as its value, in the same quotes if it can.
// There is none where there is no Span.
func (v View) ReplaceScalar(scalar *yaml.Node, value string) (Edit, bool) {
	edit, ok := v.Span(scalar)
	switch {
	case scalar.Style == 0 && safePlain.MatchString(value) && yamlfile.Value(&yaml.Node{Kind: yaml.ScalarNode, Value: value}) == value:
		edit.Text = value
	case scalar.Style == yaml.SingleQuotedStyle && !strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }):
		edit.Text = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	default:
		edit.Text = strconv.Quote(value)
	}
	return edit, ok
}
