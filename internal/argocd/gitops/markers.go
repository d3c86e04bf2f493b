package gitops

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// The comments that compile --write leaves in files. They are a stored format: every later release must read them.
const (
	// BeginComment and EndComment stand on lines of their own, around generated entries.
	BeginComment = "# driftrules:begin"
	EndComment   = "# driftrules:end"
	// GivenWord follows BeginComment where the entries come from manifests or rules that only one command was given.
	GivenWord = "given"
	// TagComment ends a generated line: a sync option, or a key that was made to hold it.
	TagComment = "# driftrules"
	// WasComment comments out a value that had to become a block, such as [], so that it can come back.
	WasComment = "# driftrules:was "
)

// A MarkedBlock is the lines of a BeginComment and its EndComment.
type MarkedBlock struct{ Begin, End int }

// Is reports whether the line is a marker. People may have added words to it, or changed its spacing or case.
func (l Line) Is(marker string) bool { return l.Kind == CommentLine && l.spells(marker) }

func (l Line) spells(marker string) bool {
	comment, ok := strings.CutPrefix(strings.TrimSpace(l.Text), "#")
	word, _, _ := strings.Cut(strings.TrimLeft(comment, "# \t"), " ")
	return ok && strings.EqualFold(word, marker[len("# "):])
}

// beginWords matches a BeginComment as people may have spelt it, and the GivenWord after it.
var beginWords = regexp.MustCompile(`(?i)(driftrules:begin) *(` + GivenWord + `(?: +|$))?`)

// IsGiven reports whether a BeginComment has the GivenWord.
func (l Line) IsGiven() bool {
	match := beginWords.FindStringSubmatch(l.Text)
	return match != nil && match[2] != ""
}

// WithGiven returns the text of a line that holds a BeginComment, with or without the GivenWord.
func WithGiven(text string, given bool) string {
	replacement := "$1 "
	if given {
		replacement += GivenWord + " "
	}
	return strings.TrimRight(beginWords.ReplaceAllString(text, replacement), " ")
}

// MarkedBlocks returns the blocks in order. Markers in a scalar's text are not comments, and do not count.
func (o *Outline) MarkedBlocks() ([]MarkedBlock, *yamlfile.Error) {
	return PairMarkers(o.Lines, func(l Line) bool { return l.Kind == CommentLine })
}

// PairMarkers returns the blocks whose markers stand on lines that count. It passes over a marker without its
// partner, and returns the first of those as an error that lacks the file's name.
func PairMarkers(lines []Line, counts func(Line) bool) (blocks []MarkedBlock, err *yamlfile.Error) {
	const advice = "put that back, or remove both to keep the entries as your own"
	unpaired := func(line int, found, missing string) {
		err = cmp.Or(err, &yamlfile.Error{Line: line + 1, Err: fmt.Errorf("%q lacks its %q; %s", found, missing, advice)})
	}
	begin := -1
	for i, line := range lines {
		begins, ends := counts(line) && line.spells(BeginComment), counts(line) && line.spells(EndComment)
		if begin >= 0 && (begins || line.Kind == SeparatorLine) {
			unpaired(begin, BeginComment, EndComment)
			begin = -1
		}
		switch {
		case begins:
			begin = i
		case ends && begin < 0:
			unpaired(i, EndComment, BeginComment)
		case ends:
			blocks, begin = append(blocks, MarkedBlock{begin, i}), -1
		}
	}
	if begin >= 0 {
		unpaired(begin, BeginComment, EndComment)
	}
	return blocks, err
}
