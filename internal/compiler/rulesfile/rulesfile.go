// Package rulesfile finds and reads rules files within the operator's limits, and writes new ones as people would.
package rulesfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Name is what an app calls its rules file.
const Name = "driftrules.yaml"

// A Text is a rules file that has been read, but not parsed.
type Text struct {
	Name string
	Data []byte
}

// Find returns the rules file of the first directory that has one, or "". See FindAmong.
func Find(dirs []string, others ...Text) (string, error) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // what cannot be listed holds no rules
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		if path, err := FindAmong(dir, names, others...); path != "" || err != nil {
			return path, err
		}
	}
	return "", nil
}

var nearlyName = regexp.MustCompile(`^(?i)\.?driftrules\.(ya?ml|json)(\.txt)?$`)

// FindAmong returns the rules file among the names in a directory, or "". It refuses one that is slightly misnamed,
// since its rules would be silently lost, unless it is among the others, which are read anyway.
func FindAmong(dir string, names []string, others ...Text) (string, error) {
	if slices.Contains(names, Name) {
		return filepath.Join(dir, Name), nil
	}
	for _, name := range names {
		if nearlyName.MatchString(name) && !slices.ContainsFunc(others, func(t Text) bool { return filepath.Base(t.Name) == name }) {
			return "", fmt.Errorf("%s is not read as a rules file: rename it to %s", filepath.Join(dir, name), Name)
		}
	}
	return "", nil
}

// Read reads files on this machine, and skips empty paths.
func Read(limits settings.Limits, paths ...string) ([]Text, error) {
	var texts []Text
	for _, path := range paths {
		if path == "" {
			continue
		}
		data, err := yamlfile.ReadFile(path, limits.RulesSize)
		if err != nil {
			return nil, err
		}
		texts = append(texts, Text{path, data})
	}
	return texts, nil
}

// Join parses files and joins them. If any is malformed, the error is a rules.Diagnostics with the faults of all.
func Join(limits settings.Limits, texts ...Text) (*rules.File, error) {
	var files []*rules.File
	var faults rules.Diagnostics
	for _, text := range texts {
		file, err := Parse(limits, text.Name, text.Data)
		found, _ := errors.AsType[rules.Diagnostics](err) // Parse has no other error
		files, faults = append(files, file), append(faults, found...)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return rules.Join(files...)
}

// Load is Read, then Join.
func Load(limits settings.Limits, paths ...string) (*rules.File, error) {
	texts, err := Read(limits, paths...)
	if err != nil {
		return nil, err
	}
	return Join(limits, texts...)
}

// Parse is rules.Parse under the limits.
func Parse(limits settings.Limits, name string, data []byte) (*rules.File, error) {
	return rules.Parse(name, data, rules.WithLimits(int(limits.Rules.Max), int(limits.RulesSize.Max)))
}
