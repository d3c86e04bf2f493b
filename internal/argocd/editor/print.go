package editor

import (
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// listKeys name the three lists of an entry, in the order in which we write them.
var listKeys = []string{"jsonPointers", "jqPathExpressions", "managedFieldsManagers"}

// lists holds them by name.
type lists map[string][]string

func listsOf(entry v1alpha1.ResourceIgnoreDifferences) lists {
	return lists{listKeys[0]: entry.JSONPointers, listKeys[1]: entry.JQPathExpressions, listKeys[2]: entry.ManagedFieldsManagers}
}

// A style is how a file lays out its lists, which ours follow so that its linters stay content.
type style struct{ listIndent int }

func styleOf(o *gitops.Outline) style {
	var key gitops.Line
	for _, l := range o.Lines {
		if l.Kind != gitops.CodeLine {
			continue
		}
		if l.Item && key.ValueAt > 0 && key.Value() == "" && l.Indent >= key.KeyAt {
			return style{min(l.Indent-key.KeyAt, 2)}
		}
		key = l
	}
	return style{2}
}

func (s style) entries(entries []v1alpha1.ResourceIgnoreDifferences) []string {
	var all []string
	for _, entry := range entries {
		var lines []string
		for _, field := range [][2]string{{"group", entry.Group}, {"kind", entry.Kind}, {"name", entry.Name}, {"namespace", entry.Namespace}} {
			if field[1] != "" {
				lines = append(lines, field[0]+": "+scalar(field[1]))
			}
		}
		lines = indented(2, append(lines, s.lists(listsOf(entry))...))
		lines[0] = "-" + lines[0][1:]
		all = append(all, lines...)
	}
	return all
}

func (s style) lists(value lists) []string {
	var lines []string
	for _, key := range listKeys {
		if len(value[key]) > 0 {
			lines = append(append(lines, key+":"), indented(s.listIndent, items(value[key]))...)
		}
	}
	return lines
}

func (s style) splitKey(key string, value lists) []string {
	return append([]string{key + ": |"}, indented(2, s.lists(value))...)
}

func items(values []string) []string {
	lines := make([]string, len(values))
	for i, value := range values {
		lines[i] = "- " + scalar(value)
	}
	return lines
}

// scalar writes a string on one line, so that nothing in it can pass for a marker or depend on its indentation.
func scalar(value string) string {
	text, err := yamlfile.MarshalTagged(value)
	if err != nil || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(value)
	}
	return strings.TrimSuffix(string(text), "\n")
}
