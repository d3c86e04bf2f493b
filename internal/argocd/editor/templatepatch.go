package editor

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// set returns the spec of the ApplicationSet whose template a target is.
func (t *Target) set() (*Target, bool) {
	n := len(t.Path) - 2
	if t.Kind != gitops.Application || n < 0 || t.Path[n] != "template" || t.Path[n+1] != "spec" {
		return nil, false
	}
	set := &Target{Location: t.Location, Line: t.Line}
	set.Path = t.Path[:n]
	return set, true
}

// A templatePatch is that key of an ApplicationSet, with a literal block as its value.
type templatePatch struct {
	line, end int
	margin    int
	text      string
}

// findPatch returns a set's templatePatch. Without an error it is nil only if the key is absent.
func (e *Editor) findPatch(set *Target) (*templatePatch, route, error) {
	r, err := e.route(set, yaml.ScalarNode, patchKey)
	field := e.index.Field(e.index.Child(e.file.Documents[set.Document], set.Path...), patchKey)
	if field.Key == nil {
		return nil, r, err
	}
	line := field.Key.Line - 1
	if l := e.file.Lines[line]; err != nil || field.Value.Style != yaml.LiteralStyle || l.Key != patchKey || !isLiteral(l) {
		return nil, r, errors.New("driftrules can add to a templatePatch only if it is a literal block of its own; " +
			`write it as "templatePatch: |" with its text on the lines below, or remove it if it is empty`)
	}
	patch := &templatePatch{line: line, end: e.file.KeyEnd(line), margin: e.file.Lines[line].KeyAt + 2, text: field.Value.Value}
	for i, text := range linesOf(patch.text) {
		if strings.TrimSpace(text) != "" && line+1+i < patch.end {
			patch.margin = len(e.file.Lines[line+1+i].Text) - len(text)
			break
		}
	}
	return patch, r, nil
}

// stripPatch takes the generated blocks out of a templatePatch, and the key too if it was made for them.
func (e *Editor) stripPatch(s *stripper, t *Target) error {
	set, ok := t.set()
	if !ok || t.stays() {
		return nil
	}
	patch, _, _ := e.findPatch(set)
	if patch == nil {
		text, _ := yamlfile.Value(e.index.Child(e.index.Child(e.file.Documents[set.Document], set.Path...), patchKey)).(string)
		if strings.Contains(text, gitops.BeginComment) && !e.isAliased(set) {
			return e.errorf(t.Line, `its templatePatch holds a generated block, but is no longer a literal block; `+
				`write it as "templatePatch: |"`)
		}
		return nil
	}
	first := patch.line + 1
	lines := s.Lines[first:patch.end]
	// The text is a Go template and not yet YAML. Markers that are indented further are in a value of its own.
	blocks, unpaired := gitops.PairMarkers(lines, func(l gitops.Line) bool { return l.Indent == patch.margin })
	if unpaired != nil {
		return e.errorf(first+unpaired.Line, "%w", unpaired.Err)
	}
	handWritten := len(lines)
	t.OldPatch = ""
	for _, block := range blocks {
		t.HadEntries, t.WasGiven = true, t.WasGiven || lines[block.Begin].IsGiven()
		for _, l := range lines[block.Begin+1 : block.End] {
			t.OldPatch += l.Text[min(patch.margin, len(l.Text)):] + "\n"
		}
		handWritten -= block.End + 1 - block.Begin
		s.edits = append(s.edits, s.Replace(first+block.Begin, first+block.End+1))
	}
	t.readOldPatch()
	switch key := s.Lines[patch.line]; {
	case key.Comment() != gitops.TagComment:
	case handWritten == 0:
		t.nextToPatch = successorOf(s.Outline, patch.end, key.Indent)
		s.edits = append(s.edits, s.Replace(patch.line, first))
	default:
		s.edits = append(s.edits, withoutComment(key))
	}
	return nil
}

var actionLine = regexp.MustCompile(`(?m)^ *\{\{-? (if |else|end).*\}\}\r?$`)

// entriesInPatch yields the list of entries in each branch of a generated block, with the branch's text.
func entriesInPatch(block string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for _, branch := range actionLine.Split(block, -1) {
			branch, _ = withoutActions(branch)
			root, _ := parseValue(branch) // a branch that is no YAML names nothing
			list := cmp.Or(yamlfile.Lookup(root, "spec", entriesKey), yamlfile.Lookup(root, entriesKey))
			if list != nil && !yield(branch, list) {
				return
			}
		}
	}
}

// readOldPatch notes the entries of the block, so that one which is not written again can be named.
func (t *Target) readOldPatch() {
	for text, list := range entriesInPatch(t.OldPatch) {
		branch := &Target{}
		branch.readOldEntries(gitops.NewOutline(text), list, func(int) bool { return true })
		for _, old := range branch.old {
			t.old = append(t.old, oldEntry{line: t.Line, ignores: old.ignores, byHand: old.byHand})
		}
	}
}

func (e *Editor) isAliased(set *Target) bool {
	_, err := e.route(set, yaml.ScalarNode, patchKey)
	return errors.Is(err, errShared)
}

func (e *Editor) addPatch(t *Target) ([]gitops.Edit, error) {
	if t.Patch == "" {
		return nil, nil
	}
	set, ok := t.set()
	if !ok {
		return nil, errors.New("it is not the template of an ApplicationSet, and so has no templatePatch")
	}
	patch, r, err := e.findPatch(set)
	if err != nil {
		return nil, err
	}
	e.suspect = cmp.Or(e.suspect, r.anchored)
	block := insertion{given: t.Given}.marked(linesOf(t.Patch))
	expect := func(handWritten string) {
		e.expect(set, []string{patchKey}, func(any) any { return patchMeaning(handWritten + strings.Join(block, "\n")) })
	}
	if patch == nil {
		expect("")
		return e.addPatchKey(r, block, t.nextToPatch)
	}
	switch text := strings.TrimSpace(patch.text); {
	case strings.HasSuffix(text, "-}}"):
		return nil, errors.New(`its templatePatch ends in "-}}", which would join the generated block to the line before it; ` +
			"remove that dash")
	case strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{{"):
		return nil, errors.New("its templatePatch is JSON, to which no lines can be added; write it as block YAML")
	}
	if patch.text != "" {
		patch.text = strings.TrimSuffix(patch.text, "\n") + "\n"
	}
	expect(patch.text)
	return []gitops.Edit{e.file.Replace(patch.end, patch.end, indented(patch.margin, block)...)}, nil
}

// addPatchKey makes the key. Its tag says that it goes when its block does.
func (e *Editor) addPatchKey(r route, block []string, next successor) ([]gitops.Edit, error) {
	m := r.from
	if len(r.path) > 1 {
		line, found := route{from: r.from, path: r.path[:len(r.path)-1]}.line()
		if !found || !isOpen(e.file.Outline, line) {
			return nil, errUnusual
		}
		m = under(e.file.Outline, line)
	}
	at := m.insertionPoint(next)
	lines := slices.Insert(indented(2, block), 0, patchKey+": | "+gitops.TagComment)
	at = pastDeeperComments(e.file.Outline, at, m.indent)
	return []gitops.Edit{m.Replace(at, at, indented(m.indent, lines)...)}, nil
}

// pastDeeperComments moves an insertion past the comments and spaces that a block scalar at its end would take in.
func pastDeeperComments(o *gitops.Outline, at, indent int) int {
	for i := at; i < len(o.Lines) && o.Lines[i].IsEmpty() && !o.Lines[i].Is(gitops.BeginComment); i++ {
		if o.Lines[i].Indent > indent {
			at = i + 1
		}
	}
	return at
}

// patchMeaning leaves out of a templatePatch what does not make it stale: its last line ends, and how its markers are spelt.
func patchMeaning(text string) string {
	lines := gitops.NewOutline(strings.TrimRight(text, "\n")).Lines
	blocks, _ := gitops.PairMarkers(lines, func(l gitops.Line) bool { return l.Indent == 0 })
	texts := linesOf(strings.TrimRight(text, "\n"))
	for _, block := range blocks {
		texts[block.Begin], texts[block.End] = gitops.BeginComment, gitops.EndComment
	}
	return strings.Join(texts, "\n")
}
