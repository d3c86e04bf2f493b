package yamlfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// Decode calls each for every document in YAML or JSON, as Argo CD and kubectl split and decode it. The error is
// an *Error that never quotes the input. An error from each is given the document's position.
//
// It makes the calls of Kubernetes' YAMLOrJSONDecoder one by one, because that tells no positions and has no limits.
func Decode(name string, data []byte, limits settings.Limits, each func(content any) error) error {
	text, err := checkedText(name, data, limits)
	if err != nil {
		return err
	}
	d := decoder{budget: newBudget(name, limits), each: each, line: 1}
	if kubeyaml.IsJSONBuffer(text) {
		if text, err = d.readJSON(text); err != nil {
			return err
		}
	}
	return d.readYAML(text)
}

type decoder struct {
	*budget
	each func(content any) error
	line int // on which the text that is left starts
}

// readJSON reads the objects that tools such as jq print one after another. As in Argo CD 3, text that stops being JSON
// in or after the first object is YAML, and is returned.
func (d *decoder) readJSON(text []byte) (rest []byte, err error) {
	stream := json.NewDecoder(bytes.NewReader(text))
	for count := 0; ; count++ {
		rest = bytes.TrimLeft(text[stream.InputOffset():], " \t\r\n")
		d.line += lineBreaks(text[stream.InputOffset() : len(text)-len(rest)])
		var document json.RawMessage
		switch err := stream.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err == nil:
		case count == 0 && !errors.Is(err, io.ErrUnexpectedEOF), count == 1 && !kubeyaml.IsJSONBuffer(rest):
			return rest, nil
		default:
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(any))); ok {
				d.line += lineBreaks(bytes.TrimSpace(rest[:syntax.Offset]))
			}
			return nil, d.fault(errors.New("invalid YAML: the JSON is malformed or cut short"))
		}
		if err := d.emit(document, d.line); err != nil {
			return nil, err
		}
		d.line += lineBreaks(document)
	}
}

var (
	// badSeparator finds the line that Kubernetes' reader refuses.
	badSeparator = regexp.MustCompile(`(?m)^---[^\S\n]*[^\s#]`)
	// hiddenDocument finds a document that the reader does not split off, and that the decoder then drops without a word.
	hiddenDocument = regexp.MustCompile(`(?:\n\.\.\.|\r---)\s(?:\s|#[^\r\n]*[\r\n])*[^\s#]`)

	errSeparator = errors.New("invalid YAML: text follows --- on its line, which Argo CD refuses; move that text to the next line")
	errHidden    = errors.New("Argo CD would not read the next document; " + //nolint:staticcheck // a name
		"put a --- line before it, and save the file with LF or CRLF line ends")
)

func (d *decoder) readYAML(text []byte) error {
	reader, firstLine := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))), d.line
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			if at := badSeparator.FindIndex(text); at != nil {
				d.line = firstLine + lineBreaks(text[:at[0]])
			}
			return d.fault(errSeparator)
		}
		if err := d.spendText(document, d.line); err != nil {
			return err
		}
		converted, err := yaml.YAMLToJSON(document)
		if err != nil {
			return SyntaxError(d.name, d.line, err).In(document)
		}
		if err := d.emit(converted, max(firstLine, d.line-1)); err != nil {
			return err
		}
		if bytes.Contains(document, []byte("\n...")) || bytes.Contains(document, []byte("\r---")) {
			if at := hiddenDocument.FindIndex(document); at != nil {
				d.line += lineBreaks(document[:at[0]+1])
				return d.fault(errHidden)
			}
		}
		d.line += lineBreaks(document) + 1 // the reader drops the separator that ends a document
	}
}

// emit hands on a document. Its line is that of its separator, if it has one.
func (d *decoder) emit(document []byte, line int) (err error) {
	var content any
	switch {
	case utiljson.Unmarshal(document, &content) != nil:
		err = errors.New("invalid YAML: a number is too large; quote it")
	case deeperThan(content, d.limits.Nesting.Max):
		err = d.limits.Nesting.Exceeded()
	default:
		err = d.each(content)
	}
	if err != nil {
		return &Error{File: d.name, Line: line, Err: err}
	}
	return nil
}

func (d *decoder) fault(err error) error { return &Error{File: d.name, Line: d.line, Err: err} }

func lineBreaks(text []byte) int { return bytes.Count(text, []byte("\n")) }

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
