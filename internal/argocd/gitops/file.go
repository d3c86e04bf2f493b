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

// Load reads a file. For one that a directory merely holds, and that is not about Argo CD, it returns nil and no error:
// one past the limit of size, or one that is not YAML and shows no sign of Argo CD or of rules.
func Load(path Path, limits settings.Limits) (*File, error) {
	data, err := yamlfile.ReadFile(path.Name, limits.FileSize)
	if err != nil && !errors.Is(err, settings.ErrLimit) {
		return nil, err
	}
	var file *File
	if err == nil {
		file, err = Parse(path.Name, data, limits)
	}
	if err != nil && !path.Named {
		if text, _ := yamlfile.Text(data); !signs.Match(text) { // what cannot be decoded shows no sign
			return nil, nil
		}
	}
	return file, err
}

var signs = regexp.MustCompile(`(?m)^\W*(kind\W+(Application(Set)?|ArgoCD)\b|name\W+argocd-cm\b|ignoreDifferences\W|` +
	`resource\.customizations|driftrules:begin|onSync:)`)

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
	f.blocks, _ = PairMarkers(f.Lines, func(Line) bool { return true }) // only compile --write needs them to be in pairs
	return f, nil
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
