package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A layout decides where in the file each source's rules go, and collects the notes.
type layout struct {
	sources []source
	byName  map[string][]source
	// inBlocks is set unless there is just one Application, whose file this can be.
	inBlocks bool
	defaults trial

	notes   rules.Diagnostics
	leftOut []string
}

func newLayout(sources []source) *layout {
	l := &layout{sources: sources, byName: map[string][]source{}, defaults: trial{inDefaults: true}}
	applications, hasLoose := 0, false
	for _, s := range sources {
		// Defaults reach every Application, so one that keeps brings on their hazards.
		l.defaults.respect = l.defaults.respect || s.onSync == rules.Keep && (s.scope == oneApplication || len(s.rules) > 0)
		hasLoose = hasLoose || s.scope == noApplication && len(s.rules) > 0
		if s.scope == oneApplication {
			applications++
			l.byName[s.name] = append(l.byName[s.name], s)
		}
	}
	l.inBlocks = applications > 1 || hasLoose
	return l
}

func (l *layout) file() rulesfile.Draft {
	var file rulesfile.Draft
	for _, s := range l.sources {
		switch {
		case s.scope == everyApplication:
			if len(file.Defaults) > 0 && len(s.rules) > 0 {
				s.notes.add(s.position, check.Broader,
					"this is a further argocd-cm, and the defaults join all of them; import each cluster's alone")
			}
			file.Defaults = append(file.Defaults, l.rules(s, l.defaults)...)
		case s.scope == oneApplication && l.inBlocks:
			if block := l.block(s); len(block.Rules) > 0 {
				file.Applications = append(file.Applications, block)
			}
		default:
			if found := l.rules(s, trialFor(s)); len(found) > 0 {
				file.OnSync, file.Rules = s.onSync, append(file.Rules, found...)
			}
		}
	}
	if len(l.leftOut) > 0 {
		file.Footer = "Left out:\n" + strings.Join(l.leftOut, "\n")
	}
	return file
}

func trialFor(s source) trial { return trial{respect: s.onSync == rules.Keep} }

// unknownName selects nothing, since Kubernetes' names are in lower case.
const unknownName = "NAME-OF-THE-APPLICATION"

func (l *layout) block(s source) rulesfile.DraftBlock {
	block := rulesfile.DraftBlock{Name: namePattern(s.name), DraftSet: rulesfile.DraftSet{OnSync: s.onSync}}
	switch {
	case len(s.rules) == 0:
	case !isKnown(s.name):
		block.Name = unknownName
		s.notes.add(s.position, check.Narrower,
			"the name is computed, so the block selects no Application until you replace %s", unknownName)
	case len(l.byName[s.name]) > 1:
		l.tellApart(&block, &s)
	}
	block.Rules = l.rules(s, trialFor(s))
	return block
}

func isKnown(text string) bool { return text != "" && len(knownParts(text)) == 1 }

// tellApart narrows a block whose name others have too, and notes where it cannot.
func (l *layout) tellApart(block *rulesfile.DraftBlock, s *source) {
	if isKnown(s.project) {
		block.Project = namePattern(s.project)
	}
	others := slices.DeleteFunc(slices.Clone(l.byName[s.name]), func(other source) bool {
		return other.position == s.position || isKnown(s.project) && isKnown(other.project) && other.project != s.project
	})
	if len(others) == 0 {
		return
	}
	s.notes.add(s.position, check.Broader,
		"the block also selects %s at %s; add a labelSelector, or import each environment alone", others[0].title, others[0].position)
	if slices.ContainsFunc(others, func(other source) bool { return other.onSync != s.onSync }) {
		block.OnSync = ""
		s.notes.add(s.position, check.Dropped, "onSync: %s is left out, since the objects of this name disagree on it", s.onSync)
	}
}

// rules returns those of a source that compile, each under its origin and its notes.
func (l *layout) rules(s source, t trial) []rulesfile.DraftRule {
	var drafts []rulesfile.DraftRule
	for _, imported := range s.rules {
		rule, ok := t.join(&imported)
		if !ok {
			// How it would have been read no longer matters.
			l.leaveOut(slices.DeleteFunc(imported.notes, func(note rules.Diagnostic) bool { return note.Check != check.Dropped }))
			continue
		}
		lines := []string{fmt.Sprintf("From %s:%d, %s", imported.position.File, imported.position.Line, s.title)}
		for _, note := range l.record(slices.Concat(s.notes, imported.notes)) {
			lines = append(lines, wrap(fmt.Sprintf("%s, line %d: %s", note.Check, note.Position.Line, note.Message)))
		}
		s.notes = nil
		drafts = append(drafts, rulesfile.DraftRule{Comment: strings.Join(lines, "\n"), Rule: rule})
	}
	l.leaveOut(s.notes)
	return drafts
}

// leaveOut records notes that have no rule to stand at.
func (l *layout) leaveOut(notes noteList) {
	for _, note := range l.record(notes) {
		l.leftOut = append(l.leftOut, wrap(fmt.Sprintf("%s:%d: %s", note.Position.File, note.Position.Line, note.Message)))
	}
}

func (l *layout) record(notes noteList) noteList {
	slices.SortStableFunc(notes, func(a, b rules.Diagnostic) int {
		return cmp.Or(a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column)
	})
	notes = slices.Compact(notes)
	l.notes = append(l.notes, notes...)
	return notes
}

const commentWidth = 100

// wrap breaks a comment between words, and indents its later lines.
func wrap(text string) string {
	var out strings.Builder
	lineStart := 0
	for word := range strings.FieldsSeq(text) {
		if out.Len() > 0 && out.Len()-lineStart+len(word) >= commentWidth {
			lineStart = out.Len()
			out.WriteString("\n ")
		}
		out.WriteString(" " + word)
	}
	return strings.TrimSpace(out.String())
}
