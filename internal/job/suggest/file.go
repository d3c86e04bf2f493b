package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

const header = `Suggested by driftrules. Check each rule before you commit it.
Add onSync: keep if a sync is to leave these fields alone too.`

// File returns the rules file for some studies, with what it leaves visible in a closing comment. It compiles that
// very text and runs the diff again. Apps that are one of many get blocks, and share one for the same drift.
func (s *Suggester) File(studies []*Study) ([]byte, error) {
	hasFailures := slices.ContainsFunc(studies, func(study *Study) bool { return len(study.Failures) > 0 })
	studies = slices.DeleteFunc(slices.Clone(studies), func(study *Study) bool { return study.Explanation == nil })
	file := rulesfile.Draft{Comment: header}
	switch blocks := blocksOf(studies); {
	case len(studies) == 0 && !hasFailures:
		file.Comment = "There is no drift, so no rule is needed."
	case len(blocks) == 0:
		file.Comment = "No rule is suggested."
	case studies[0].App.OneOfMany:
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
		report, drifts, err := study.Verify(comparer)
		if err != nil {
			return nil, err
		}
		byObject := map[kube.Key][]explain.Drift{}
		for _, d := range drifts {
			byObject[d.Pair.Key] = append(byObject[d.Pair.Key], d)
		}
		for _, object := range report.Objects {
			left = append(left, study.leftVisible(object, byObject[object.Key()])...)
		}
	}
	return left, nil
}

func (s *Study) leftVisible(object compare.Object, drifts []explain.Drift) []string {
	if object.Status == compare.Synced {
		return nil
	}
	name := object.Key().String()
	if s.App.OneOfMany {
		name += " in " + s.App.Title
	}
	lines := []string{"  " + name + ": " + string(object.Status)}
	for _, d := range drifts {
		lines = append(lines, "    "+d.Evidence(), "      "+d.Refusal)
	}
	return lines
}
