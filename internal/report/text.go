package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/pkg/rules"
)

// ANSI's codes for them.
const (
	bold   = 1
	faint  = 2
	red    = 31
	green  = 32
	yellow = 33
)

type textWriter struct {
	*bufio.Writer
	color bool
	// withCures spells out the cures under each object, in the place of their names.
	withCures bool
}

// Text writes each object that is out of sync or has hidden changes, then the unused rules and a summary.
func Text(w io.Writer, r *compare.Report, color bool) error {
	t := textWriter{Writer: bufio.NewWriter(w), color: color}
	t.objects(r.Objects)
	for _, name := range r.UnusedRules {
		fmt.Fprintln(t, t.style(yellow)("unused rule"), printableLine(name))
	}
	fmt.Fprintln(t, summary(r))
	return t.Flush()
}

func (t textWriter) objects(objects []compare.Object) {
	application, gap := "", ""
	for _, object := range objects {
		if isQuiet(object) {
			continue
		}
		if object.Application != application {
			application = object.Application
			fmt.Fprintln(t, gap+t.style(bold)("Application "+application))
		}
		t.object(object)
		gap = "\n"
	}
	fmt.Fprint(t, gap)
}

func (t textWriter) object(object compare.Object) {
	tint := cmp.Or(map[compare.Status]int{compare.Synced: green, compare.Likely: yellow}[object.Status], red)
	fmt.Fprintf(t, "%s: %s\n", t.style(bold)(object.Key().String()), t.style(tint)(string(object.Status)))
	if object.File != "" {
		fmt.Fprintf(t, "  in %s\n", printableLine(rules.Position{File: object.File, Line: object.Line}.String()))
	}
	if object.Message != "" {
		fmt.Fprintf(t, "  %s\n", printableLine(object.Message))
	}
	for i, change := range object.Changes {
		if change.IgnoredBy != "" {
			fmt.Fprintf(t, "    %s  (ignored by %s)\n", t.style(faint)(change.Field), printableLine(change.HiddenByName()))
			fmt.Fprintf(t, "      %s\n", t.style(faint)(change.Describe()))
			continue
		}
		fmt.Fprintf(t, "  %s %s\n", t.style(red)("!"), printableLine(change.Field))
		fmt.Fprintf(t, "      %s\n", change.DescribeWith(t.style(green), t.style(red), printableLine))
		if change.WithheldBy != nil {
			fmt.Fprintf(t, "      no sync applies this, because of %s\n", printableLine(change.WithheldBy.String()))
		}
		// Neighbours with one explanation share it.
		if text := t.explanation(change); text != "" && (i+1 == len(object.Changes) || text != t.explanation(object.Changes[i+1])) {
			fmt.Fprintf(t, "      %s\n", printableLine(text))
		}
	}
	if t.withCures {
		t.cures(object.Changes)
	}
}

// explanation words a change's cause, or returns "" if it has none.
func (t textWriter) explanation(change compare.Change) string {
	if change.Cause == "" {
		return ""
	}
	text := fmt.Sprintf("cause: %s. %s", change.Cause, change.Advice)
	if len(change.Cures) > 0 && !t.withCures {
		text += " Tried cures: " + cureNames(change) + "."
	}
	return text
}

func (t textWriter) cures(changes []compare.Change) {
	for i, line := range cureLines(changes...) {
		if i == 0 {
			fmt.Fprintln(t, "  Cures, best first:")
		}
		fmt.Fprintln(t, "    "+printableLine(line))
	}
}

// style returns a function that makes text printable, and colors it.
func (t textWriter) style(code int) func(string) string {
	return func(text string) string {
		if text = printableLine(text); !t.color {
			return text
		}
		return fmt.Sprintf("\x1b[%dm%s\x1b[0m", code, text)
	}
}

// isQuiet reports whether there is nothing to say of an object.
func isQuiet(object compare.Object) bool {
	return object.Status == compare.Synced && len(object.Changes) == 0
}

// summary counts the verdicts, and names who gave them.
func summary(r *compare.Report) string {
	statuses, ignored := map[compare.Status]int{}, 0
	for _, object := range r.Objects {
		statuses[object.Status]++
		for _, change := range object.Changes {
			if change.IgnoredBy != "" {
				ignored++
			}
		}
	}
	var parts []string
	for _, status := range []compare.Status{
		compare.Rejected, compare.Drifted, compare.Missing, compare.Extra, compare.Likely, compare.Unknown, compare.Synced,
	} {
		if statuses[status] > 0 {
			parts = append(parts, fmt.Sprint(statuses[status], " ", status))
		}
	}
	text := count(len(r.Objects), "object")
	if r.Applications > 0 {
		text = fmt.Sprintf("%s, %d out of sync; %s", count(r.Applications, "Application"), r.OutOfSync, text)
	}
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	if ignored > 0 {
		text += "; " + count(ignored, "change") + " ignored"
	}
	if len(r.Failures) > 0 {
		text += "; " + Failures(r.Failures) + " failed"
	}
	return fmt.Sprintf("%s (%s diff)", text, r.Strategy)
}

// Failures counts the Applications and the objects that could not be compared.
func Failures(failures []compare.Failure) string {
	objects := len(slices.DeleteFunc(slices.Clone(failures), func(f compare.Failure) bool { return f.Kind == "" }))
	switch applications := len(failures) - objects; {
	case objects == 0:
		return count(applications, "Application")
	case applications == 0:
		return count(objects, "object")
	default:
		return count(applications, "Application") + " and " + count(objects, "object")
	}
}
