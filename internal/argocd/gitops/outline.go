package gitops

import (
	"cmp"
	"slices"
	"strings"
)

// An Outline is a text and its lines. Lines are indexed from 0, and break where the YAML parser's do.
type Outline struct {
	Text  string
	Lines []Line

	eol string // for new lines: that of the first line
}

// A LineKind says what a line is to YAML.
type LineKind uint8

// The kinds of line.
const (
	BlankLine     LineKind = iota
	CommentLine            // nothing but a comment
	CodeLine               // starts a key, an item or a value
	ContinuedLine          // goes on with a plain, quoted or flow value
	LiteralLine            // the text of a block scalar
	SeparatorLine          // --- or ...
)

// A Line is one line. Its offsets count bytes from its start.
type Line struct {
	Start     int // in the whole text
	Text, EOL string
	Kind      LineKind
	Indent    int
	Item      bool   // it starts with a dash
	Key       string // its first key, without quotes
	KeyAt     int
	ValueAt   int  // just past that key's colon, or 0 without a key
	CommentAt int  // len(Text) without a comment
	Action    bool // {{ opens an unquoted key or value
}

// Comment returns the line's comment, from its #.
func (l Line) Comment() string { return strings.TrimRight(l.Text[l.CommentAt:], " \t") }

// Value returns what stands between the line's key and its comment.
func (l Line) Value() string { return strings.TrimSpace(l.Text[l.ValueAt:l.CommentAt]) }

// IsEmpty reports whether the line holds a comment at most.
func (l Line) IsEmpty() bool { return l.Kind == BlankLine || l.Kind == CommentLine }

// NewOutline outlines a text. It accepts any, but means little for one that is not YAML.
func NewOutline(text string) *Outline {
	o := &Outline{Text: text, Lines: make([]Line, 0, strings.Count(text, "\n")+1)}
	s := scanner{parent: -1}
	for start := 0; start < len(text); {
		line := Line{Start: start}
		line.Text, line.EOL = cutLine(text[start:])
		s.scan(&line)
		o.Lines = append(o.Lines, line)
		start += len(line.Text) + len(line.EOL)
	}
	if o.eol = "\n"; len(o.Lines) > 0 && strings.HasPrefix(o.Lines[0].EOL, "\r") {
		o.eol = o.Lines[0].EOL
	}
	return o
}

// Edited outlines the text with edits made.
func (o *Outline) Edited(edits ...Edit) *Outline { return o.like(o.Apply(edits)) }

// Part outlines the text from one line up to another by itself, such as the YAML in a block scalar.
func (o *Outline) Part(from, to int) *Outline { return o.like(o.Slice(from, to)) }

func (o *Outline) like(text string) *Outline {
	other := NewOutline(text)
	other.eol = o.eol
	return other
}

// Slice returns the text from one line up to another.
func (o *Outline) Slice(from, to int) string { return o.Text[o.Start(from):o.Start(to)] }

func cutLine(text string) (line, eol string) {
	for i, r := range text {
		switch r {
		case '\r', '\n', '\u0085', '\u2028', '\u2029':
			if strings.HasPrefix(text[i:], "\r\n") {
				return text[:i], "\r\n"
			}
			return text[:i], text[i : i+len(string(r))]
		}
	}
	return text, ""
}

// Offset returns the offset in the text of a node's line and column, which count from 1.
func (o *Outline) Offset(line, column int) int {
	if line > len(o.Lines) {
		return len(o.Text)
	}
	l := o.Lines[line-1]
	for i := range l.Text {
		if column--; column == 0 {
			return l.Start + i
		}
	}
	return l.Start + len(l.Text)
}

// Start returns the offset in the text of a line, or the text's end for the line past the last.
func (o *Outline) Start(line int) int {
	if line == len(o.Lines) {
		return len(o.Text)
	}
	return o.Lines[line].Start
}

// KeyEnd returns the line past the value of the key on a line. Comments that follow the value are not part of it,
// but for the marker that ends a block in it.
func (o *Outline) KeyEnd(line int) int { return o.end(line, o.Lines[line].KeyAt, true) }

// End returns the line past the list item, or else the key, that starts on a line.
func (o *Outline) End(line int) int { return o.end(line, o.Lines[line].Indent, !o.Lines[line].Item) }

func (o *Outline) end(line, indent int, takesItems bool) int {
	end, inBlock := line+1, false
	for i := end; i < len(o.Lines); i++ {
		switch l := o.Lines[i]; {
		case l.Is(BeginComment):
			inBlock = true
		case l.Is(EndComment) && inBlock:
			end, inBlock = i+1, false
		case l.IsEmpty():
		case l.Kind == SeparatorLine, l.Kind == CodeLine && (l.Indent < indent || l.Indent == indent && (!takesItems || !l.Item)):
			return end
		default:
			end = i + 1
		}
	}
	return end
}

// Outermost returns the lines of the least indented items or keys from one line up to another.
func (o *Outline) Outermost(from, to int) (found []int) {
	var first Line
	for i, l := range o.Lines[from:to] {
		if l.Kind == CodeLine && found == nil {
			first = l
		}
		// A list need not be indented under its key.
		if l.Kind == CodeLine && (l.Indent < first.Indent || l.Indent == first.Indent && (!l.Item || first.Item)) {
			found = append(found, from+i)
		}
	}
	return found
}

// Children returns the lines that start the items or keys under the key on a line.
func (o *Outline) Children(line int) []int { return o.Outermost(line+1, o.KeyEnd(line)) }

// ListIndent returns by how much the text's first list is indented under its key: by 2 at most, and if there is none.
func (o *Outline) ListIndent() int {
	var key Line
	for _, l := range o.Lines {
		if l.Kind != CodeLine {
			continue
		}
		if l.Item && key.ValueAt > 0 && key.Value() == "" && l.Indent >= key.KeyAt {
			return min(l.Indent-key.KeyAt, 2)
		}
		key = l
	}
	return 2
}

// An Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Replace returns the edit that replaces the lines from one up to another, and so also inserts and
// deletes. The new lines get the text's own line ends.
func (o *Outline) Replace(from, to int, lines ...string) Edit {
	edit := Edit{Start: o.Start(from), End: o.Start(to)}
	if len(lines) > 0 {
		edit.Text = strings.Join(lines, o.eol) + o.eol
	}
	return edit
}

// Apply returns the text with edits made. Insertions at one offset keep their order, and an edit that overlaps an
// earlier one in the text is dropped. A text without a final line end stays without.
func (o *Outline) Apply(edits []Edit) string {
	text, open := o.Text, len(o.Lines) > 0 && o.Lines[len(o.Lines)-1].EOL == ""
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, edit := range edits {
		if edit.Start < done {
			continue
		}
		out.WriteString(text[done:edit.Start])
		if open && edit.Start == len(text) && strings.HasSuffix(edit.Text, o.eol) && !strings.HasSuffix(out.String(), o.eol) {
			out.WriteString(o.eol)
		}
		out.WriteString(edit.Text)
		done = edit.End
	}
	out.WriteString(text[done:])
	if open {
		return strings.TrimSuffix(out.String(), o.eol)
	}
	return out.String()
}
