package yamlfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// Decode calls each for every document in YAML or JSON, with its content typed as Kubernetes types it. The error is
// an *Error that never quotes the input. An error from each is given the document's position.
func Decode(name string, data []byte, limits settings.Limits, each func(content any) error) error {
	text, err := checkedText(name, data, limits)
	if err == nil {
		err = CheckAliases(name, text, limits)
	}
	if err != nil {
		return err
	}
	for line, document := range split(text) {
		values, err := decode(document)
		if err != nil {
			return SyntaxError(name, line, err).In(document)
		}
		for _, value := range values {
			if deeperThan(value, limits.Nesting.Max) {
				return &Error{File: name, Line: line, Err: limits.Nesting.Exceeded()}
			}
			if err := each(value); err != nil {
				return &Error{File: name, Line: line, Err: err}
			}
		}
	}
	return nil
}

// Unmarshal reads the first document into a value with JSON tags, as Helm and Argo CD read their own files.
// The error is an *Error that never quotes the input.
func Unmarshal(name string, data []byte, limits settings.Limits, into any) error {
	if err := CheckAliases(name, data, limits); err != nil {
		return err
	}
	err := yaml.Unmarshal(data, into)
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &Error{File: name, Err: fmt.Errorf("%s %w", cmp.Or(misfit.Field, "the document"), ErrWrongType)}
	} else if err != nil {
		return SyntaxError(name, 1, err).In(data)
	}
	return nil
}

// ErrWrongType is wrapped by Unmarshal's error for YAML that is well formed, but does not fit the value.
var ErrWrongType = errors.New("has the wrong type")

// split yields each YAML document with the line on which it starts.
func split(text []byte) iter.Seq2[int, []byte] {
	// YAML takes a lone carriage return for a line break too, and the decoder would drop what follows a missed separator.
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return func(yield func(int, []byte) bool) {
		start, startLine, end, line := 0, 1, 0, 1
		for content := range bytes.Lines(text) {
			if isMarker(content, "---") || isMarker(content, "...") {
				if !yield(startLine, text[start:end]) {
					return
				}
				start, startLine = end, line
			}
			end += len(content)
			line++
			if isMarker(content, "%YAML") || isMarker(content, "...") {
				start, startLine = end, line // neither belongs to a document
			}
		}
		yield(startLine, text[start:])
	}
}

func isMarker(line []byte, marker string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(marker))
	return ok && (len(rest) == 0 || rest[0] <= ' ')
}

// decode reads one YAML document, or the JSON objects that tools such as jq print one after another.
func decode(document []byte) ([]any, error) {
	if !startsWithJSONKey.Match(document) {
		converted, err := yaml.YAMLToJSON(document)
		if err != nil {
			return nil, err
		}
		document = converted
	}
	var values []any
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, jsonError(document, err)
		}
		if err := utiljson.ConvertInterfaceNumbers(&value, 0); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

var startsWithJSONKey = regexp.MustCompile(`^\s*\{\s*"`)

// jsonError words a JSON error as the YAML parser would, with its line and without the input.
func jsonError(document []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		document = document[:min(int(syntax.Offset), len(document))]
	}
	return fmt.Errorf("yaml: line %d: the JSON is malformed or cut short", 1+bytes.Count(bytes.TrimSpace(document), []byte("\n")))
}

func deeperThan(value any, levels int64) bool {
	if levels < 0 {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	case []any:
		for _, child := range value {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	}
	return false
}
