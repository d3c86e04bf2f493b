package declared

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// The edits in this file are nil where the text cannot be changed safely.

func (r reader) span(scalar *yaml.Node) (gitops.Edit, bool) {
	if r.fixed != nil {
		return gitops.Edit{}, false
	}
	return r.view.Span(scalar)
}

func (r reader) replace(scalar *yaml.Node, value string) *gitops.Edit {
	if _, ok := r.span(scalar); !ok {
		return nil
	}
	edit, _ := r.view.ReplaceScalar(scalar, value)
	if scalar.Style == 0 && strings.Contains(value, `"`) && !strings.ContainsAny(value, "'\n") {
		edit.Text = "'" + value + "'" // jq is unreadable with its quotes escaped
	}
	return &edit
}

// wrap makes a list of one scalar.
func (r reader) wrap(scalar *yaml.Node) *gitops.Edit {
	edit, ok := r.span(scalar)
	if !ok {
		return nil
	}
	written := r.file.Text[edit.Start:edit.End]
	if scalar.Style == 0 && strings.ContainsAny(written, "[]{},?:") {
		written = "'" + strings.ReplaceAll(written, "'", "''") + "'"
	}
	edit.Text = "[" + written + "]"
	return &edit
}

// insertBefore adds a field to a mapping, in the style of the field that it goes before.
func (r reader) insertBefore(mapping, key *yaml.Node, name, value string) *gitops.Edit {
	edit, ok := r.span(key)
	if !ok {
		return nil
	}
	if key.Style == yaml.DoubleQuotedStyle {
		name, value = strconv.Quote(name), strconv.Quote(value)
	}
	at := r.position(key)
	edit.End, edit.Text = edit.Start, name+": "+value+r.file.Lines[at.Line-1].EOL+strings.Repeat(" ", at.Column-1)
	if mapping.Style&yaml.FlowStyle != 0 {
		edit.Text = name + ": " + value + ", "
	}
	return &edit
}

// remove deletes a field that has a line to itself, or else empties it.
func (r reader) remove(mapping *yaml.Node, field yamlfile.Field) *gitops.Edit {
	key, keyOK := r.span(field.Key)
	value, valueOK := r.span(field.Value)
	if !keyOK || !valueOK {
		return nil
	}
	i := r.position(field.Key).Line - 1
	line := strings.TrimSpace(r.file.Lines[i].Text)
	if mapping.Style&yaml.FlowStyle != 0 || value.End < key.Start || line != r.file.Text[key.Start:value.End] {
		return r.replace(field.Value, "")
	}
	return new(r.file.Replace(i, i+1))
}
