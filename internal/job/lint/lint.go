// Package lint finds ignore rules that Argo CD rejects or passes over, which are errors, and those that hide or
// lose more than was meant, which are warnings. It reads Applications, argocd-cm and rules files together.
//
// People gate merges on it, so a false error is worse than a miss: what a template may change is never judged, and
// what only a cluster could settle is a warning at most.
package lint

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Finding is an error or a warning.
type Finding struct {
	rules.Diagnostic
	edit *gitops.Edit
}

// Fixable reports whether fixing would mend it.
func (f Finding) Fixable() bool { return f.edit != nil }

// Options say what to look at, and whether to mend it.
type Options struct {
	At     gitops.At
	Fix    bool
	Limits settings.Limits
	// Stdin is the content of the path "-".
	Stdin []byte
}

// A Result is what a run found.
type Result struct {
	// Findings are in the order of their files and lines. After fixing, they are those that remain.
	Findings []Finding
	// Fixed are those that fixing dealt with.
	Fixed []Finding
	// Unread are templates that mention ignore rules, but are not YAML until they are rendered.
	Unread []string
}

// errNothing is the error for paths that hold nothing to lint.
var errNothing = errors.New("nothing to lint: found no rules file, Application, ApplicationSet or argocd-cm")

// Run lints files, and those under directories, together.
func Run(paths []string, options Options) (*Result, error) {
	in, err := read(paths, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Findings: in.lint(), Unread: in.unread}
	if options.Fix {
		return result, in.fix(result)
	}
	return result, nil
}

// A linter collects the findings of one pass over the files.
type linter struct {
	limits       settings.Limits
	applications []*application
	overrides    []*entry

	findings []Finding
}

func (l *linter) site(site gitops.Location) {
	s := source{linter: l, file: site.File, view: site.File.View()}
	if site.Kind == gitops.ConfigMap {
		s.configMap(site)
	} else {
		s.application(site)
	}
}

func (l *linter) add(f Finding) { l.findings = append(l.findings, f) }

func (l *linter) finish() []Finding {
	l.judgeEntries()
	// Text that entries share through an alias is reported once, and changed only if that is safe for all of them.
	type spot struct {
		rules.Position
		check string
	}
	unsafe := map[spot]bool{}
	for _, f := range l.findings {
		unsafe[spot{f.Position, f.Check}] = unsafe[spot{f.Position, f.Check}] || f.edit == nil
	}
	for i, f := range l.findings {
		if unsafe[spot{f.Position, f.Check}] {
			l.findings[i].edit = nil
		}
	}
	slices.SortFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column,
			strings.Compare(a.Check, b.Check), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(l.findings, func(a, b Finding) bool { return a.Diagnostic == b.Diagnostic })
}
