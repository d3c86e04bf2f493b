package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// An Error is a fault in a file. Line and Column count from 1, and are 0 where unknown.
type Error struct {
	File         string
	Line, Column int
	Err          error

	firstLine int // of the text that was parsed
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	case e.Column == 0:
		return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
	}
	return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

var syntaxMessage = regexp.MustCompile(`yaml: (?:line (\d+): )?(.*)`)

// plainCauses replaces the parser's messages that are obscure, or that quote the input, which may be a secret.
var plainCauses = []struct{ fragment, cause string }{
	{"unknown anchor", "an alias names no anchor; quote a value that starts with *"},
	{"alphabetic or numeric character", "a malformed alias or anchor; quote a value that starts with * or &"},
	{"contains itself", "an anchor contains itself"},
	{"cannot decode", "a value does not fit its tag"},
	{"map key", "a list or a mapping stands where a key belongs; quote a value that starts with { or ["},
	{"cannot start any token", "a tab or a reserved character starts a value; " +
		"indent with spaces, and quote a value that starts with @, % or `"},
	{"control characters", "control characters are not allowed; save the file as UTF-8"},
	{"UTF-8", "the text is not UTF-8; save the file as UTF-8"},
}

// SyntaxError gives a YAML parser's error its position in a file, given the line on which the parsed text starts.
// The result never quotes the input.
func SyntaxError(name string, firstLine int, err error) *Error {
	line, cause := 1, "a value cannot be written as JSON"
	if match := syntaxMessage.FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
		cause = match[2]
	}
	for _, plain := range plainCauses {
		if strings.Contains(err.Error(), plain.fragment) {
			cause = plain.cause
			break
		}
	}
	return &Error{File: name, Line: firstLine + max(line, 1) - 1, Err: errors.New("invalid YAML: " + cause), firstLine: firstLine}
}

// ErrConflict is wrapped by the error for a text that Git has left with a merge conflict.
var ErrConflict = errors.New("the file has an unresolved merge conflict; resolve it, and remove the lines <<<<<<<, ======= and >>>>>>>")

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |\r?$)`)

// hiddenCauses are what the parser cannot name in the text that it failed on, and what people cannot see.
var hiddenCauses = []struct{ text, cause string }{
	{"\u00a0", "the text holds a no-break space (U+00A0), which YAML does not take for a space"},
	{"\n\ufeff", "a line starts with a byte-order mark (U+FEFF), as in files that were joined; remove the mark"},
	{"%YAML ", "Argo CD cannot read a %YAML line; remove it"},
}

// In adds the likely cause, if the text that the parser failed on shows one.
func (e *Error) In(text []byte) *Error {
	if at := conflictMarker.FindIndex(text); at != nil {
		e.Line, e.Err = e.firstLine+lineBreaks(text[:at[0]]), ErrConflict
		return e
	}
	for _, hidden := range hiddenCauses {
		if bytes.Contains(text, []byte(hidden.text)) {
			e.Err = fmt.Errorf("%w; %s", e.Err, hidden.cause)
		}
	}
	return e
}
