package gitops

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A File is a YAML or JSON file as it was read.
type File struct {
	Path string
	// Data is its bytes.
	Data []byte
	// Outline is its text as UTF-8, without a byte-order mark, and with its own line ends.
	*Outline
	// Template says that it is a Helm template. Its Documents are then read with the actions masked (see
	// [IsMasked]), and there are none if that does not give YAML.
	Template  bool
	Documents []*yaml.Node
	// Vendored is that of its [Path].
	Vendored string

	limits settings.Limits
	blocks []MarkedBlock
}

// Parse is Load for bytes in hand. The error is a *yamlfile.Error.
func Parse(path string, data []byte, limits settings.Limits) (*File, error) {
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, &yamlfile.Error{File: path, Err: err}
	}
	f := &File{Path: path, Data: data, Outline: NewOutline(string(text)), limits: limits}
	f.Template = inTemplates(path) || slices.ContainsFunc(f.Lines, func(l Line) bool { return l.Action })
	if f.Template {
		text = []byte(f.Masked())
	}
	f.Documents, err = yamlfile.Documents(path, text, limits)
	// Wrapped text may have a line that starts with {{, so that is taken for an action only where it breaks the YAML.
	if err != nil && !f.Template && slices.ContainsFunc(f.Lines, startsWithBraces) {
		f.Template = true
		f.Documents, err = yamlfile.Documents(path, []byte(f.Masked()), limits)
	}
	if err != nil && (!f.Template || errors.Is(err, settings.ErrLimit) || errors.Is(err, yamlfile.ErrConflict)) {
		return nil, err
	}
	f.blocks, _ = PairMarkers(f.Lines, func(Line) bool { return true }) // only compile --write needs them to be in pairs
	return f, nil
}

func startsWithBraces(l Line) bool {
	return l.Kind == ContinuedLine && strings.HasPrefix(strings.TrimSpace(l.Text), "{{")
}

// Generated reports whether compile --write wrote a line, which counts from 1.
func (f *File) Generated(line int) bool {
	if line < 1 || line > len(f.Lines) {
		return false
	}
	i, _ := slices.BinarySearchFunc(f.blocks, line-1, func(b MarkedBlock, line int) int { return b.End - line })
	return i < len(f.blocks) && f.blocks[i].Begin < line || f.Lines[line-1].Comment() == TagComment
}

// IsSealed reports whether SOPS has signed the file's content, so that any edit would keep it from being decrypted.
func (f *File) IsSealed() bool {
	return slices.ContainsFunc(f.Documents, func(root *yaml.Node) bool {
		return yamlfile.TextAt(root, "sops", "mac") != "" && yamlfile.Value(yamlfile.Lookup(root, "sops", "mac_only_encrypted")) != true
	})
}

// Position returns where a node stands.
func (f *File) Position(node *yaml.Node) rules.Position {
	return rules.Position{File: f.Path, Line: node.Line, Column: node.Column}
}
