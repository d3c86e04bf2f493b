// Package report writes every output format: diagnostics, diffs and lint's findings, for people and for programs.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/driftrules/driftrules/pkg/rules"
)

// Error prints diagnostics as compilers do, so that editors can follow them, and any other error behind the program's name.
func Error(w io.Writer, err error) {
	text := err.Error()
	if diagnostics, ok := errors.AsType[rules.Diagnostics](err); !ok || text != diagnostics.Error() {
		text = "driftrules: " + text
	}
	fmt.Fprintln(w, Printable(text))
}

// Diagnostics prints each on one line, so that users' text cannot pose as another.
func Diagnostics(w io.Writer, diagnostics rules.Diagnostics) {
	for _, diagnostic := range diagnostics {
		fmt.Fprintln(w, printableLine(diagnostic.String()))
	}
}

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Printable escapes what could steer a terminal or reorder the text. Line feeds and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\n' || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

var spacingEscaper = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// printableLine is Printable for text that must stay on one line.
func printableLine(text string) string { return spacingEscaper.Replace(Printable(text)) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
