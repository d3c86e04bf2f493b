package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/render/repofs"
	"github.com/driftrules/driftrules/internal/render/source"
	"github.com/driftrules/driftrules/internal/rewrite"
	"github.com/driftrules/driftrules/internal/rulesfile"
	"github.com/driftrules/driftrules/internal/settings"
	"github.com/driftrules/driftrules/internal/yamlfile"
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
		data, err := yamlfile.ReadFile(path, limits.RulesSize.YAML())
		if err != nil {
			return nil, err
		}
		files = append(files, RulesFile{path, data})
	}
	return files, nil
}

// choose returns the files that apply to an app, given its parameter rulesFile.
func (r RulesFiles) choose(app source.App, parameter string) ([]RulesFile, error) {
	name := repofs.Join(app.Dir, cmp.Or(parameter, rulesfile.Name))
	if !r.Own || parameter == "" && !app.Repo.Exists(name) {
		return slices.Concat(r.Fallback, r.Others), nil
	}
	data, err := app.Repo.ReadFile(name)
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
