// Package yamlfile reads YAML as people save it, keeping positions, within limits of size and nesting.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// ReadFile reads a file that may be no larger than the limit.
func ReadFile(path string, size settings.Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, size)
}

// Read reads a stream, and gives up as soon as it is larger than the limit.
func Read(name string, r io.Reader, size settings.Limit) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, size.Max+1))
	if err != nil {
		return nil, err
	}
	if err := size.Check(int64(len(data))); err != nil {
		return data, &Error{File: name, Err: err}
	}
	return data, nil
}

// Text returns a file's content as UTF-8, following its byte-order mark if it has one.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func checkedText(name string, data []byte, limits settings.Limits) ([]byte, error) {
	text, err := Text(data)
	if err = cmp.Or(limits.FileSize.Check(int64(len(data))), err); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	return text, nil
}

// Documents returns the root node of each document that is not empty. Their aliases are safe to follow.
// The error is an *Error.
func Documents(name string, data []byte, limits settings.Limits) ([]*yaml.Node, error) {
	text, err := checkedText(name, data, limits)
	if err != nil {
		return nil, err
	}
	if text, err = respelt(name, text); err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	budget := newBudget(name, limits)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, SyntaxError(name, 1, err).In(text)
		}
		root := document.Content[0]
		if err := budget.spend(root); err != nil {
			return nil, err
		}
		if !IsNull(root) {
			roots = append(roots, root)
		}
	}
}

// CheckAliases measures aliases before Kubernetes' decoder expands them. That takes a second parse,
// which text without an anchor is spared.
func CheckAliases(name string, text []byte, limits settings.Limits) error {
	if !mayHoldAlias(text) {
		return nil
	}
	_, err := Documents(name, text, limits)
	return err
}

func mayHoldAlias(text []byte) bool { return follows(text, '&') && follows(text, '*') }

// follows reports whether sigil may start an anchor or an alias: before a name, and not inside a word or a URL.
func follows(text []byte, sigil byte) bool {
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], sigil)
		if at += i; i < 0 || at == len(text)-1 {
			return false
		}
		inWord := at > 0 && (isAlphanumeric(text[at-1]) || text[at-1] == '/' || text[at-1] == '.')
		if next := text[at+1]; !inWord && (isAlphanumeric(next) || next == '_' || next == '-') {
			return true
		}
	}
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
