package editor

import (
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A markerPair is two markers that people have put into a Helm template.
type markerPair struct {
	gitops.MarkedBlock        // in the file as it was read
	parent             string // the key that it stands under
}

// openTemplate gives each pair of markers to the location that it stands in. Where the masked template is not YAML,
// the key above the markers must say what they are for.
func (e *Editor) openTemplate(at gitops.At) error {
	masked := gitops.NewOutline(e.file.Masked())
	blocks, unpaired := masked.MarkedBlocks()
	if unpaired != nil {
		return e.errorf(unpaired.Line, "%w", unpaired.Err)
	}
	// Generated lines are blanked rather than removed, so that every line keeps its number.
	var edits []gitops.Edit
	for _, b := range blocks {
		edits = append(edits, e.file.Replace(b.Begin+1, b.End, make([]string, b.End-b.Begin-1)...))
	}
	if err := e.apply(edits); err != nil {
		return err
	}
	e.findTargets(at)
	known := map[gitops.LocationKind][]*Target{}
	for _, t := range e.Targets {
		known[t.Kind] = append(known[t.Kind], t)
	}
	line, document := 0, 0 // document is the line on which the current one starts
	for _, b := range blocks {
		for ; line < b.Begin; line++ {
			if masked.Lines[line].Kind == gitops.SeparatorLine {
				document = line
			}
		}
		s := markerPair{b, parentKey(masked, b.Begin)}
		kind, ok := e.kindOf(s, masked, at)
		if !ok {
			return e.errorf(b.Begin+1, "in a Helm template the markers must stand under ignoreDifferences, syncOptions "+
				"or the data of argocd-cm, indented as the items or keys there, with nothing else between them")
		}
		targets := known[kind]
		n := sort.Search(len(targets), func(i int) bool { return targets[i].Line > b.Begin })
		if n == 0 || targets[n-1].Line <= document {
			targets, n = slices.Insert(targets, n, e.unreadableTarget(kind, document, b.Begin)), n+1
			e.Targets, known[kind] = append(e.Targets, targets[n-1]), targets
		}
		if err := e.addPair(targets[n-1], s, masked); err != nil {
			return err
		}
	}
	return nil
}

// parentKey returns the key under which an item or a key at the indentation of a line would stand.
func parentKey(o *gitops.Outline, line int) string {
	indent, inList := o.Lines[line].Indent, true
	for _, l := range slices.Backward(o.Lines[:line]) {
		switch {
		case l.Kind == gitops.SeparatorLine:
			return ""
		case l.Kind != gitops.CodeLine, l.Indent > indent, l.Indent == indent && l.Item:
		case l.KeyAt < indent, l.KeyAt == indent && inList && (l.Key == entriesKey || l.Key == optionsKey):
			if l.Value() != "" {
				return ""
			}
			return l.Key
		default:
			inList = false
		}
	}
	return ""
}

func (e *Editor) kindOf(s markerPair, masked *gitops.Outline, at gitops.At) (gitops.LocationKind, bool) {
	kind, isGenerated := gitops.ConfigMap, isSplitKey
	switch {
	case s.parent == entriesKey:
		kind, isGenerated = gitops.Application, isItem
	case s.parent == optionsKey:
		kind, isGenerated = gitops.Application, isRespect
	case !slices.Contains([]string{"data", "cm", "extraConfig"}, s.parent) && at.Kind != gitops.ConfigMap:
		return "", false
	}
	for _, line := range masked.Outermost(s.Begin, s.End) {
		if !isGenerated(masked.Lines[line]) {
			return "", false
		}
	}
	_, generated := withoutActions(e.original.Slice(s.Begin, s.End))
	return kind, generated
}

// unreadableTarget stands in for an object that cannot be read, and knows only what a search of its lines can tell.
func (e *Editor) unreadableTarget(kind gitops.LocationKind, document, line int) *Target {
	content := "{}"
	for _, l := range e.file.Lines[min(document+1, line):] {
		if strings.HasPrefix(l.Text, "---") {
			break
		}
		if before, _, found := strings.Cut(l.Text, ignoredifferences.Respect); found && !strings.Contains(before, "#") {
			content = "{syncPolicy: {syncOptions: [" + ignoredifferences.Respect + "]}}"
		}
	}
	node, _ := parseValue(content)
	return &Target{Location: gitops.Location{File: e.file, Kind: kind, Owner: node}, Line: line + 1, Unmarked: true}
}

func (e *Editor) addPair(t *Target, s markerPair, masked *gitops.Outline) error {
	for _, other := range t.pairs {
		if other.parent == s.parent && !strings.Contains(e.file.Slice(other.End, s.Begin), "{{") {
			return e.errorf(s.Begin+1, "%s has a second pair of markers, which would repeat the entries; remove it", s.parent)
		}
	}
	t.pairs = append(t.pairs, s)
	t.HadBranches = t.HadBranches || branchAction.MatchString(e.original.Slice(s.Begin, s.End))
	filled := len(masked.Outermost(s.Begin, s.End)) > 0
	if s.parent == optionsKey {
		t.HadRespect = t.HadRespect || filled
	} else {
		t.HadEntries, t.Unmarked = t.HadEntries || filled, false
		t.WasGiven = t.WasGiven || filled && e.original.Lines[s.Begin].IsGiven()
		e.readOldInTemplate(t, s)
	}
	return nil
}

func (e *Editor) readOldInTemplate(t *Target, pair markerPair) {
	text, _ := withoutActions(e.original.Slice(pair.Begin, pair.End+1))
	o, first, all := gitops.NewOutline(text), len(t.old), func(int) bool { return true }
	node, _ := parseValue(text)
	if t.Kind == gitops.ConfigMap {
		t.readOldKeys(o, node, all)
	} else if t.OldEntries == nil { // a second pair, in another branch of the template, holds the same
		t.readOldEntries(o, node, all)
	}
	for i := range t.old[first:] {
		t.old[first+i].line += pair.Begin
	}
	t.readLooseComments(o, gitops.MarkedBlock{End: len(o.Lines)})
}

func (e *Editor) fillTemplate() (*gitops.File, error) {
	masked := gitops.NewOutline(e.file.Masked())
	s := styleOf(masked)
	handWritten := map[string]bool{}
	for _, l := range masked.Lines {
		handWritten[l.Key] = true
	}
	var edits []gitops.Edit
	for _, t := range e.Targets {
		if t.kept {
			continue
		}
		lines, err := t.templateLines(s, handWritten)
		if err != nil {
			return nil, e.errorf(t.Line, "%w", err)
		}
		for _, pair := range t.pairs {
			content := lines
			if pair.parent == optionsKey {
				content = append(respectLines(Branch{Respect: t.Respect}), t.inBranches(respectLines)...)
			}
			begin := e.original.Lines[pair.Begin]
			edit := e.original.Replace(pair.Begin+1, pair.End, indented(begin.Indent, content)...)
			if edit.Text == e.original.Slice(pair.Begin+1, pair.End) {
				continue
			}
			if given := t.Given && len(content) > 0; pair.parent != optionsKey && given != begin.IsGiven() {
				edits = append(edits, e.original.Replace(pair.Begin, pair.Begin+1, gitops.WithGiven(begin.Text, given)))
			}
			edits = append(edits, edit)
		}
	}
	file, err := e.original.With(e.original.Apply(edits))
	if err == nil && len(file.Documents) < len(e.file.Documents) {
		return nil, e.errorf(0, "with entries between its markers the template would not give YAML; "+
			"indent the markers as the items or keys beside them")
	}
	return file, err
}

func (t *Target) templateLines(s style, handWritten map[string]bool) ([]string, error) {
	respects := t.Respect || len(t.inBranches(respectLines)) > 0
	if respects && !slices.ContainsFunc(t.pairs, func(s markerPair) bool { return s.parent == optionsKey }) {
		return nil, errors.New("onSync: keep needs " + ignoredifferences.Respect + ", which cannot be added to a Helm template; " +
			"add it to syncOptions, or put a pair of markers there too")
	}
	if t.Patch != "" {
		return nil, errors.New("its Applications need a block in templatePatch, which cannot be added to a Helm template; " +
			"give them the same rules, or move the ApplicationSet out of the chart")
	}
	comments, data := t.carried(), t.Data()
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(t.Keys)) {
		value := ignoresOfKey(key, t.Keys[key])
		if !handWritten[key] {
			lines = append(append(lines, comments.take(value)...), s.splitKey(key, value)...)
		} else if len(without(value, ignoresOfKey(key, data[key]))) > 0 {
			return nil, errors.New("the template has its own key " + key + ", which the generated one would repeat; " +
				"move what it holds into the rules file")
		}
	}
	lines = append(comments.close(lines), comments.entries(s, t.Entries)...)
	return append(asText(lines), t.inBranches(func(b Branch) []string { return asText(comments.entries(s, b.Entries)) })...), nil
}

func respectLines(b Branch) []string {
	if !b.Respect {
		return nil
	}
	return items(ignoredifferences.Respect)
}

func asText(lines []string) []string {
	for i, line := range lines {
		lines[i] = argoapp.AsText(line)
	}
	return lines
}
