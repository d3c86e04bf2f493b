package editor

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// anchor matches one before a value.
var anchor = regexp.MustCompile(`^[ \t]*(&\S+[ \t]*)?`)

// valueAt returns where on its line the value of a key starts.
func valueAt(l gitops.Line) int {
	return l.ValueAt + len(anchor.FindString(l.Text[l.ValueAt:l.CommentAt]))
}

// isOpen reports whether items or keys can be added under the key on a line as it stands.
func isOpen(o *gitops.Outline, line int) bool {
	l := o.Lines[line]
	return valueAt(l) == l.CommentAt && !slices.ContainsFunc(o.Children(line), func(child int) bool {
		return !o.Lines[child].Item && o.Lines[child].ValueAt == 0
	})
}

// inBlockStyle returns the lines of a key whose value is null or in flow style, with that value as a block. If it
// is to come back, and stands on the key's line, it stays there as a comment.
func inBlockStyle(o *gitops.Outline, line int, s style, comeBack bool) ([]string, error) {
	l, end := o.Lines[line], o.KeyEnd(line)
	start := valueAt(l)
	value, err := parseValue(o.Text[l.Start+start : o.Start(end)])
	if err != nil || value != nil && !isCollection(value) {
		return nil, errors.New(l.Key + " cannot be turned into a block; write it as one, with an item or a key on each line")
	}
	indent := l.KeyAt + 2
	if value != nil && value.Kind == yaml.SequenceNode {
		indent = l.KeyAt + s.listIndent
	}
	lines := []string{l.Text[:start] + gitops.WasComment + l.Text[start:]}
	if end > line+1 || !comeBack {
		lines = []string{strings.TrimRight(l.Text[:start], " \t")}
		lines = append(lines, indented(indent, comments(o.Lines[line:end]))...)
	}
	if value == nil || len(value.Content) == 0 {
		return lines, nil
	}
	dropComments(value)
	value.Style = 0
	text, err := yamlfile.Marshal(value)
	return append(lines, indented(indent, linesOf(string(text)))...), err
}

// parseValue reads a part of a file by itself. It returns nil for null.
func parseValue(text string) (*yaml.Node, error) {
	roots, err := yamlfile.Documents("", []byte(text), settings.DefaultLimits())
	if len(roots) == 0 {
		return nil, err
	}
	return roots[0], nil
}

func isCollection(node *yaml.Node) bool { return kindNames[node.Kind] != "" }

func dropComments(node *yaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	for _, child := range node.Content {
		dropComments(child)
	}
}

// comments returns people's comments among lines that are about to go.
func comments(lines []gitops.Line) []string {
	var found []string
	for _, l := range lines {
		if hasOwnComment(l) && l.Comment() != gitops.TagComment && !isMarker(l) {
			found = append(found, l.Comment())
		}
	}
	return found
}

func isMarker(l gitops.Line) bool { return l.Is(gitops.BeginComment) || l.Is(gitops.EndComment) }

func linesOf(text string) []string {
	var lines []string
	for _, l := range gitops.NewOutline(text).Lines {
		lines = append(lines, l.Text)
	}
	return lines
}
