package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

const header = `Suggested by driftrules. Check each rule before you commit it.
Add onSync: keep if a sync is to leave these fields alone too.`

// File returns the rules file for some studies, with what it leaves visible in a closing comment. It compiles that
// very text and runs the diff again. Apps that are one of many get blocks, and share one for the same drift.
func (s *Suggester) File(studies []*Study) ([]byte, error) {
	hasFailures := slices.ContainsFunc(studies, func(study *Study) bool { return len(study.Failures) > 0 })
	studies = slices.DeleteFunc(slices.Clone(studies), func(study *Study) bool { return study.app == nil })
	file := rulesfile.Draft{Comment: header}
	switch blocks := blocksOf(studies); {
	case len(studies) == 0 && !hasFailures:
		file.Comment = "There is no drift, so no rule is needed."
	case len(blocks) == 0:
		file.Comment = "No rule is suggested."
	case studies[0].app.OneOfMany:
		file.Applications = blocks
	default:
		file.DraftSet = blocks[0].DraftSet
	}
	text, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	left, err := s.verify(text, studies)
	if err != nil {
		return nil, fmt.Errorf("the suggestion did not pass its own check, so it is not printed: %w", err)
	}
	if len(left) > 0 {
		file.Footer = "Left visible:\n" + strings.Join(left, "\n")
	}
	return file.Bytes()
}

// verify compares every app under a file's text, and lists what still shows.
func (s *Suggester) verify(text []byte, studies []*Study) ([]string, error) {
	suggested, err := rules.Parse("the suggestion", text)
	if err != nil {
		return nil, err
	}
	joined, err := rules.Join(s.file, suggested)
	if err != nil {
		return nil, err
	}
	comparer, err := compare.NewComparer(joined)
	if err != nil {
		return nil, err
	}
	var left []string
	for _, study := range studies {
		report, err := comparer.Compare(study.app)
		if err != nil {
			return nil, err
		}
		for _, d := range hiddenIn(report, study.before) {
			if d.isTampering() {
				return nil, fmt.Errorf("it hides %s of %s", d.Field, d.pair.Key)
			}
		}
		for _, object := range report.Objects {
			left = append(left, study.leftVisible(object)...)
		}
	}
	return left, nil
}

func (s *Study) leftVisible(object compare.Object) []string {
	if object.Status == compare.Synced {
		return nil
	}
	name := object.Key().String()
	if s.app.OneOfMany {
		name += " in " + s.app.Title
	}
	lines := []string{"  " + name + ": " + string(object.Status)}
	for _, change := range object.Changes {
		if d := (drift{s.pairs[object.Key()], change}); change.IgnoredBy == "" {
			lines = append(lines, "    "+d.evidence(), "      "+cmp.Or(d.whyVisible(), s.refusals[d.location()], noRuleHelps))
		}
	}
	return lines
}
