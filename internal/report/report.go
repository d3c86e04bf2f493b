// Package report writes a diff for people: as text for a terminal, and as Markdown for a pull request.
package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/driftrules/driftrules/internal/argocd/compare"
)

const (
	// valueWidth is how many characters of a value are shown. JSON has all.
	valueWidth = 100
	// lead is how many of them stand before the first difference.
	lead = 20
)

// values returns a change's two values on one line each, as JSON or else "" for the side that lacks it.
// Long ones are cut down to where they start to differ.
func values(change compare.Change) (desired, live string) {
	a, b := []rune(oneLine(change.Desired)), []rune(oneLine(change.Live))
	start := 0
	if max(len(a), len(b)) > valueWidth {
		for start < min(len(a), len(b)) && a[start] == b[start] {
			start++
		}
		start = max(0, start-lead)
	}
	return excerpt(a, start, valueWidth), excerpt(b, start, valueWidth)
}

func oneLine(value any) string {
	if value == nil {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it has come from JSON
	return visible(strings.TrimSuffix(out.String(), "\n"))
}

func excerpt(text []rune, start, width int) string {
	end := min(len(text), start+width)
	shown := string(text[start:end])
	if start > 0 {
		shown = "..." + shown
	}
	if end < len(text) {
		shown += "..."
	}
	return shown
}

// visible spells out what could steer a terminal, break a line or reorder the text.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Sides words a change's values, and who has set the live one, as plain text on one line.
func Sides(change compare.Change) string {
	return sides(change, visible, visible) + setBy(change, visible)
}

func setBy(change compare.Change, style func(string) string) string {
	if change.Manager == "" {
		return ""
	}
	return ", set by " + style(change.Manager)
}

// sides words a change's values, each of which is passed through its style.
func sides(change compare.Change, desiredStyle, liveStyle func(string) string) string {
	side := func(name, value string, style func(string) string) string {
		switch {
		case value == "":
			return name + " absent"
		case change.Reordered:
			return name + " order " + style(value)
		}
		return name + " " + style(value)
	}
	desired, live := values(change)
	return side("desired", desired, desiredStyle) + ", " + side("live", live, liveStyle)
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
	for _, status := range []compare.Status{compare.Drifted, compare.Missing, compare.Extra, compare.Synced} {
		if statuses[status] > 0 {
			parts = append(parts, fmt.Sprint(statuses[status], " ", status))
		}
	}
	text := count(len(r.Objects), "object")
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	if ignored > 0 {
		text += "; " + count(ignored, "change") + " ignored"
	}
	if len(r.Failures) > 0 {
		text += "; " + count(len(r.Failures), "Application") + " failed"
	}
	return fmt.Sprintf("%s (%s diff)", text, r.Strategy)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
