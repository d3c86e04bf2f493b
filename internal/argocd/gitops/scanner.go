package gitops

import "strings"

// A scanner carries from line to line what is still open.
type scanner struct {
	parent int  // the column of the key or dash that the current value belongs to
	quote  byte // of an open quoted scalar
	flow   int  // open brackets
	plain  bool // the last value was a plain scalar, which may go on

	block       bool // in a block scalar
	blockIndent int  // of its text, or 0 before its first line
	keepsBlanks bool // it was opened with +
}

func (s *scanner) scan(l *Line) {
	content := strings.TrimLeft(l.Text, " \t")
	l.Indent, l.CommentAt = len(l.Text)-len(strings.TrimLeft(l.Text, " ")), len(l.Text)
	start := len(l.Text) - len(content)
	switch {
	case (strings.HasPrefix(l.Text, "---") || strings.HasPrefix(l.Text, "...")) && endsToken(l.Text, 3):
		*s, l.Kind = scanner{parent: -1}, SeparatorLine
		s.tokens(l, 3)
	case s.block && s.inBlock(l):
	case content == "":
		l.Kind = BlankLine
	case s.quote != 0:
		l.Kind = ContinuedLine
		s.tokens(l, s.quoted(l.Text, start))
	case content[0] == '#':
		l.Kind, l.CommentAt, s.plain = CommentLine, start, false
	case s.plain && (s.flow > 0 || l.Indent > s.parent):
		l.Kind = ContinuedLine
		s.tokens(l, s.plainEnd(l.Text, start))
	case s.flow > 0:
		l.Kind = ContinuedLine
		s.tokens(l, start)
	default:
		l.Kind, l.Item, s.plain = CodeLine, content[0] == '-' && endsToken(content, 1), false
		s.tokens(l, start)
	}
}

// inBlock reports whether the open block scalar reaches a line, and if so gives it its kind.
func (s *scanner) inBlock(l *Line) bool {
	if l.Indent == len(l.Text) {
		if s.keepsBlanks || s.blockIndent > 0 && l.Indent > s.blockIndent {
			l.Kind = LiteralLine
		}
		return true
	}
	if s.blockIndent == 0 {
		s.blockIndent = max(l.Indent, s.parent+1, 1)
	}
	l.Kind, s.block = LiteralLine, l.Indent >= s.blockIndent
	return s.block
}

func (s *scanner) tokens(l *Line, i int) {
	text, node := l.Text, -1 // node is where the current key or value starts
	for i < len(text) {
		c := text[i]
		if c == ' ' || c == '\t' {
			i++
			continue
		}
		if c == '#' {
			l.CommentAt, s.plain = i, false
			return
		}
		if node < 0 {
			node = i
		}
		switch {
		case c == ':' && (s.flow > 0 || endsToken(text, i+1)):
			s.key(l, node, i)
			i, node, s.plain = i+1, -1, false
		case (c == '-' || c == '?') && s.flow == 0 && endsToken(text, i+1):
			s.parent, i, node = i, i+1, -1
		case c == '&' || c == '!':
			for !endsToken(text, i) && (s.flow == 0 || !isFlowIndicator(text[i])) {
				i++
			}
		case (c == '|' || c == '>') && s.flow == 0:
			i = s.blockHeader(text, i+1)
		case c == '"' || c == '\'':
			s.quote = c
			i = s.quoted(text, i+1)
		case c == '[' || c == '{':
			l.Action = l.Action || strings.HasPrefix(text[i:], "{{")
			s.flow, i, s.plain = s.flow+1, i+1, false
		case s.flow > 0 && isFlowIndicator(c):
			if c != ',' {
				s.flow--
			}
			i, s.plain = i+1, false
		default:
			i, s.plain = s.plainEnd(text, i+1), true
		}
	}
}

func (s *scanner) key(l *Line, start, colon int) {
	if s.flow > 0 {
		return
	}
	s.parent = start
	if l.ValueAt == 0 && l.Kind == CodeLine {
		l.Key, l.KeyAt, l.ValueAt = strings.Trim(l.Text[start:colon], " \t\"'"), start, colon+1
	}
}

func (s *scanner) blockHeader(text string, i int) int {
	s.block, s.blockIndent, s.keepsBlanks = true, 0, false
	for ; !endsToken(text, i); i++ {
		if c := text[i]; '1' <= c && c <= '9' {
			s.blockIndent = max(s.parent, 0) + int(c-'0')
		} else if c == '+' {
			s.keepsBlanks = true
		}
	}
	return i
}

// quoted returns the offset past the closing quote, or the line's end. A doubled quote closes and opens again.
func (s *scanner) quoted(text string, i int) int {
	for ; i < len(text); i++ {
		if text[i] == s.quote {
			s.quote = 0
			return i + 1
		}
		if text[i] == '\\' && s.quote == '"' {
			i++
		}
	}
	return len(text)
}

func (s *scanner) plainEnd(text string, i int) int {
	for ; i < len(text); i++ {
		c := text[i]
		if c == ':' && endsToken(text, i+1) || c == '#' && endsToken(text, i-1) || s.flow > 0 && isFlowIndicator(c) {
			break
		}
	}
	return i
}

func endsToken(text string, i int) bool { return i >= len(text) || text[i] == ' ' || text[i] == '\t' }

func isFlowIndicator(c byte) bool { return strings.IndexByte(",[]{}", c) >= 0 }
