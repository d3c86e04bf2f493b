package render

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/rewrite"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A RulesFile is a rules file that has not been parsed yet.
type RulesFile struct {
	Name string
	Data []byte
}

// RulesFiles say which rules apply to an app.
type RulesFiles struct {
	// Own asks for the app's own file, if it has one.
	Own bool
	// Fallback stands in for it if it has none.
	Fallback []RulesFile
	// Others apply in any case.
	Others []RulesFile
}

// ReadRules reads files on this machine, passing over empty paths.
func ReadRules(limits settings.Limits, paths ...string) ([]RulesFile, error) {
	var files []RulesFile
	for _, path := range paths {
		if path == "" {
			continue
		}
		data, err := yamlfile.ReadFile(path, limits.RulesSize)
		if err != nil {
			return nil, err
		}
		files = append(files, RulesFile{path, data})
	}
	return files, nil
}

// CheckRulesName refuses a directory whose rules file is slightly misnamed, since its rules would be silently lost.
// A file that is read under that name anyway does not count.
func CheckRulesName(dir string, read ...RulesFile) error {
	entries, _ := os.ReadDir(dir) // what cannot be listed holds no rules
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return checkRulesName(filepath.ToSlash(dir), names, read)
}

var nearlyRulesName = regexp.MustCompile(`^(?i)\.?driftrules\.(ya?ml|json)(\.txt)?$`)

func checkRulesName(dir string, names []string, read []RulesFile) error {
	if slices.Contains(names, rulesfile.Name) {
		return nil
	}
	for _, name := range names {
		if nearlyRulesName.MatchString(name) && !slices.ContainsFunc(read, func(f RulesFile) bool { return filepath.Base(f.Name) == name }) {
			return fmt.Errorf("%s is not read as a rules file: rename it to %s", path.Join(dir, name), rulesfile.Name)
		}
	}
	return nil
}

// choose returns the files that apply to an app, given its parameter rulesFile.
func (r RulesFiles) choose(in source.Input, parameter string) ([]RulesFile, error) {
	name := source.Join(in.Dir, cmp.Or(parameter, rulesfile.Name))
	if !r.Own {
		return r.Others, nil
	}
	if parameter == "" && !in.Repo.Exists(name) {
		names, err := in.Repo.List(in.Dir)
		if err != nil {
			return nil, err
		}
		return slices.Concat(r.Fallback, r.Others), checkRulesName(in.Dir, names, r.Others)
	}
	data, err := in.Repo.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("the rules file %w", err)
	}
	return append([]RulesFile{{name, data}}, r.Others...), nil
}

// Apply joins rules files and applies them to an app's objects, in place, as the sidecar does. It returns warnings and notes.
func Apply(files []RulesFile, objects []*unstructured.Unstructured, namespace string, limits settings.Limits) (rules.Diagnostics, error) {
	if len(files) == 0 {
		return nil, nil
	}
	parsed := make([]*rules.File, len(files))
	var faults rules.Diagnostics
	for i, file := range files {
		var err error
		parsed[i], err = rulesfile.Parse(limits, file.Name, file.Data)
		found, _ := errors.AsType[rules.Diagnostics](err) // Parse has no other error
		faults = append(faults, found...)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	joined, err := rules.Join(parsed...)
	if err != nil {
		return nil, err
	}
	diagnostics, err := rewrite.Apply(objects, joined, namespace)
	return slices.Concat(joined.Notes, diagnostics), err
}
