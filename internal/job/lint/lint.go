// Package lint finds ignore rules that Argo CD rejects or passes over, which are errors, and those that hide or
// lose more than was meant, which are warnings. It reads Applications, argocd-cm and rules files together.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Finding is an error, a warning or a note.
type Finding struct {
	rules.Diagnostic
	// Application is the name of the Application or the ApplicationSet that it is in, if that is known.
	Application string
	// Subject is how its message starts: with what it is about. Findings that differ only in that have the same Group.
	Subject, Group string

	// item is the Subject without the Application.
	item string
	edit *gitops.Edit
}

// Fixable reports whether fixing would correct it.
func (f Finding) Fixable() bool { return f.edit != nil }

// Options say what to look at, and whether to fix it.
type Options struct {
	At     gitops.At
	Fix    bool
	Limits settings.Limits
	// Exclude holds globs for the files under a directory that are not read.
	Exclude []string
	// Stdin is the content of the path "-".
	Stdin io.Reader
	// Environment returns Argo CD's version and the CRDs, given the repository sections of the rules files. It may be nil.
	Environment func(rules.Repository) (argoversion.Version, []*unstructured.Unstructured, error)
}

// A Result is what a run found.
type Result struct {
	// Findings are in the order of their files and lines. After fixing, they are those that remain.
	Findings []Finding
	// Fixed are those that fixing dealt with.
	Fixed []Finding
	// Notes fail nothing. They name what could not be read, and the Applications whose syncs overwrite ignored fields.
	Notes []Finding
}

// errNothing is the error for paths that hold nothing to lint.
var errNothing = errors.New("nothing to lint: found no rules file, Application, ApplicationSet or argocd-cm")

// Run lints files, and those under directories, together.
func Run(paths []string, options Options) (*Result, error) {
	in, err := read(paths, options)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if err := in.lint(result); err != nil {
		return nil, err
	}
	if options.Fix {
		return result, in.fix(result)
	}
	return result, nil
}

// findings are those of one pass over the files.
type findings []Finding

func (l *findings) add(d rules.Diagnostic) { *l = append(*l, Finding{Diagnostic: d, Group: d.Message}) }

func (l *findings) addUnread(u declared.Unread, text *gitops.Outline) {
	if isAllowed(text, u.Position.Line, check.NotRead) {
		return
	}
	message := fmt.Sprintf("%s, so lint could not check it; pipe %s to driftrules lint -", u.Cause, u.Source)
	l.add(rules.Diagnostic{Position: u.Position, Severity: rules.Note, Check: check.NotRead, Message: message})
}

// sorted returns them in the order of their files and lines.
func (l findings) sorted() []Finding {
	// Text that entries share through an alias is reported once, and changed only if that is safe for all of them.
	type key struct {
		rules.Position
		check string
	}
	unsafe := map[key]bool{}
	for _, f := range l {
		unsafe[key{f.Position, f.Check}] = unsafe[key{f.Position, f.Check}] || f.edit == nil
	}
	for i, f := range l {
		if unsafe[key{f.Position, f.Check}] {
			l[i].edit = nil
		}
	}
	slices.SortFunc(l, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line,
			a.Position.Column-b.Position.Column, strings.Compare(a.Check, b.Check), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(l, func(a, b Finding) bool {
		return a.Position == b.Position && a.Check == b.Check && a.Group == b.Group && a.item == b.item
	})
}

var allowComment = regexp.MustCompile(`#\s*driftrules:allow\s+([a-z-]+(?:\s*,\s*[a-z-]+)*)`)

// isAllowed reports whether a comment accepts a check: one on the line, or one on a line of its own just above.
func isAllowed(text *gitops.Outline, line int, id string) bool {
	if text == nil || line < 1 || line > len(text.Lines) {
		return false
	}
	for i := line - 1; i >= 0 && (i == line-1 || strings.HasPrefix(strings.TrimSpace(text.Lines[i].Text), "#")); i-- {
		match := allowComment.FindStringSubmatch(text.Lines[i].Text)
		if match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), id) {
			return true
		}
	}
	return false
}
