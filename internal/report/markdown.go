package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
)

const (
	// markdownBytes leaves room in GitHub's 65,536 characters for the closing lines, and for what a CI job adds.
	markdownBytes = 60_000
	// codeWidth keeps one name or message from taking all of that.
	codeWidth = 500
)

// A comment takes lines until it is full, and counts the rest.
type comment struct {
	strings.Builder
	leftOut int
}

// Markdown writes a pull request comment. Where all does not fit, failures and drift come first.
func Markdown(w io.Writer, r *compare.Report) error {
	c := &comment{}
	title := "No drift"
	if r.HasDrift() {
		title = "Drift"
	} else if len(r.Failures) > 0 {
		title = "Drift unknown"
	}
	fmt.Fprintf(c, "### %s\n\n%s\n", title, summary(r))

	var notes, unused []string
	for _, text := range r.Notes {
		notes = append(notes, "- "+code(text))
	}
	for _, name := range r.UnusedRules {
		unused = append(unused, "- "+code(name))
	}
	c.section("**Failed**", failureLines(r.Failures), "")
	c.section("**Out of sync**", objectLines(r, false), "")
	c.section("**Notes**", notes, "")
	c.section("<details><summary>Ignored changes</summary>", objectLines(r, true), "\n</details>\n")
	c.section("**Rules that hid nothing**", unused, "")
	return c.finish(w)
}

func (c *comment) finish(w io.Writer) error {
	if c.leftOut > 0 {
		fmt.Fprintf(c, "\n%s did not fit; `-o json` has all.\n", count(c.leftOut, "more line"))
	}
	_, err := io.WriteString(w, c.String())
	return err
}

func (c *comment) section(opening string, lines []string, closing string) {
	if len(lines) == 0 || c.leftOut > 0 {
		c.leftOut += len(lines)
		return
	}
	c.WriteString("\n" + opening + "\n\n")
	for i, line := range lines {
		if c.Len()+len(line) > markdownBytes {
			c.leftOut = len(lines) - i
			break
		}
		c.WriteString(line + "\n")
	}
	c.WriteString(closing)
}

// objectLines lists the ignored changes, or else the objects that are out of sync with their visible changes.
func objectLines(r *compare.Report, ignored bool) []string {
	var lines []string
	for _, object := range r.Objects {
		var changes []string
		for _, change := range object.Changes {
			if (change.IgnoredBy != "") == ignored {
				changes = append(changes, changeLine(change))
			}
		}
		heading := objectHeading(object)
		if !ignored {
			heading += ": **" + string(object.Status) + "**"
		}
		if len(changes) > 0 || !ignored && object.Status != compare.Synced {
			lines = append(append(lines, heading), changes...)
		}
	}
	return lines
}

func failureLines(failures []compare.Failure) (lines []string) {
	for _, failure := range failures {
		line := code(failure.Message)
		if failure.Application != "" {
			line = code(failure.Application) + ": " + line
		}
		lines = append(lines, "- "+line)
	}
	return lines
}

func objectHeading(object compare.Object) string {
	heading := "- " + code(object.Key().String())
	if object.Application != "" {
		heading += " in " + code(object.Application)
	}
	return heading
}

func changeLine(change compare.Change) string {
	line := "  - " + code(change.Field) + ": " + change.DescribeWith(code, code, code)
	if change.IgnoredBy != "" {
		line += ", ignored by " + code(change.HiddenByName())
	}
	if change.Cause != "" {
		line += ". Cause: " + string(change.Cause)
	}
	if len(change.Cures) > 0 {
		line += ". Cure: " + cureNames(change)
	}
	return line
}

// code puts text in a code span that it cannot close, where no link, mention or HTML takes effect.
func code(text string) string {
	text = printableLine(text)
	if runes := []rune(text); len(runes) > codeWidth {
		text = string(runes[:codeWidth]) + "..."
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
