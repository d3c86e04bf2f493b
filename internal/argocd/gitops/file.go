package gitops

import (
	"errors"
	"regexp"
	"slices"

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

	limits settings.Limits
	blocks []MarkedBlock
}

// Load reads a file. For one that a directory merely holds, and that cannot be ours, it returns nil and no error:
// one past the limit of size, or one that is not YAML and shows no sign of Argo CD or of rules.
func Load(path Path, limits settings.Limits) (*File, error) {
	data, err := yamlfile.ReadFile(path.Name, limits.FileSize)
	if errors.Is(err, settings.ErrLimit) && !path.Named && !mayBeOurs(data) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := Parse(path.Name, data, limits)
	if err != nil && !path.Named && !mayBeOurs(data) {
		return nil, nil
	}
	return file, err
}

var signs = regexp.MustCompile(`(?m)^\W*(kind\W+(Application(Set)?|ArgoCD)\b|name\W+argocd-cm\b|ignoreDifferences\W|resource\.customizations|driftrules:begin|onSync:)`)

func mayBeOurs(data []byte) bool {
	text, _ := yamlfile.Text(data) // what cannot be decoded shows no sign
	return signs.Match(text)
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
	if err != nil && (!f.Template || errors.Is(err, settings.ErrLimit)) {
		return nil, err
	}
	f.blocks = markedLines(f.Lines)
	return f, nil
}

// markedLines pairs markers wherever they stand, in a scalar's text too, and passes over stray ones.
func markedLines(lines []Line) []MarkedBlock {
	var blocks []MarkedBlock
	begin := -1
	for i, line := range lines {
		if line.Kind == LiteralLine {
			line.Kind, line.CommentAt = CommentLine, 0
		}
		if line.Is(BeginComment) {
			begin = i
		} else if line.Is(EndComment) && begin >= 0 {
			blocks, begin = append(blocks, MarkedBlock{Begin: begin, End: i}), -1
		}
	}
	return blocks
}

// Generated reports whether compile --write wrote a line, which counts from 1.
func (f *File) Generated(line int) bool {
	if line < 1 || line > len(f.Lines) {
		return false
	}
	i, _ := slices.BinarySearchFunc(f.blocks, line-1, func(b MarkedBlock, line int) int { return b.End - line })
	return i < len(f.blocks) && f.blocks[i].Begin < line || f.Lines[line-1].Comment() == TagComment
}

// Position returns where a node stands.
func (f *File) Position(node *yaml.Node) rules.Position {
	return rules.Position{File: f.Path, Line: node.Line, Column: node.Column}
}
