package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/driftrules/driftrules/pkg/rules"
)

// printError prints diagnostics as compilers do, so that editors can follow them, and any other error behind our name.
func printError(w io.Writer, err error) {
	text := err.Error()
	if diagnostics, ok := errors.AsType[rules.Diagnostics](err); !ok || text != diagnostics.Error() {
		text = "driftrules: " + text
	}
	fmt.Fprintln(w, printable(text))
}

func printDiagnostics(w io.Writer, diagnostics rules.Diagnostics) {
	for _, diagnostic := range diagnostics {
		fmt.Fprintln(w, printable(diagnostic.String()))
	}
}

// printable keeps users' text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
