package rules

import (
	"fmt"
	"slices"
	"strings"
)

// A Position is a location in a file. Line and Column count from 1, and are 0 where unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, as far as they are known.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Severity says how much a diagnostic matters.
type Severity string

const (
	// Error means that there is no result.
	Error Severity = "error"
	// Warning means that the result works, but may hide or lose more than was meant.
	Warning Severity = "warning"
	// Note is for information.
	Note Severity = "note"
)

// A Diagnostic is one thing that parsing or compiling has to say.
type Diagnostic struct {
	Position Position
	Severity Severity
	// Check is the id of the check, such as "frozen-list".
	Check string
	// Message gives the cause and the ways out.
	Message string
	// Cause says only what would go wrong, for a program that words the rest itself. It is set on the errors
	// that allow can lift.
	Cause string
}

// String returns the diagnostic on one line.
func (d Diagnostic) String() string {
	text := fmt.Sprintf("%s: %s [%s]", d.Severity, d.Message, d.Check)
	if at := d.Position.String(); at != "" {
		return at + ": " + text
	}
	return text
}

// Diagnostics are several, in order. Errors from parsing and compiling have this type.
type Diagnostics []Diagnostic

// Error returns the diagnostics, one a line.
func (list Diagnostics) Error() string {
	lines := make([]string, len(list))
	for i, diagnostic := range list {
		lines[i] = diagnostic.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the whole list if one of its diagnostics is an error, else nil.
func (list Diagnostics) Err() error {
	if slices.ContainsFunc(list, func(d Diagnostic) bool { return d.Severity == Error }) {
		return list
	}
	return nil
}
