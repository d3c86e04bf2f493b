package editor

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A claim says that a line starts something that may stand in a block of a target.
type claim struct {
	target *Target
	// holder is set for a key that may have been generated to hold entries.
	holder bool
}

// A successor is the key before which a block stood, so that it can go back there.
type successor struct {
	key string
	gap int // blank lines and comments in between
}

// A stripper collects the edits that take generated lines out of an outline.
type stripper struct {
	*gitops.Outline
	claims map[int]claim
	edits  []gitops.Edit
}

func (e *Editor) strip() error {
	e.Strays = nil
	blocks, unpaired := e.file.MarkedBlocks()
	if unpaired != nil {
		return e.errorf(unpaired.Line, "%w", unpaired.Err)
	}
	s := &stripper{Outline: e.file.Outline, claims: map[int]claim{}}
	for _, target := range e.Targets {
		claim := e.claimApplication
		if target.Kind == gitops.ConfigMap {
			claim = e.claimConfigMap
		}
		if err := claim(s, target); err != nil {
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
	return e.setText(restore(s.Outline, s.edits))
}

// checkRepeatedKeys refuses generated lines under a key that stands again further down, and so has no effect.
func (e *Editor) checkRepeatedKeys(t *Target) error {
	for _, path := range t.fields() {
		if t.Named && len(path) == len(t.Path)-1 {
			continue // the templatePatch lies outside the named mapping
		}
		node := t.Owner
		for _, key := range path[min(len(t.OwnerPath()), len(path)):] {
			last := e.index.Field(node, key)
			for _, field := range yamlfile.Fields(node) {
				line := field.Key.Line - 1
				if field.Key.Value == key && field.Key != last.Key &&
					(e.file.Generated(line+1) || holdsGenerated(e.file.Lines[line:e.file.KeyEnd(line)])) {
					return e.errorf(last.Key.Line, "the key %s is repeated, so the generated lines under the one on line %d "+
						"have no effect; merge the two into one key", key, line+1)
				}
			}
			node = last.Value
		}
	}
	return nil
}

func (e *Editor) misplaced(line int) error {
	return e.errorf(line+1, "the markers must enclose whole ignoreDifferences entries, "+
		"or whole keys of them in argocd-cm, and nothing else; move them, or remove both")
}

func (e *Editor) claimApplication(s *stripper, t *Target) error {
	// What cannot be reached holds nothing generated, and is refused only if it is to get something.
	list, _ := e.route(t, yaml.SequenceNode, entriesKey)
	s.claim(t, list, isItem)

	options, _ := e.route(t, yaml.SequenceNode, policyKey, optionsKey)
	for _, line := range options.children() {
		if l := s.Lines[line]; isGeneratedRespect(l) && !t.stays() {
			t.HadRespect = true
			s.edits = append(s.edits, s.Replace(line, line+1))
		}
	}
	return e.stripPatch(s, t)
}

func isItem(l gitops.Line) bool { return l.Item }

func isRespect(l gitops.Line) bool {
	return l.Item && strings.Trim(l.Text[l.Indent+1:l.CommentAt], " \t\"'") == ignoredifferences.Respect
}

func isGeneratedRespect(l gitops.Line) bool { return isRespect(l) && l.Comment() == gitops.TagComment }

func (e *Editor) claimConfigMap(s *stripper, t *Target) error {
	data, _ := e.route(t, yaml.MappingNode)
	s.claim(t, data, isSplitKey)
	for _, line := range data.children() {
		if !isSplitKey(s.Lines[line]) || !isLiteral(s.Lines[line]) {
			continue
		}
		inner := &stripper{Outline: s.Part(line+1, s.KeyEnd(line)), claims: map[int]claim{}}
		blocks, unpaired := inner.MarkedBlocks()
		if unpaired != nil {
			return e.errorf(line+1+unpaired.Line, "%w", unpaired.Err)
		}
		for _, list := range stored.Lists {
			inner.claim(t, route{from: top(inner.Outline, 0), path: []string{string(list)}}, isItem)
		}
		for _, block := range blocks {
			if !inner.remove(block) {
				return e.misplaced(line + 1 + block.Begin)
			}
		}
		if len(blocks) > 0 && !t.stays() {
			t.next = successor{}
			s.edits = append(s.edits, replaceValue(s.Outline, line, restore(inner.Outline, inner.edits)))
		}
	}
	return nil
}

func (s *stripper) claim(t *Target, r route, isEntry func(gitops.Line) bool) {
	for i, line := range r.trail() {
		isList := r.path[i] == entriesKey || slices.Contains(stored.Lists, stored.List(r.path[i]))
		if s.Lines[line].Value() == "" || i == len(r.path)-1 && isList {
			s.claims[line] = claim{target: t, holder: s.Lines[line].Value() == ""}
		}
	}
	for _, line := range r.children() {
		if isEntry(s.Lines[line]) {
			s.claims[line] = claim{target: t}
		}
	}
}

// remove takes a block out, unless it holds something that cannot be generated.
func (s *stripper) remove(block gitops.MarkedBlock) bool {
	kept, ok := s.survivors(block.Begin+1, block.End)
	if !ok {
		return false
	}
	if lines := s.Outermost(block.Begin, block.End); len(lines) > 0 {
		first, target := s.Lines[lines[0]], s.claims[lines[0]].target
		if target.stays() {
			return true
		}
		target.HadEntries, target.WasGiven = true, target.WasGiven || s.Lines[block.Begin].IsGiven()
		target.readLooseComments(s.Outline, block)
		if !first.Item {
			target.next = successorOf(s.Outline, block.End+1, first.Indent)
		}
	}
	s.edits = append(s.edits, s.Replace(block.Begin, block.End+1, kept...))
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
	for _, line := range s.Outermost(from, to) {
		claim, ok := s.claims[line]
		end := s.End(line)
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
		if !l.IsEmpty() || l.Is(gitops.BeginComment) {
			break
		}
	}
	return successor{}
}

// isStray reports whether a block is laid out as a generated one, but belongs to a mapping that this run does not name.
func (s *stripper) isStray(block gitops.MarkedBlock) bool {
	for _, line := range s.Outermost(block.Begin, block.End) {
		l := s.Lines[line]
		_, claimed := s.claims[line]
		if claimed || !isSplitKey(l) && l.Key != entriesKey && (!l.Item || l.Key != "group" && l.Key != "kind") {
			return false
		}
	}
	return true
}
