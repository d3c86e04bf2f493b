package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A layout decides where in the file each source's rules go, and collects the notes.
type layout struct {
	sources []source
	// alike are the sources that one block would select.
	alike map[selection]*alike
	// inBlocks is set unless there is just one Application, whose file this can be.
	inBlocks bool
	defaults trial

	notes   rules.Diagnostics
	leftOut []string
}

// A selection is what a block selects by.
type selection struct {
	name string
	identity
}

type alike struct {
	first, second *source
	// disagree says that they differ in onSync, and keep that one of them keeps.
	disagree, keep bool
}

func newLayout(sources []source, limits settings.Limits) *layout {
	l := &layout{sources: sources, alike: map[selection]*alike{}, defaults: trial{inDefaults: true}}
	byName, applications, hasLoose := map[string][]*source{}, 0, false
	for i := range sources {
		s := &sources[i]
		// Defaults reach every Application, so one that keeps brings on their hazards.
		l.defaults.respect = l.defaults.respect || s.keeps() && (s.scope == oneApplication || len(s.rules) > 0)
		hasLoose = hasLoose || s.scope == noApplication && len(s.rules) > 0
		if s.scope == oneApplication {
			applications++
			byName[s.name] = append(byName[s.name], s)
		}
	}
	for name, named := range byName {
		tellApart(named, limits)
		for _, s := range named {
			a := cmp.Or(l.alike[selection{name, s.selector}], &alike{first: s})
			if s != a.first {
				a.second = cmp.Or(a.second, s)
			}
			a.disagree, a.keep = a.disagree || s.onSync != a.first.onSync, a.keep || s.keeps()
			l.alike[selection{name, s.selector}] = a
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

func trialFor(s source) trial { return trial{respect: s.keeps()} }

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
	default:
		s.selector.narrow(&block)
		l.noteAlike(&block, &s)
	}
	block.Rules = l.rules(s, trialFor(s))
	return block
}

func isKnown(text string) bool { return text != "" && len(knownParts(text)) == 1 }

// noteAlike tells of other objects that a block selects.
func (l *layout) noteAlike(block *rulesfile.DraftBlock, s *source) {
	a := l.alike[selection{s.name, s.selector}]
	other := a.first
	if other.position == s.position {
		other = a.second
	}
	if other == nil {
		return
	}
	// The patch goes on working, and a block would give its entries to the base's other overlays.
	if s.staysInEffect {
		s.rules = nil
		s.notes.add(s.position, check.Dropped, "no block can select this patch's Application without %s at %s; "+
			"leave the entries in the patch, or give it a label and write a block with that labelSelector", other.title, other.position)
		return
	}
	s.notes.add(s.position, check.Broader,
		"the block also selects %s at %s; add a labelSelector, or import each environment alone", other.title, other.position)
	if s.mayKeep = a.keep; a.disagree && s.onSync != "" {
		block.OnSync = ""
		s.notes.add(s.position, check.Dropped, "onSync: %s is left out, since the objects of this name disagree on it", s.onSync)
	}
}

// rules returns those of a source that compile, each under its origin and its notes.
func (l *layout) rules(s source, t trial) []rulesfile.DraftRule {
	var drafts []rulesfile.DraftRule
	for _, imported := range s.rules {
		joined := t.join(&imported)
		if len(joined) == 0 {
			l.leaveOut(imported.reasonsLeftOut())
			continue
		}
		lines := []string{fmt.Sprintf("From %s:%d, %s", imported.position.File, imported.position.Line, s.title)}
		for _, note := range l.record(slices.Concat(s.notes, imported.notes)) {
			lines = append(lines, wrap(fmt.Sprintf("%s, line %d: %s", note.Check, note.Position.Line, note.Message)))
		}
		s.notes = nil
		for _, rule := range joined {
			drafts, lines = append(drafts, rulesfile.DraftRule{Comment: strings.Join(lines, "\n"), Rule: rule}), lines[:1]
		}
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
		x, y := a.Position, b.Position
		return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line, x.Column-y.Column)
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
