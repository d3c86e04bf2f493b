// Package suggest writes rules for the drift that a diff finds, out of the presets and rules that package explain has tried.
package suggest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Suggester suggests rules to add to a file. It is safe for concurrent use.
type Suggester struct {
	file      *rules.File
	explainer *explain.Explainer
}

// New returns a Suggester for the drift that a file, which may be empty, leaves.
func New(file *rules.File) (*Suggester, error) {
	explainer, err := explain.New(file)
	return &Suggester{file, explainer}, err
}

// A Study is what one app needs.
type Study struct {
	// Notes and Failures are those of its diff.
	Notes    []string
	Failures []compare.Failure
	// Application lacks its objects, so that a fleet's are not all held at once.
	Application argoapp.App

	// explanation is nil if the app has no drift.
	explanation *explain.Explanation
}

// Study finds the presets and rules for an app.
func (s *Suggester) Study(ctx context.Context, app *compare.App) (*Study, error) {
	explanation, err := s.explainer.Explain(ctx, app)
	if err != nil {
		return nil, err
	}
	study := &Study{Notes: explanation.Report.Notes, Failures: explanation.Report.Failures, Application: *app.App}
	if study.Application.Objects = nil; explanation.Report.HasDrift() {
		study.explanation = explanation
	}
	return study, nil
}

// A Fleet is the apps of one run.
type Fleet struct {
	Studies []*Study
	// Selector and Projects are what they were chosen by, if anything.
	Selector string
	Projects []string
	// Incomplete says that some of those could not be studied.
	Incomplete bool
}

func (f Fleet) drifted() []*Study {
	return slices.DeleteFunc(slices.Clone(f.Studies), func(study *Study) bool { return study.explanation == nil })
}

// Suggest returns the rules for a fleet, in the form that their destination needs. It compiles their very text and runs
// the diff again.
func (s *Suggester) Suggest(fleet Fleet, to Destination) (*Suggestion, error) {
	keepers, notes, err := s.keepers(fleet, to)
	if err != nil {
		return nil, err
	}
	suggestion := &Suggestion{Destination: to, notes: notes, draft: s.draft(fleet, to, keepers)}
	suggestion.allSynced = !fleet.Incomplete && !slices.ContainsFunc(fleet.Studies, func(study *Study) bool {
		return study.explanation != nil || len(study.Failures) > 0
	})
	if suggestion.leftVisible, err = s.verify(suggestion.draft, fleet.drifted()); err != nil {
		return nil, fmt.Errorf("the suggestion did not pass its own check, so none is made: %w", err)
	}
	return suggestion, nil
}

// comparerWith returns the comparer for the Suggester's file and the text of a draft.
func (s *Suggester) comparerWith(draft rulesfile.Draft) (*compare.Comparer, error) {
	text, err := draft.Bytes()
	if err != nil {
		return nil, err
	}
	suggested, err := rules.Parse("the suggestion", text)
	if err != nil {
		return nil, err
	}
	joined, err := rules.Join(s.file, suggested)
	if err != nil {
		return nil, err
	}
	return compare.NewComparer(joined)
}

// verify compares every app under a draft, and lists what still shows.
func (s *Suggester) verify(draft rulesfile.Draft, studies []*Study) ([]string, error) {
	comparer, err := s.comparerWith(draft)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, study := range studies {
		report, drifts, err := study.explanation.Verify(comparer)
		if err != nil {
			return nil, err
		}
		reasons := map[kube.Key][]string{}
		for _, d := range drifts {
			reasons[d.Pair.Key] = append(reasons[d.Pair.Key], "    "+d.Evidence(), "      "+d.Refusal)
			// What the API server does has a cure in Git, which the refusal may have named already.
			isNews := !strings.Contains(strings.ToLower(d.Advice), strings.ToLower(d.Refusal))
			if isNews && (d.Cause == compare.Dropped || d.Cause == compare.Default) {
				reasons[d.Pair.Key] = append(reasons[d.Pair.Key], "      "+d.Advice)
			}
		}
		for _, object := range report.Objects {
			if object.Status != compare.Synced {
				lines = append(lines, fmt.Sprintf("  %s%s: %s", object.Key(), study.suffix(" in "), object.Status))
				lines = append(lines, reasons[object.Key()]...)
			}
		}
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, "Left visible:")
	}
	return lines, nil
}

// suffix names the app after some words, if it is one of many.
func (s *Study) suffix(words string) string {
	if app := s.explanation.App; app.OneOfMany {
		return words + app.Title
	}
	return ""
}
