package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A source is YAML being linted: a file's own, or that inside a value of argocd-cm. It places findings, and makes
// the edits that mend them. An edit is nil where the text cannot be changed safely.
type source struct {
	*linter
	file *gitops.File
	view gitops.View
	// fixed is the place of everything in a value whose text is not the file's, such as a quoted one.
	fixed *rules.Position
}

func (s source) inside(scalar *yaml.Node) source {
	view, ok := s.view.Inside(scalar)
	if !ok || s.fixed != nil {
		s.fixed = new(s.position(scalar))
	}
	s.view = view
	return s
}

func (s source) position(node *yaml.Node) rules.Position {
	if s.fixed != nil {
		return *s.fixed
	}
	line, column := s.view.Position(node)
	return rules.Position{File: s.file.Path, Line: line, Column: column}
}

// report adds a finding. What compile wrote, it has judged with more knowledge, and only it may change.
func (s source) report(node *yaml.Node, f fault, edit *gitops.Edit) {
	at := s.position(node)
	if s.file.Generated(at.Line) {
		// A rule for several kinds may name a field that only some of them have.
		if !f.isError() || f.check == check.ImpossiblePath || f.check == check.IndexByValue {
			return
		}
		f.message, edit = f.message+" (in the rules file that this was compiled from)", nil
	}
	if !isAllowed(s.file.Outline, at.Line, f.check) {
		s.add(Finding{Diagnostic: rules.Diagnostic{Position: at, Severity: rules.Severity(check.ByID(f.check).LintSeverity()), Check: f.check, Message: f.message}, edit: edit})
	}
}

func (s source) reportf(node *yaml.Node, id, format string, args ...any) {
	s.report(node, fault{id, fmt.Sprintf(format, args...)}, nil)
}

var allowComment = regexp.MustCompile(`#\s*driftrules:allow\s+([a-z-]+(?:\s*,\s*[a-z-]+)*)`)

// isAllowed reports whether a comment accepts a check: one on the line, or one on a line of its own just above.
func isAllowed(text *gitops.Outline, line int, id string) bool {
	if text == nil || line < 1 || line > len(text.Lines) {
		return false
	}
	for i := line - 1; i >= 0 && (i == line-1 || strings.HasPrefix(strings.TrimSpace(text.Lines[i].Text), "#")); i-- {
		match := allowComment.FindStringSubmatch(text.Lines[i].Text)
		if match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), id) {
			return true
		}
	}
	return false
}

func (s source) span(scalar *yaml.Node) (gitops.Edit, bool) {
	if s.fixed != nil {
		return gitops.Edit{}, false
	}
	return s.view.Span(scalar)
}

func (s source) replace(scalar *yaml.Node, value string) *gitops.Edit {
	if _, ok := s.span(scalar); !ok {
		return nil
	}
	edit, _ := s.view.ReplaceScalar(scalar, value)
	if scalar.Style == 0 && strings.Contains(value, `"`) && !strings.ContainsAny(value, "'\n") {
		edit.Text = "'" + value + "'" // jq is unreadable with its quotes escaped
	}
	return &edit
}

// wrap makes a list of one scalar.
func (s source) wrap(scalar *yaml.Node) *gitops.Edit {
	edit, ok := s.span(scalar)
	if !ok {
		return nil
	}
	written := s.file.Text[edit.Start:edit.End]
	if scalar.Style == 0 && strings.ContainsAny(written, "[]{},?:") {
		written = "'" + strings.ReplaceAll(written, "'", "''") + "'"
	}
	edit.Text = "[" + written + "]"
	return &edit
}

// insertBefore adds a field to a mapping, in the style of the field that it goes before.
func (s source) insertBefore(mapping, key *yaml.Node, name, value string) *gitops.Edit {
	edit, ok := s.span(key)
	if !ok {
		return nil
	}
	if key.Style == yaml.DoubleQuotedStyle {
		name, value = strconv.Quote(name), strconv.Quote(value)
	}
	at := s.position(key)
	edit.End, edit.Text = edit.Start, name+": "+value+s.file.Lines[at.Line-1].EOL+strings.Repeat(" ", at.Column-1)
	if mapping.Style&yaml.FlowStyle != 0 {
		edit.Text = name + ": " + value + ", "
	}
	return &edit
}

// remove deletes a field that has a line to itself, or else empties it.
func (s source) remove(mapping *yaml.Node, field yamlfile.Field) *gitops.Edit {
	key, keyOK := s.span(field.Key)
	value, valueOK := s.span(field.Value)
	if !keyOK || !valueOK {
		return nil
	}
	i := s.position(field.Key).Line - 1
	if mapping.Style&yaml.FlowStyle != 0 || value.End < key.Start || strings.TrimSpace(s.file.Lines[i].Text) != s.file.Text[key.Start:value.End] {
		return s.replace(field.Value, "")
	}
	return new(s.file.Replace(i, i+1))
}
