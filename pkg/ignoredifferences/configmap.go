package ignoredifferences

import (
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Data is what to set in argocd-cm.
type Data struct {
	// Keys replace any of the same name. Each holds what Argo CD applied under it before, then the compiled lists.
	Keys map[string]string
	// Diagnostics are warnings and notes.
	Diagnostics rules.Diagnostics
}

// lists is the value of a key.
type lists struct {
	Pointers []string `json:"jsonPointers,omitempty"`
	JQ       []string `json:"jqPathExpressions,omitempty"`
	Managers []string `json:"managedFieldsManagers,omitempty"`
}

// ForConfigMap compiles a file's defaults for an argocd-cm whose data, without what an earlier compile added,
// is existing. If a check refuses, the error is a [rules.Diagnostics] that holds all that was found.
func ForConfigMap(file *rules.File, existing map[string]string) (*Data, error) {
	compiled, err := normalizers.CompileDefaults(file.Defaults, normalizers.Options{Respect: file.OnSync == rules.Keep})
	if err != nil {
		return nil, err
	}
	data := &Data{Keys: map[string]string{}, Diagnostics: compiled.Diagnostics}
	if len(compiled.Entries) == 0 {
		return data, nil
	}
	overrides, err := stored.ReadOverrides(existing)
	if err != nil {
		return nil, err
	}
	others := newExisting(overrides.Entries())
	for _, entry := range compiled.Entries {
		others.missing(entry)
		for name, added := range byOverride(Entry(entry)) {
			// A split key replaces the legacy entry for its kind, which must therefore come along.
			old := overrides[name].IgnoreDifferences
			value, err := yamlfile.MarshalTagged(lists{old.JSONPointers, old.JQPathExpressions, old.ManagedFieldsManagers}.with(added))
			if err != nil {
				return nil, err
			}
			data.Keys[stored.KeyPrefix+stored.OverrideName(name).Suffix()] = string(value)
		}
	}
	data.Diagnostics = append(data.Diagnostics, check.Distinct(others.diagnostics)...)
	if file.OnSync == "" {
		data.Diagnostics = append(data.Diagnostics, syncOverwrites(file.Set))
	}
	if err := data.Diagnostics.Err(); err != nil {
		return nil, err
	}
	return data, nil
}

// byOverride names an entry as Argo CD's overrides do. It finds a core kind's managers only under "/Kind",
// while its settings commands find pointers only under "Kind".
func byOverride(entry v1alpha1.ResourceIgnoreDifferences) map[string]lists {
	all := lists{entry.JSONPointers, entry.JQPathExpressions, entry.ManagedFieldsManagers}
	if entry.Group != "" {
		return map[string]lists{entry.Group + "/" + entry.Kind: all}
	}
	split := map[string]lists{}
	if len(all.Pointers)+len(all.JQ) > 0 {
		split[entry.Kind] = lists{Pointers: all.Pointers, JQ: all.JQ}
	}
	if len(all.Managers) > 0 {
		split["/"+entry.Kind] = lists{Managers: all.Managers}
	}
	return split
}

func (l lists) with(more lists) lists {
	join := func(first, second []string) []string {
		return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(text string) bool { return slices.Contains(first, text) }))
	}
	return lists{join(l.Pointers, more.Pointers), join(l.JQ, more.JQ), join(l.Managers, more.Managers)}
}

// Overrides reads back what argocd-cm's data makes Argo CD ignore, in both key styles, as entries in a stable order.
func Overrides(data map[string]string) ([]v1alpha1.ResourceIgnoreDifferences, error) {
	overrides, err := stored.ReadOverrides(data)
	return overrides.Entries(), err
}
