// Package redact makes a renderer's error fit for logs, Argo CD's UI and pull requests.
//
// Helm, Kustomize and Jsonnet may quote any of their input, in more ways than can be listed. So besides cutting the
// known quotations, Message masks every value of the input that it finds in the text.
package redact

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
)

const (
	mask     = "***"
	notShown = "(content not shown)"
	// kept is how much of each end of a long message is kept. Libraries put the cause at either.
	kept = 2000
)

// Message returns an error's text, shortened, and without the values in the inputs, which come by file name.
func Message(text string, inputs iter.Seq2[string, []byte]) string {
	// What is searched is far longer than what is kept, so a value that the first cut halves is gone after the second.
	text = shorten(withoutQuotations(withoutRepeats(text)), 8*kept)
	hidden, pathWords := make([]bool, len(text)), map[string]bool{}
	found := map[string]bool{}
	for name, data := range inputs {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
			pathWords[word] = true
		}
		for value := range values(name, string(data)) {
			quoted := strconv.Quote(value)
			for _, spelling := range []string{value, quoted[1 : len(quoted)-1]} {
				if strings.Contains(text, spelling) {
					found[spelling] = true
				}
			}
		}
	}
	for value := range found {
		if !pathWords[value] { // the message names the file anyway
			hide(hidden, text, value)
		}
	}
	text = urlUser.ReplaceAllString(masked(text, hidden), "$1"+mask+"$2")
	return Shorten(urlQuery.ReplaceAllString(text, "$1"+mask))
}

// Shorten keeps a message fit for a terminal and for an Application's status.
func Shorten(text string) string { return shorten(text, kept) }

func shorten(text string, kept int) string {
	const gap = " [...] "
	if len(text) <= 2*kept+len(gap) {
		return text
	}
	return strings.ToValidUTF8(text[:kept]+gap+text[len(text)-kept:], "")
}

var (
	includeStep = regexp.MustCompile(`template: [^\n]+?: error calling (?:include|tpl): `)
	nestedName  = regexp.MustCompile(`rendering template has a nested reference name: (.+): unable to execute template`)
)

// withoutRepeats names each step of a template that includes itself once, and not a thousand times.
func withoutRepeats(text string) string {
	seen := map[string]bool{}
	text = includeStep.ReplaceAllStringFunc(text, func(step string) string {
		if seen[step] {
			return ""
		}
		seen[step] = true
		return step
	})
	return nestedName.ReplaceAllString(text, `the template "$1" includes itself without end; give it a condition that stops it`)
}

// quotations are the ways in which the libraries print input that has been changed, cut short or taken apart.
var quotations = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile(`(?s)(?:map\[|\{"apiVersion"|apiVersion: ).*`), notShown},
	{regexp.MustCompile(`\[(?:\d{1,3} ){2,}\d{1,3}\]|\[\]byte\{[^}]*\}`), notShown},
	{regexp.MustCompile(`(?s)(literal sources) \[.*?\]: (invalid literal source) .*(, expected key=value)`), "$1: $2 " + mask + "$3"},
	{regexp.MustCompile(`(cannot parse template|tpl function execution for) "(?:[^"\\]|\\.)*"`), "$1 " + notShown},
	{regexp.MustCompile(`unknown anchor '[^\n]*' referenced`), "an alias names no anchor; quote a value that starts with *"},
	{regexp.MustCompile(`(range can't iterate over) .*`), "$1 " + mask},
	{regexp.MustCompile(`(?s)(file sources): \[[^\]]*=.*`), "$1: the PATH of a KEY=PATH cannot be read; a value belongs under literals"},
	{regexp.MustCompile("(!!\\w+) `[^`]*`"), "$1 " + mask},
}

var (
	urlUser  = regexp.MustCompile(`(://)[^/@\s]+(@)`)
	urlQuery = regexp.MustCompile(`(://[^\s?]+\?)[^\s'"]*(?i:token|key|sig|secret|passw)[^\s'"]*`)
)

func withoutQuotations(text string) string {
	for _, q := range quotations {
		text = q.pattern.ReplaceAllString(text, q.instead)
	}
	return text
}

// hide marks each place where a value stands in the text, and is not just part of a word.
func hide(hidden []bool, text, value string) {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], value)
		if i < 0 {
			return
		}
		at += i
		if end := at + len(value); len(value) >= longValue || !insideWord(text, at) && !insideWord(text, end) {
			for j := at; j < end; j++ {
				hidden[j] = true
			}
		}
	}
}

func insideWord(text string, at int) bool {
	return at > 0 && at < len(text) && isWordByte(text[at-1]) && isWordByte(text[at])
}

func isWordByte(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func masked(text string, hidden []bool) string {
	var out strings.Builder
	for i, isHidden := range hidden {
		if !isHidden {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(mask)
		}
	}
	return out.String()
}
