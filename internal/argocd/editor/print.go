package editor

import (
	"strconv"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A style is how a file lays out its lists, which generated ones follow so that its linters stay content.
type style struct{ listIndent int }

func styleOf(o *gitops.Outline) style { return style{o.ListIndent()} }

func (s style) entry(entry stored.Entry) []string {
	var lines []string
	content := stored.Content(entry)
	for _, key := range []string{"group", "kind", "name", "namespace"} {
		if value, _ := content[key].(string); value != "" {
			lines = append(lines, key+": "+scalar(value))
		}
	}
	lines = indented(2, append(lines, s.lists(stored.Split(entry))...))
	lines[0] = "-" + lines[0][1:]
	return lines
}

// lists writes ignores that are in the order of their lists.
func (s style) lists(ignores []stored.Ignore) []string {
	var lines []string
	for i, ignore := range ignores {
		if i == 0 || ignore.List != ignores[i-1].List {
			lines = append(lines, string(ignore.List)+":")
		}
		lines = append(lines, indented(s.listIndent, items(ignore.Text))...)
	}
	return lines
}

func (s style) splitKey(key string, ignores []stored.Ignore) []string {
	return append([]string{key + ": |"}, indented(2, s.lists(ignores))...)
}

func items(value string) []string { return []string{"- " + scalar(value)} }

// scalar writes a string on one line, so that nothing in it can pass for a marker or depend on its indentation.
func scalar(value string) string {
	text, err := yamlfile.MarshalTagged(value)
	if err != nil || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(value)
	}
	return strings.TrimSuffix(string(text), "\n")
}
