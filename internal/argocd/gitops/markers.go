package gitops

import (
	"errors"
	"strings"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// The comments that we leave in people's files. They are a stored format: every later release must read them.
const (
	// Begin and End stand on lines of their own, around entries that are ours.
	BeginComment = "# driftrules:begin"
	EndComment   = "# driftrules:end"
	// Tag ends a line that is ours: a sync option, or a key that was made to hold it.
	TagComment = "# driftrules"
	// WasComment comments out a value that had to become a block, such as [], so that it can come back.
	WasComment = "# driftrules:was "
)

// A MarkedBlock is the lines of a Begin and its End.
type MarkedBlock struct{ Begin, End int }

// Is reports whether the line is a marker. People may have added words to it, or changed its spacing or case.
func (l Line) Is(marker string) bool {
	if l.Kind != CommentLine {
		return false
	}
	word, _, _ := strings.Cut(strings.TrimLeft(l.Comment(), "# \t"), " ")
	return strings.EqualFold(word, marker[len("# "):])
}

// MarkedBlocks returns the blocks in order. Markers in a scalar's text are not comments, and do not count.
// The error is a *yamlfile.Error without a file.
func (o *Outline) MarkedBlocks() ([]MarkedBlock, error) {
	var blocks []MarkedBlock
	begin := -1
	for i, line := range o.Lines {
		switch {
		case begin >= 0 && (line.Is(BeginComment) || line.Kind == SeparatorLine):
			return nil, unpaired(begin, BeginComment, EndComment)
		case line.Is(BeginComment):
			begin = i
		case line.Is(EndComment) && begin < 0:
			return nil, unpaired(i, EndComment, BeginComment)
		case line.Is(EndComment):
			blocks, begin = append(blocks, MarkedBlock{begin, i}), -1
		}
	}
	if begin >= 0 {
		return nil, unpaired(begin, BeginComment, EndComment)
	}
	return blocks, nil
}

func unpaired(line int, found, missing string) error {
	return &yamlfile.Error{Line: line + 1, Err: errors.New(`"` + found + `" lacks its "` + missing + `"; put that back, or remove both to keep the entries as your own`)}
}
