package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// mask stands for each character of a template's action.
const mask = '\uFFFC'

// action matches one of Go's template actions, whose strings and comments may hold braces.
var action = regexp.MustCompile(`(?s)\{\{(?:/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|.)*?\}\}`)

// IsMasked reports whether a value read from a template depends on an action, and is therefore unknown.
func IsMasked(value string) bool { return strings.ContainsRune(value, mask) }

var maskedRun = regexp.MustCompile(string(mask) + "+")

// LiteralParts returns the text before, between and after the actions in a value read from a template.
func LiteralParts(value string) []string { return maskedRun.Split(value, -1) }

// Masked returns a template's text with its actions masked, and emptied of lines that hold nothing else. What is
// left keeps its line and column.
func (f *File) Masked() string {
	masked := action.ReplaceAllStringFunc(f.Text, func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) && r != ' ' {
				return r
			}
			return mask
		}, text)
	})
	var out strings.Builder
	for _, line := range NewOutline(masked).Lines {
		if strings.Trim(line.Text[:line.CommentAt], " \t"+string(mask)) != "" || !IsMasked(line.Text) {
			out.WriteString(line.Text)
		}
		out.WriteString(line.EOL)
	}
	return out.String()
}

// inTemplates reports whether a file is under a chart's templates directory.
func inTemplates(path string) bool {
	path, _ = filepath.Abs(path) // without a current directory, the file could not have been read
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && exists(dir, "..", "Chart.yaml") {
			return true
		}
	}
	return false
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
