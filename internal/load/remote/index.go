package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// A release is one version of a chart in a repository's index.
type release struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest" yaml:"digest"`
	URLs    []string `json:"urls" yaml:"urls"`
}

// An index is a Helm repository's index.yaml. It can hold tens of megabytes, of which a run needs a few charts.
// So where it has the layout that Helm writes, only the lines of those charts are parsed.
type index struct {
	limits   settings.Limits
	sections func() map[string][]byte
	whole    func() (map[string][]release, error)
}

const indexName = "index.yaml"

func newIndex(data []byte, limits settings.Limits) *index {
	return &index{
		limits:   limits,
		sections: sync.OnceValue(func() map[string][]byte { return splitIndex(data) }),
		whole:    sync.OnceValues(func() (map[string][]release, error) { return parseIndex(data, limits) }),
	}
}

func (x *index) releases(name string) ([]release, error) {
	if section := x.sections()[name]; section != nil && x.limits.FileSize.Check(int64(len(section))) == nil {
		var entries map[string][]release
		if decodeYAML(indexName, section, x.limits, &entries) == nil { // an alias may need the rest
			return entries[name], nil
		}
	}
	entries, err := x.whole()
	return entries[name], err
}

func parseIndex(data []byte, limits settings.Limits) (map[string][]release, error) {
	var file struct {
		APIVersion string               `json:"apiVersion" yaml:"apiVersion"`
		Entries    map[string][]release `json:"entries" yaml:"entries"`
	}
	if json.Unmarshal(data, &file) != nil {
		if err := limits.FileSize.Check(int64(len(data))); err != nil {
			return nil, fmt.Errorf("%s must be parsed whole to look for this chart, and %w", indexName, err)
		}
		if err := decodeYAML(indexName, data, limits, &file); err != nil {
			return nil, fmt.Errorf("this is no valid Helm repository: %w", err)
		}
	}
	if file.APIVersion == "" {
		return nil, errors.New("this is no valid Helm repository: index.yaml has no apiVersion")
	}
	return file.Entries, nil
}

// splitIndex returns the lines of each chart under "entries:".
func splitIndex(data []byte) map[string][]byte {
	sections := map[string][]byte{}
	var name string
	inEntries, nameIndent, start, end := false, 0, 0, 0
	for line := range bytes.Lines(data) {
		lineStart := end
		end += len(line)
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if inEntries && nameIndent > 0 && indent > nameIndent {
			continue
		}
		text = bytes.TrimSpace(text)
		switch {
		case len(text) == 0 || text[0] == '#':
		case !inEntries:
			inEntries = indent == 0 && string(text) == "entries:"
		case indent == 0:
			sections[name] = data[start:lineStart]
			return sections
		case text[0] != '-':
			sections[name] = data[start:lineStart]
			key, _, _ := bytes.Cut(text, []byte(":"))
			name, nameIndent, start = string(bytes.Trim(key, `"'`)), indent, lineStart
		}
	}
	sections[name] = data[start:]
	return sections
}
