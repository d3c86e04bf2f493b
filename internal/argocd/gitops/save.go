package gitops

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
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

// A Change is a file's bytes as they were read, and as they are to be.
type Change struct {
	Path     string
	Old, New []byte
}

// Save writes all of the changes or none. Each file is replaced atomically and keeps its mode; a link stays a link.
func Save(changes []Change) error {
	var targets, drafts []string
	defer func() {
		for _, draft := range drafts {
			os.Remove(draft)
		}
	}()
	for _, change := range changes {
		target, err := RealPath(change.Path)
		if err != nil {
			return err
		}
		draft, err := change.draft(target)
		if draft != "" {
			targets, drafts = append(targets, target), append(drafts, draft)
		}
		if err != nil {
			return fmt.Errorf("%s cannot be written, so no file was changed: %w", change.Path, err)
		}
	}
	for i, draft := range drafts {
		if err := atomic.ReplaceFile(draft, targets[i]); err != nil {
			for j := range i {
				err = errors.Join(err, atomic.WriteFile(targets[j], bytes.NewReader(changes[j].Old)))
			}
			return err
		}
	}
	drafts = nil
	return nil
}

// draft writes the new bytes to a file beside the target, and returns its name as soon as it has one.
func (c Change) draft(target string) (string, error) {
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	if now, err := os.ReadFile(target); err != nil {
		return "", err
	} else if !bytes.Equal(now, c.Old) {
		return "", errors.New("it has changed since it was read")
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".driftrules-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(c.New)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close())
}
