package suggest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/pkg/rules"
)

const keepComment = "Without this a sync would still overwrite the ignored fields, though Argo CD shows no difference."

// keepers returns the apps to suggest onSync: keep for, and a note on each that would need it but cannot have it.
func (s *Suggester) keepers(fleet Fleet, to Destination) (keepers []*Study, notes []string, err error) {
	harmed := slices.DeleteFunc(fleet.drifted(), func(study *Study) bool { return !study.syncDoesHarm() || s.isDecided(study, to) })
	if len(harmed) == 0 {
		return nil, nil, nil
	}
	comparer, refusal := s.comparerWith(s.draft(fleet, to, harmed))
	for _, study := range harmed {
		switch obstacle, err := study.obstacleUnder(comparer, refusal); {
		case err != nil:
			return nil, nil, err
		case obstacle == nil:
			keepers = append(keepers, study)
		case obstacle.Check != check.SyncConflict:
			notes = append(notes, fmt.Sprintf("A sync will still overwrite these fields%s. onSync: keep would prevent that, "+
				"but fails the check %s: %s", study.suffix(" in "), obstacle.Check, obstacle.Message))
		}
	}
	return keepers, notes, nil
}

// syncDoesHarm reports whether a sync would undo a controller's work, or put a new random value in place of one in use.
func (s *Study) syncDoesHarm() bool {
	return slices.ContainsFunc(s.explanation.Proposals, func(p *explain.Proposal) bool {
		return slices.ContainsFunc(p.Drifts, func(d explain.Drift) bool {
			return d.Cause == compare.Controller || d.Cause == compare.Random || d.Cause == compare.Manual
		})
	})
}

// isDecided reports whether the app or its rules already say what a sync does.
func (s *Suggester) isDecided(study *Study, to Destination) bool {
	set, _ := study.Application.Rules(s.file) // the study would have failed
	return study.Application.HasRespect() || set != nil && set.OnSync != "" || to.joinsOwnRules && s.file.OnSync != ""
}

// obstacleUnder returns the first check that speaks against onSync: keep for the app, given the comparer that has it
// or else the error from making that.
func (s *Study) obstacleUnder(comparer *compare.Comparer, err error) (*rules.Diagnostic, error) {
	var found rules.Diagnostics
	if err == nil {
		// The checks run on the manifests, so no object needs comparing.
		app := *s.explanation.App
		app.Pairs = nil
		var report *compare.Report
		if report, err = comparer.Compare(&app); err == nil {
			found = report.Warnings
		}
	}
	if err != nil && !errors.As(err, &found) {
		return nil, err
	}
	for _, d := range found {
		if d.Severity == rules.Error || d.Severity == rules.Warning && slices.Contains(hazard.Checks, d.Check) {
			return &d, nil
		}
	}
	return nil, nil
}
