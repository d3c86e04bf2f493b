// Package suggest writes a rules file for the drift that a diff finds, out of the presets and rules that package explain
// has tried.
package suggest

import (
	"context"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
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

	// Explanation is nil if the app has no drift.
	*explain.Explanation
}

// Study finds the presets and rules for an app.
func (s *Suggester) Study(ctx context.Context, app *compare.App) (*Study, error) {
	explanation, err := s.explainer.Explain(ctx, app)
	if err != nil {
		return nil, err
	}
	study := &Study{Notes: explanation.Report.Notes, Failures: explanation.Report.Failures}
	if explanation.Report.HasDrift() {
		study.Explanation = explanation
	}
	return study, nil
}
