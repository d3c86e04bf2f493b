package yamlfile

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"
)

var (
	gluedSeparator = regexp.MustCompile(`(?m)^---\S`)
	jsonString     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// respelt returns text in which the parser that keeps positions finds what Decode finds in the original.
// Each value stays on its line, and in its column but for a byte-order mark.
func respelt(name string, text []byte) ([]byte, error) {
	if json.Valid(text) {
		return withYAMLEscapes(text), nil
	}
	out := make([]byte, 0, len(text)+1)
	afterSeparator, number := false, 0
	for line := range bytes.Lines(text) {
		if number++; afterSeparator {
			line = bytes.TrimPrefix(line, []byte("\uFEFF")) // files that were joined
		}
		afterSeparator = bytes.HasPrefix(line, []byte("---"))
		if afterSeparator && gluedSeparator.Match(line) {
			if line[3] != '#' {
				return nil, &Error{File: name, Line: number, Err: errSeparator}
			}
			line = slices.Concat([]byte("--- "), line[3:])
		}
		out = append(out, line...)
	}
	if !bytes.HasSuffix(out, []byte("\n")) {
		out = append(out, '\n') // which is part of a block scalar that ends the file
	}
	return out, nil
}

// withYAMLEscapes rewrites the escapes that only JSON has: an escaped slash, and a surrogate pair.
func withYAMLEscapes(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\/`)) && !bytes.Contains(text, []byte(`\u`)) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(literal []byte) []byte {
		var value string
		if !bytes.ContainsRune(literal, '\\') || json.Unmarshal(literal, &value) != nil {
			return literal
		}
		quoted := strconv.AppendQuoteToGraphic(nil, value)
		return append(quoted, bytes.Repeat([]byte(" "), max(0, utf8.RuneCount(literal)-utf8.RuneCount(quoted)))...)
	})
}
