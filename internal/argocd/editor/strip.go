package editor

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A claim says that a line starts something that may stand in a block of a place.
type claim struct {
	place *Target
	// holder is set for a key that we may have made to hold entries.
	holder bool
}

// A successor is the key before which our block stood, so that it can go back there.
type successor struct {
	key string
	gap int // blank lines and comments in between
}

// A stripper collects the edits that take our lines out of an outline.
type stripper struct {
	*gitops.Outline
	claims map[int]claim
	edits  []gitops.Edit
}

func (e *Editor) strip() error {
	if !strings.Contains(strings.ToLower(e.file.Text), "driftrules") {
		return nil
	}
	blocks, err := e.blocks(e.file.Outline, 0)
	if err != nil {
		return err
	}
	s := &stripper{Outline: e.file.Outline, claims: map[int]claim{}}
	for _, place := range e.Targets {
		if place.Kind == gitops.Application {
			e.claimApplication(s, place)
		} else if err := e.claimConfigMap(s, place); err != nil {
			return err
		}
	}
	for _, block := range blocks {
		if s.remove(block) {
			continue
		}
		if len(e.Targets) > 0 && !s.isStray(block) {
			return e.misplaced(block.Begin)
		}
		e.Strays = append(e.Strays, block.Begin+1)
	}
	if len(s.edits) == 0 {
		return nil
	}
	return e.setText(tidy(s.Outline, s.edits))
}

func (e *Editor) misplaced(line int) error {
	return e.errorf(line+1, "the markers must enclose whole ignoreDifferences entries, or whole keys of them in argocd-cm, and nothing else; move them, or remove both")
}

func (e *Editor) claimApplication(s *stripper, p *Target) {
	// What cannot be reached holds nothing of ours, and is refused only if it is to get something.
	list, _ := e.route(p, yaml.SequenceNode, listKey)
	s.claim(p, list, func(l gitops.Line) bool { return l.Item })

	options, _ := e.route(p, yaml.SequenceNode, policyKey, optionsKey)
	for _, line := range options.children() {
		if l := s.Lines[line]; isOurRespect(l) {
			p.HadRespect = true
			s.edits = append(s.edits, s.Replace(line, line+1))
		}
	}
}

func isOurRespect(l gitops.Line) bool {
	return l.Item && l.Comment() == gitops.TagComment && strings.Trim(l.Text[l.Indent+1:l.CommentAt], " \t\"'") == ignoredifferences.Respect
}

func (e *Editor) claimConfigMap(s *stripper, p *Target) error {
	data, _ := e.route(p, yaml.MappingNode)
	s.claim(p, data, isSplitKey)
	for _, line := range data.children() {
		if !isSplitKey(s.Lines[line]) || !isLiteral(s.Lines[line]) {
			continue
		}
		inner := &stripper{Outline: valueOf(s.Outline, line), claims: map[int]claim{}}
		blocks, err := e.blocks(inner.Outline, line+1)
		if err != nil {
			return err
		}
		for _, key := range listKeys {
			inner.claim(p, route{top(inner.Outline, 0), []string{key}}, func(l gitops.Line) bool { return l.Item })
		}
		for _, block := range blocks {
			if !inner.remove(block) {
				return e.misplaced(line + 1 + block.Begin)
			}
		}
		if len(blocks) > 0 {
			p.next = successor{}
			s.edits = append(s.edits, replaceValue(s.Outline, line, tidy(inner.Outline, inner.edits)))
		}
	}
	return nil
}

// children returns the lines of the items or keys at the route's end.
func (r route) children() []int {
	if lines := r.from.trail(r.path); len(lines) > 0 && len(lines) == len(r.path) {
		return r.from.Children(lines[len(lines)-1])
	}
	return nil
}

func (s *stripper) claim(p *Target, r route, isEntry func(gitops.Line) bool) {
	for i, line := range r.from.trail(r.path) {
		if s.Lines[line].Value() == "" || i == len(r.path)-1 && (r.path[i] == listKey || slices.Contains(listKeys, r.path[i])) {
			s.claims[line] = claim{place: p, holder: s.Lines[line].Value() == ""}
		}
	}
	for _, line := range r.children() {
		if isEntry(s.Lines[line]) {
			s.claims[line] = claim{place: p}
		}
	}
}

// remove takes a block out, unless it holds something that cannot be ours.
func (s *stripper) remove(block gitops.MarkedBlock) bool {
	kept, ok := s.survivors(block.Begin+1, block.End)
	if !ok {
		return false
	}
	s.edits = append(s.edits, s.Replace(block.Begin, block.End+1, kept...))
	for first := range s.Outermost(block.Begin, block.End) {
		place := s.claims[first].place
		place.HadEntries = true
		if !s.Lines[first].Item {
			place.next = successorOf(s.Outline, block.End+1, s.Lines[first].Indent)
		}
		break
	}
	return true
}

// survivors checks lines of a block, and returns the keys among them under which people have since written too.
func (s *stripper) survivors(from, to int) ([]string, bool) {
	var kept []string
	for i := from; i < to && s.Lines[i].Kind != gitops.CodeLine; i++ {
		if s.Lines[i].Kind == gitops.ContinuedLine {
			return nil, false
		}
	}
	for line := range s.Outermost(from, to) {
		claim, ok := s.claims[line]
		end := s.KeyEnd(line)
		if s.Lines[line].Item {
			end = s.ItemEnd(line)
		}
		if !ok || !claim.holder && end > to || claim.holder && s.Lines[line].Item {
			return nil, false
		}
		if !claim.holder {
			continue
		}
		inner, ok := s.survivors(line+1, min(end, to))
		if !ok {
			return nil, false
		}
		if end > to {
			kept = append(append(kept, s.Lines[line].Text), inner...)
		}
	}
	return kept, true
}

func successorOf(o *gitops.Outline, from, indent int) successor {
	for i, l := range o.Lines[from:] {
		if l.Kind == gitops.CodeLine && l.Indent == indent {
			return successor{l.Key, i}
		}
		if l.Kind != gitops.BlankLine && l.Kind != gitops.CommentLine || l.Is(gitops.BeginComment) {
			break
		}
	}
	return successor{}
}

// isStray reports whether a block is laid out as ours, but belongs to a mapping that this run does not name.
func (s *stripper) isStray(block gitops.MarkedBlock) bool {
	for line := range s.Outermost(block.Begin, block.End) {
		l := s.Lines[line]
		_, claimed := s.claims[line]
		if claimed || !isSplitKey(l) && l.Key != listKey && (!l.Item || l.Key != "group" && l.Key != "kind") {
			return false
		}
	}
	return true
}
