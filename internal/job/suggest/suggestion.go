package suggest

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
)

// A Suggestion is rules to add, and the drift that they leave.
type Suggestion struct {
	Destination

	draft rulesfile.Draft
	// notes are sentences on the rules. leftVisible lists, under a heading, what still shows and why.
	notes, leftVisible []string
	allSynced          bool
}

// HasRules reports whether there is anything to add.
func (s *Suggestion) HasRules() bool {
	return len(s.draft.Presets)+len(s.draft.Rules)+len(s.draft.Applications) > 0
}

func (s *Suggestion) summary() string {
	switch {
	case s.allSynced:
		return "There is no drift, so no rule is needed."
	case !s.HasRules():
		return "No rule is suggested."
	}
	return "Suggested by driftrules. Check each rule before you commit it."
}

// Document returns the suggestion as a rules file. It starts a new YAML document, so that it can be appended to another.
func (s *Suggestion) Document() ([]byte, error) {
	draft := s.draft
	draft.Comment = strings.Join(slices.Concat([]string{s.summary()}, s.notes), "\n")
	draft.Footer = strings.Join(s.leftVisible, "\n")
	start := "---\n"
	if s.hasContent {
		start = "\n" + start // the file may lack its last line end
	}
	text, err := draft.Bytes()
	return append([]byte(start), text...), err
}

// Outcome returns the lines that tell people what Save has done, and what is left.
func (s *Suggestion) Outcome() []string {
	lines := []string{s.summary()}
	if s.HasRules() {
		lines = []string{"updated " + s.Path, "Check the new rules, and then run driftrules compile --write to put them into effect."}
	}
	return slices.Concat(lines, s.notes, s.leftVisible)
}

// Save adds the rules to their destination, which need not exist yet, and keeps every byte that it has.
func (s *Suggestion) Save(limits settings.Limits) error {
	text, err := s.draft.Bytes()
	if err != nil {
		return err
	}
	old, err := yamlfile.ReadFile(s.Path, limits.RulesSize)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	file, fileErr := gitops.Parse(s.Path, old, limits)
	addition, additionErr := gitops.Parse("the suggestion", text, limits)
	if err := errors.Join(fileErr, additionErr); err != nil {
		return err
	}
	if file, err = editor.AddRules(file, addition); err != nil {
		return err
	}
	// The file may have grown past a limit.
	if _, err := rulesfile.Parse(limits, s.Path, file.Data); err != nil {
		return err
	}
	if isNew {
		return gitops.Create(s.Path, file.Data)
	}
	return gitops.Save([]gitops.Change{{Path: s.Path, Old: old, New: file.Data}})
}
