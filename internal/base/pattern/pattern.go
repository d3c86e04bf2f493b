// Package pattern matches names and keys, in Go and in jq alike: literals, globs and regular expressions.
package pattern

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// A Pattern is a set of strings. The zero value holds every string.
type Pattern struct {
	parts []string // the text between a glob's stars; one part is a literal
	regex *regexp.Regexp
	// argo decides what a glob of Argo CD's matches. The regex then only serves to reason about it.
	argo glob.Glob
}

// Literal holds text alone.
func Literal(text string) Pattern { return Pattern{parts: []string{text}} }

// Between is the glob that has a star between each two parts.
func Between(parts ...string) Pattern {
	if len(parts) > 1 && strings.Join(parts, "") == "" {
		return Pattern{}
	}
	return Pattern{parts: parts}
}

// Glob reads text in which * is any run of characters and \* is a star.
func Glob(text string) Pattern {
	parts := []string{""}
	for i, piece := range strings.Split(text, `\*`) {
		pieces := strings.Split(piece, "*")
		if i > 0 {
			pieces[0] = "*" + pieces[0]
		}
		parts[len(parts)-1] += pieces[0]
		parts = append(parts, pieces[1:]...)
	}
	return Between(parts...)
}

// Regex reads an unanchored RE2 expression.
func Regex(text string) (Pattern, error) {
	regex, err := regexp.Compile(text)
	return Pattern{regex: regex}, err
}

var nameCharacters = regexp.MustCompile(`^[A-Za-z0-9._:*-]+$`)

// Name reads a pattern in a target. Name characters alone are a literal; with * but no .* they are a
// glob; anything else is an anchored RE2 expression. The empty pattern holds every string.
func Name(text string) (Pattern, error) {
	switch {
	case text == "" || text == ".*":
		return Pattern{}, nil
	case nameCharacters.MatchString(text) && !strings.Contains(text, ".*"):
		return Glob(text), nil
	}
	// Compiled alone first, so that a stray parenthesis cannot escape the anchors.
	if _, err := regexp.Compile(text); err != nil {
		return Pattern{}, err
	}
	return Regex("^(?:" + text + ")$")
}

// IsAny reports whether p holds every string.
func (p Pattern) IsAny() bool { return p.parts == nil && p.regex == nil }

// Literal returns the string of a pattern that was written as just that string.
func (p Pattern) Literal() (string, bool) {
	if len(p.parts) != 1 {
		return "", false
	}
	return p.parts[0], true
}

// Parts returns the text between the stars, or nil for a regular expression.
func (p Pattern) Parts() []string {
	if p.IsAny() {
		return []string{"", ""}
	}
	return p.parts
}

// Match reports whether p holds text.
func (p Pattern) Match(text string) bool {
	switch {
	case p.argo != nil:
		return matchesSafely(p.argo, text)
	case p.regex != nil:
		return p.regex.MatchString(text)
	case p.parts == nil:
		return true
	case len(p.parts) == 1:
		return text == p.parts[0]
	}
	rest, ok := strings.CutPrefix(text, p.parts[0])
	last := len(p.parts) - 1
	for i := 1; ok && i < last; i++ {
		_, rest, ok = strings.Cut(rest, p.parts[i])
	}
	return ok && strings.HasSuffix(rest, p.parts[last])
}

// Overlaps reports whether a string may be in both patterns. It errs toward true.
func (p Pattern) Overlaps(other Pattern) bool {
	if text, ok := p.Literal(); ok {
		return other.Match(text)
	}
	if text, ok := other.Literal(); ok {
		return p.Match(text)
	}
	prefix, suffix := p.Affixes()
	otherPrefix, otherSuffix := other.Affixes()
	return (strings.HasPrefix(prefix, otherPrefix) || strings.HasPrefix(otherPrefix, prefix)) &&
		(strings.HasSuffix(suffix, otherSuffix) || strings.HasSuffix(otherSuffix, suffix))
}

// String shows a glob as Glob reads it, and a regular expression between slashes.
func (p Pattern) String() string {
	if p.regex != nil {
		return "/" + p.regex.String() + "/"
	}
	parts := slices.Clone(p.Parts())
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "*", `\*`)
	}
	return strings.Join(parts, "*")
}
