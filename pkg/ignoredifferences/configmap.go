package ignoredifferences

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocm"
	"github.com/driftrules/driftrules/internal/yamlfile"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Data is what to set in argocd-cm.
type Data struct {
	// Keys replace any of the same name. Each holds what Argo CD applied under it before, then ours.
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
	theirs, err := readOverrides(existing)
	if err != nil {
		return nil, err
	}
	others := newNeighbours(file.Set, Application{Entries: asEntries(theirs)})
	for _, entry := range compiled.Entries {
		others.complete(entry)
		for name, ours := range byOverride(Entry(entry)) {
			// A split key replaces the legacy entry for its kind, which must therefore come along.
			value, err := yamlfile.MarshalTagged(theirs[name].with(ours))
			if err != nil {
				return nil, err
			}
			data.Keys[keyOf(name)] = string(value)
		}
	}
	data.Diagnostics = append(data.Diagnostics, others.diagnostics...)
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

func keyOf(override string) string {
	if override == "*/*" {
		return argocm.KeyPrefix + "all"
	}
	return argocm.KeyPrefix + strings.Replace(override, "/", "_", 1)
}

func (l lists) with(more lists) lists {
	join := func(first, second []string) []string {
		return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(text string) bool { return slices.Contains(first, text) }))
	}
	return lists{join(l.Pointers, more.Pointers), join(l.JQ, more.JQ), join(l.Managers, more.Managers)}
}

// Overrides reads back what argocd-cm's data makes Argo CD ignore, in both key styles, as entries in a stable order.
func Overrides(data map[string]string) ([]v1alpha1.ResourceIgnoreDifferences, error) {
	overrides, err := readOverrides(data)
	return asEntries(overrides), err
}

func readOverrides(data map[string]string) (map[string]lists, error) {
	var legacy map[string]v1alpha1.ResourceOverride
	if err := yaml.Unmarshal([]byte(data[argocm.LegacyKey]), &legacy); err != nil {
		return nil, fmt.Errorf("argocd-cm: Argo CD cannot load the key %s: %w", argocm.LegacyKey, err)
	}
	overrides := map[string]lists{}
	for name, override := range legacy {
		ignored := override.IgnoreDifferences
		overrides[name] = lists{ignored.JSONPointers, ignored.JQPathExpressions, ignored.ManagedFieldsManagers}
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		suffix, ok := strings.CutPrefix(key, argocm.KeyPrefix)
		if !ok {
			continue
		}
		var value lists
		if err := yaml.Unmarshal([]byte(data[key]), &value); err != nil {
			return nil, fmt.Errorf("argocd-cm: Argo CD cannot load the key %s: %w", key, err)
		}
		if suffix == "all" {
			suffix = "*_*"
		}
		overrides[strings.Replace(suffix, "_", "/", 1)] = value
	}
	return overrides, nil
}

func asEntries(overrides map[string]lists) []v1alpha1.ResourceIgnoreDifferences {
	var entries []v1alpha1.ResourceIgnoreDifferences
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		value := overrides[name]
		group, kind, hasGroup := strings.Cut(name, "/")
		if !hasGroup {
			group = ""
		}
		if len(value.Pointers)+len(value.JQ)+len(value.Managers) > 0 {
			entries = append(entries, v1alpha1.ResourceIgnoreDifferences{
				Group: group, Kind: cmp.Or(kind, name), JSONPointers: value.Pointers, JQPathExpressions: value.JQ, ManagedFieldsManagers: value.Managers,
			})
		}
	}
	return entries
}
