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

// A slot is a pair of markers that people have placed in a Helm template.
type slot struct {
	gitops.MarkedBlock        // in the file as it was read
	parent             string // the key that it stands under
}

// openTemplate gives each pair of markers to the site that it stands in. Where the masked template is not YAML,
// the key above the markers must say what they are for.
func (e *Editor) openTemplate(at gitops.At) error {
	masked := gitops.NewOutline(e.file.Masked())
	blocks, err := e.blocks(masked, 0)
	if err != nil {
		return err
	}
	// Our lines are blanked rather than removed, so that every line keeps its number.
	var edits []gitops.Edit
	for _, b := range blocks {
		edits = append(edits, e.file.Replace(b.Begin+1, b.End, make([]string, b.End-b.Begin-1)...))
	}
	if e.file, err = e.file.With(e.file.Apply(edits)); err != nil {
		return err
	}
	known := map[gitops.LocationKind][]*Target{}
	for _, site := range e.file.Locations(at) {
		place := &Target{Location: site, Line: site.Owner.Line, Unmarked: true}
		e.Targets, known[site.Kind] = append(e.Targets, place), append(known[site.Kind], place)
	}
	document := 0 // the line on which the current one starts
	for i, b := range blocks {
		from := 0
		if i > 0 {
			from = blocks[i-1].End
		}
		for line := from; line < b.Begin; line++ {
			if masked.Lines[line].Kind == gitops.SeparatorLine {
				document = line
			}
		}
		s := slot{b, parentKey(masked, b.Begin)}
		kind, ok := e.kindOf(s, masked, at)
		if !ok {
			return e.errorf(b.Begin+1, "in a Helm template the markers must stand under ignoreDifferences, syncOptions or the data of argocd-cm, indented as the items or keys there, with nothing else between them")
		}
		places := known[kind]
		n := sort.Search(len(places), func(i int) bool { return places[i].Line > b.Begin })
		if n == 0 || places[n-1].Line <= document {
			places, n = slices.Insert(places, n, e.unknownPlace(kind, document, b.Begin)), n+1
			e.Targets, known[kind] = append(e.Targets, places[n-1]), places
		}
		if err := e.addSlot(places[n-1], s, masked); err != nil {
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
		case l.KeyAt < indent, l.KeyAt == indent && inList && (l.Key == listKey || l.Key == optionsKey):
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

func (e *Editor) kindOf(s slot, masked *gitops.Outline, at gitops.At) (gitops.LocationKind, bool) {
	kind, isOurs := gitops.ConfigMap, isSplitKey
	switch {
	case s.parent == listKey:
		kind, isOurs = gitops.Application, func(l gitops.Line) bool { return l.Item }
	case s.parent == optionsKey:
		kind, isOurs = gitops.Application, func(l gitops.Line) bool { return l.Item && strings.Contains(l.Text, ignoredifferences.Respect) }
	case !slices.Contains([]string{"data", "cm", "extraConfig"}, s.parent) && at.Kind != gitops.ConfigMap:
		return "", false
	}
	for line := range masked.Outermost(s.Begin, s.End) {
		if !isOurs(masked.Lines[line]) {
			return "", false
		}
	}
	// An action between the markers is people's, unless it is one of our escapes.
	return kind, !strings.Contains(strings.ReplaceAll(e.original.Slice(s.Begin, s.End), argoapp.AsText("{{"), ""), "{{")
}

// unknownPlace stands in for an object that cannot be read, and knows only what a search of its lines can tell.
func (e *Editor) unknownPlace(kind gitops.LocationKind, document, line int) *Target {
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

func (e *Editor) addSlot(p *Target, s slot, masked *gitops.Outline) error {
	for _, other := range p.slots {
		if other.parent == s.parent && !strings.Contains(e.file.Slice(other.End, s.Begin), "{{") {
			return e.errorf(s.Begin+1, "%s has a second pair of markers, which would repeat the entries; remove it", s.parent)
		}
	}
	p.slots = append(p.slots, s)
	filled := len(slices.Collect(masked.Outermost(s.Begin, s.End))) > 0
	if s.parent == optionsKey {
		p.HadRespect = p.HadRespect || filled
	} else {
		p.HadEntries, p.Unmarked = p.HadEntries || filled, false
	}
	return nil
}

func (e *Editor) fillTemplate() (*gitops.File, error) {
	masked := gitops.NewOutline(e.file.Masked())
	s := styleOf(masked)
	theirs := map[string]bool{}
	for _, l := range masked.Lines {
		theirs[l.Key] = true
	}
	var edits []gitops.Edit
	for _, p := range e.Targets {
		lines, err := p.templateLines(s, theirs)
		if err != nil {
			return nil, e.errorf(p.Line, "%w", err)
		}
		for _, slot := range p.slots {
			content := lines
			if slot.parent == optionsKey {
				if content = nil; p.Respect {
					content = items([]string{ignoredifferences.Respect})
				}
			}
			edits = append(edits, e.original.Replace(slot.Begin+1, slot.End, indented(masked.Lines[slot.Begin].Indent, content)...))
		}
	}
	file, err := e.original.With(e.original.Apply(edits))
	if err == nil && len(file.Documents) < len(e.file.Documents) {
		return nil, e.errorf(0, "with entries between its markers the template would not give YAML; indent the markers as the items or keys beside them")
	}
	return file, err
}

func (p *Target) templateLines(s style, theirs map[string]bool) ([]string, error) {
	if p.Respect && !slices.ContainsFunc(p.slots, func(s slot) bool { return s.parent == optionsKey }) {
		return nil, errors.New("onSync: keep needs " + ignoredifferences.Respect + ", which we cannot add to a Helm template; add it to syncOptions, or place a pair of markers there too")
	}
	lines, data := s.entries(p.Entries), p.Data()
	for _, key := range slices.Sorted(maps.Keys(p.Keys)) {
		value := readLists(p.Keys[key])
		if !theirs[key] {
			lines = append(lines, s.splitKey(key, value)...)
		} else if len(value.without(readLists(data[key]))) > 0 {
			return nil, errors.New("the template has its own key " + key + ", which ours would repeat; move what it holds into the rules file")
		}
	}
	for i, line := range lines {
		lines[i] = argoapp.AsText(line)
	}
	return lines, nil
}
