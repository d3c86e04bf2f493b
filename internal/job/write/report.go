package write

import (
	"errors"
	"fmt"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A subject is what is being compiled for. A whole file has no name.
type subject struct {
	name     string
	position rules.Position
}

// A report says each thing once, however many Applications it holds for.
type report struct {
	order    rules.Diagnostics
	subjects map[rules.Diagnostic][]subject
	failed   bool
}

func (r *report) add(about subject, found ...rules.Diagnostic) {
	if r.subjects == nil {
		r.subjects = map[rules.Diagnostic][]subject{}
	}
	for _, d := range found {
		known, seen := r.subjects[d]
		if !seen {
			r.order = append(r.order, d)
		}
		if about.name != "" && (len(known) == 0 || known[len(known)-1] != about) {
			known = append(known, about)
		}
		r.subjects[d] = known
		r.failed = r.failed || d.Severity == rules.Error
	}
}

func (r *report) say(at rules.Position, severity rules.Severity, id, format string, args ...any) {
	r.add(subject{}, rules.Diagnostic{Position: at, Severity: severity, Check: id, Message: fmt.Sprintf(format, args...)})
}

// fail reports an error, if there is one, at its own position or else at the subject's.
func (r *report) fail(about subject, err error) {
	if found, ok := errors.AsType[rules.Diagnostics](err); ok {
		r.add(about, found...)
	} else if found, ok := errors.AsType[*yamlfile.Error](err); ok && about.name == "" {
		r.say(rules.Position{File: found.File, Line: found.Line, Column: found.Column}, rules.Error, check.CannotWrite, "%v", found.Err)
	} else if err != nil && about.name != "" {
		r.say(about.position, rules.Error, check.CannotWrite, "%s: %v", about.name, err)
	} else if err != nil {
		r.say(about.position, rules.Error, check.CannotWrite, "%v", err)
	}
}

func (r *report) diagnostics() rules.Diagnostics {
	var all rules.Diagnostics
	for _, d := range r.order {
		switch subjects := r.subjects[d]; len(subjects) {
		case 0:
		case 1:
			d.Message += fmt.Sprintf(" (for %s, %s)", subjects[0].name, subjects[0].position)
		default:
			d.Message += fmt.Sprintf(" (for %s, %s, and %d more)", subjects[0].name, subjects[0].position, len(subjects)-1)
		}
		all = append(all, d)
	}
	return all
}

// withAdvice adds a way out to an error, and keeps its position.
func withAdvice(err error, advice string) error {
	if found, ok := errors.AsType[*yamlfile.Error](err); ok {
		return &yamlfile.Error{File: found.File, Line: found.Line, Column: found.Column, Err: fmt.Errorf("%w; %s", found.Err, advice)}
	}
	return fmt.Errorf("%w; %s", err, advice)
}
