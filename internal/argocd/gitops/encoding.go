package gitops

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// encodings are those that a byte-order mark announces.
var encodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

var errBadEncoding = errors.New("some bytes are not valid in the file's encoding, and would be lost; save the file as UTF-8")

func (f *File) encode(text string) ([]byte, error) {
	for mark, encoding := range encodings {
		if bytes.HasPrefix(f.Data, []byte(mark)) {
			return encoding.NewEncoder().Bytes([]byte(text))
		}
	}
	return []byte(text), nil
}

// With returns the file with another text, in the same encoding and parsed anew. Nothing is written.
func (f *File) With(text string) (*File, error) {
	if text == f.Text {
		return f, nil
	}
	if same, err := f.encode(f.Text); err != nil || !bytes.Equal(same, f.Data) {
		return nil, &yamlfile.Error{File: f.Path, Err: errBadEncoding}
	}
	data, err := f.encode(text)
	if err != nil {
		return nil, &yamlfile.Error{File: f.Path, Err: err}
	}
	return Parse(f.Path, data, f.limits)
}
