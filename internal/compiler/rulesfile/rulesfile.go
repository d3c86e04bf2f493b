// Package rulesfile finds and reads rules files within the operator's limits, and writes new ones as people would.
package rulesfile

import (
	"errors"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Name is what an app calls its rules file.
const Name = "driftrules.yaml"

// Load reads files and joins them. If any is malformed, the error is a rules.Diagnostics with the faults of all.
func Load(limits settings.Limits, paths ...string) (*rules.File, error) {
	var files []*rules.File
	var faults rules.Diagnostics
	for _, path := range paths {
		data, err := yamlfile.ReadFile(path, limits.RulesSize)
		if err != nil {
			return nil, err
		}
		file, err := Parse(limits, path, data)
		if found, ok := errors.AsType[rules.Diagnostics](err); ok {
			faults = append(faults, found...)
		}
		files = append(files, file)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return rules.Join(files...)
}

// Parse is rules.Parse under the limits.
func Parse(limits settings.Limits, name string, data []byte) (*rules.File, error) {
	return rules.Parse(name, data, rules.WithLimits(int(limits.Rules.Max), int(limits.RulesSize.Max)))
}
