package pattern

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/gobwas/glob"
)

// IsArgoGlob reports whether Argo CD reads a group or a kind as more than a name.
func IsArgoGlob(text string) bool { return strings.ContainsAny(text, `*?[{\`) }

var nothing = Pattern{regex: regexp.MustCompile(`[^\x00-\x{10FFFF}]`)}

// ArgoGlob reads the group or the kind of an entry with Argo CD's own glob library, which also knows {a,b}, ? and
// [a-z]. As in Argo CD, a malformed glob holds nothing.
func ArgoGlob(text string) (p Pattern) {
	if !strings.ContainsAny(text, `?[{\`) {
		if p = Glob(text); strings.Contains(strings.Trim(text, "*"), "*") {
			p.argo, _ = glob.Compile(text) // it lets the text on both sides of a star overlap, so that a*a matches a
		}
		return p
	}
	p = nothing
	defer func() { _ = recover() }() // the library panics on some unclosed braces
	compiled, err := glob.Compile(text)
	if err != nil {
		return nothing
	}
	regex, _ := regexp.Compile("^(?:" + ArgoGlobAsRegex(text) + ")$")
	return Pattern{regex: cmp.Or(regex, regexp.MustCompile("")), argo: compiled}
}

func matchesSafely(g glob.Glob, text string) bool {
	defer func() { _ = recover() }() // the library panics on some empty alternatives
	return g.Match(text)
}

var globToken = regexp.MustCompile(`(?s)\\.|\[[^]]*\]|.`)

// ArgoGlobAsRegex returns the regular expression, without anchors, that says the same as a well-formed glob.
func ArgoGlobAsRegex(text string) string {
	operators := map[string]string{"*": ".*", "?": ".", "{": "(", ",": "|", "}": ")"}
	return globToken.ReplaceAllStringFunc(text, func(token string) string {
		if strings.HasPrefix(token, "[") {
			return strings.Replace(token, "[!", "[^", 1)
		}
		return cmp.Or(operators[token], regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
	})
}
