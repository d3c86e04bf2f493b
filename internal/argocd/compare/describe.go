package compare

import (
	"encoding/json"
	"strings"
)

const (
	// valueWidth is how many characters of a value are shown. JSON output has all.
	valueWidth = 100
	// leadWidth is how many of them stand before the first difference.
	leadWidth = 20
)

// Describe words a change's values, and who has set the live one. The text is the user's, and is not escaped.
func (c Change) Describe() string {
	plain := func(text string) string { return text }
	return c.DescribeWith(plain, plain, plain)
}

// DescribeWith is Describe with each value, and the manager, passed through a function that styles or escapes it.
func (c Change) DescribeWith(styleDesired, styleLive, styleManager func(string) string) string {
	side := func(name, value string, style func(string) string) string {
		switch {
		case value == "":
			return name + " absent"
		case c.Reordered:
			return name + " order " + style(value)
		}
		return name + " " + style(value)
	}
	desired, live := c.Excerpts()
	text := side("desired", desired, styleDesired) + ", " + side("live", live, styleLive)
	if c.Manager != "" {
		text += ", set by " + styleManager(c.Manager)
	}
	return text
}

// Excerpts returns the two values as JSON, or "" for the side that lacks it. Long ones are cut to where they start to differ.
func (c Change) Excerpts() (desired, live string) {
	a, b := jsonRunes(c.Desired), jsonRunes(c.Live)
	start := 0
	if max(len(a), len(b)) > valueWidth {
		for start < min(len(a), len(b)) && a[start] == b[start] {
			start++
		}
		start = max(0, start-leadWidth)
	}
	return excerpt(a, start), excerpt(b, start)
}

func jsonRunes(value any) []rune {
	if value == nil {
		return nil
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it has come from JSON
	return []rune(strings.TrimSuffix(out.String(), "\n"))
}

func excerpt(text []rune, start int) string {
	end := min(len(text), start+valueWidth)
	shown := string(text[start:end])
	if start > 0 {
		shown = "..." + shown
	}
	if end < len(text) {
		shown += "..."
	}
	return shown
}
