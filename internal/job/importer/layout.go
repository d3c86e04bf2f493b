package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A layout decides where in the file each source's rules go, and collects the notes.
type layout struct {
	sources   []Source
	namesakes map[string][]Source
	// inBlocks is set unless there is just one Application, whose file this can be.
	inBlocks bool
	defaults trial

	notes   rules.Diagnostics
	leftOut []string
}

func newLayout(sources []Source) *layout {
	l := &layout{sources: sources, namesakes: map[string][]Source{}, defaults: trial{inDefaults: true}}
	applications, hasLoose := 0, false
	for _, source := range sources {
		// Defaults reach every Application, so one that keeps brings on their hazards.
		l.defaults.respect = l.defaults.respect || source.OnSync == rules.Keep && (source.Reach == OneApplication || len(source.Rules) > 0)
		hasLoose = hasLoose || source.Reach == NoApplication && len(source.Rules) > 0
		if source.Reach == OneApplication {
			applications++
			l.namesakes[source.Name] = append(l.namesakes[source.Name], source)
		}
	}
	l.inBlocks = applications > 1 || hasLoose
	return l
}

func (l *layout) file() rulesfile.Draft {
	var file rulesfile.Draft
	for _, source := range l.sources {
		switch {
		case source.Reach == EveryApplication:
			if len(file.Defaults) > 0 && len(source.Rules) > 0 {
				source.Notes.Add(source.Position, Broader, "this is a further argocd-cm, and the defaults join all of them; import each cluster's alone")
			}
			file.Defaults = append(file.Defaults, l.rules(source, l.defaults)...)
		case source.Reach == OneApplication && l.inBlocks:
			if block := l.block(source); len(block.Rules) > 0 {
				file.Applications = append(file.Applications, block)
			}
		default:
			if found := l.rules(source, trialFor(source)); len(found) > 0 {
				file.OnSync, file.Rules = source.OnSync, append(file.Rules, found...)
			}
		}
	}
	if len(l.leftOut) > 0 {
		file.Footer = "Left out:\n" + strings.Join(l.leftOut, "\n")
	}
	return file
}

func trialFor(source Source) trial { return trial{respect: source.OnSync == rules.Keep} }

// unknownName selects nothing, since Kubernetes' names are in lower case.
const unknownName = "NAME-OF-THE-APPLICATION"

func (l *layout) block(source Source) rulesfile.DraftBlock {
	block := rulesfile.DraftBlock{Name: Pattern(source.Name), DraftSet: rulesfile.DraftSet{OnSync: source.OnSync}}
	switch {
	case len(source.Rules) == 0:
	case !isKnown(source.Name):
		block.Name = unknownName
		source.Notes.Add(source.Position, Narrower, "the name is computed, so the block selects no Application until you replace %s", unknownName)
	case len(l.namesakes[source.Name]) > 1:
		l.tellApart(&block, &source)
	}
	block.Rules = l.rules(source, trialFor(source))
	return block
}

func isKnown(text string) bool { return text != "" && len(Known(text)) == 1 }

// tellApart narrows a block whose name others have too, and notes where it cannot.
func (l *layout) tellApart(block *rulesfile.DraftBlock, source *Source) {
	if isKnown(source.Project) {
		block.Project = Pattern(source.Project)
	}
	others := slices.DeleteFunc(slices.Clone(l.namesakes[source.Name]), func(other Source) bool {
		return other.Position == source.Position || isKnown(source.Project) && isKnown(other.Project) && other.Project != source.Project
	})
	if len(others) == 0 {
		return
	}
	source.Notes.Add(source.Position, Broader, "the block also selects %s at %s; add a labelSelector, or import each environment alone", others[0].Title, others[0].Position)
	if slices.ContainsFunc(others, func(other Source) bool { return other.OnSync != source.OnSync }) {
		block.OnSync = ""
		source.Notes.Add(source.Position, Dropped, "onSync: %s is left out, since the objects of this name disagree on it", source.OnSync)
	}
}

// rules returns those of a source that compile, each under its origin and its notes.
func (l *layout) rules(source Source, t trial) []rulesfile.DraftRule {
	var settled []rulesfile.DraftRule
	for _, imported := range source.Rules {
		rule, ok := t.settle(&imported)
		if !ok {
			// How it would have been read no longer matters.
			l.leaveOut(slices.DeleteFunc(imported.Notes, func(note rules.Diagnostic) bool { return note.Check != string(Dropped) }))
			continue
		}
		lines := []string{fmt.Sprintf("From %s:%d, %s", imported.Position.File, imported.Position.Line, source.Title)}
		for _, note := range l.record(slices.Concat(source.Notes, imported.Notes)) {
			lines = append(lines, wrap(fmt.Sprintf("%s, line %d: %s", note.Check, note.Position.Line, note.Message)))
		}
		source.Notes = nil
		settled = append(settled, rulesfile.DraftRule{Comment: strings.Join(lines, "\n"), Rule: rule})
	}
	l.leaveOut(source.Notes)
	return settled
}

// leaveOut records notes that have no rule to stand at.
func (l *layout) leaveOut(notes Notes) {
	for _, note := range l.record(notes) {
		l.leftOut = append(l.leftOut, wrap(fmt.Sprintf("%s:%d: %s", note.Position.File, note.Position.Line, note.Message)))
	}
}

func (l *layout) record(notes Notes) Notes {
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
