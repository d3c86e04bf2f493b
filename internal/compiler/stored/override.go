package stored

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// The keys of argocd-cm that hold entries.
const (
	// LegacyKey holds a map of all customizations, by OverrideName.
	LegacyKey = "resource.customizations"
	// KeyPrefix starts the key for one kind, which ends in group_Kind, Kind, _Kind or all.
	KeyPrefix = LegacyKey + ".ignoreDifferences."
)

// An OverrideName is the name under which Argo CD files an entry of argocd-cm: GROUP/KIND, or KIND for the core group.
type OverrideName string

// AllKinds is the name of the entry for every object.
const AllKinds OverrideName = "*/*"

// NameOfSuffix reads what follows KeyPrefix in a key.
func NameOfSuffix(suffix string) OverrideName {
	if suffix == "all" {
		return AllKinds
	}
	return OverrideName(strings.Replace(suffix, "_", "/", 1))
}

// Suffix is the reverse of NameOfSuffix.
func (n OverrideName) Suffix() string {
	if n == AllKinds {
		return "all"
	}
	return strings.Replace(string(n), "/", "_", 1)
}

// Scope returns what the entry selects.
func (n OverrideName) Scope() match.Scope {
	slash := strings.LastIndex(string(n), "/")
	return match.Scope{Group: string(n[:max(slash, 0)]), Kind: string(n[slash+1:])}
}

// TakesManagers reports whether Argo CD finds managers under the name. It looks under the exact GROUP/KIND and AllKinds.
func (n OverrideName) TakesManagers() bool {
	return n == AllKinds || strings.Contains(string(n), "/") && !pattern.IsArgoGlob(string(n))
}

// Overrides are argocd-cm's entries, in the form in which Argo CD loads them and its API gives them.
type Overrides map[string]v1alpha1.ResourceOverride

// ReadOverrides reads argocd-cm's data. As in Argo CD, the key for one kind replaces that kind's lists under LegacyKey.
func ReadOverrides(data map[string]string) (Overrides, error) {
	const cannotLoad = "argocd-cm: Argo CD cannot load the key %s: %w"
	var legacy Overrides
	if err := yaml.Unmarshal([]byte(data[LegacyKey]), &legacy); err != nil {
		return nil, fmt.Errorf(cannotLoad, LegacyKey, err)
	}
	overrides := Overrides{}
	maps.Copy(overrides, legacy)
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if suffix, ok := strings.CutPrefix(key, KeyPrefix); ok {
			name := string(NameOfSuffix(suffix))
			override := overrides[name]
			override.IgnoreDifferences = v1alpha1.OverrideIgnoreDiff{}
			if err := yaml.Unmarshal([]byte(data[key]), &override.IgnoreDifferences); err != nil {
				return nil, fmt.Errorf(cannotLoad, key, err)
			}
			overrides[name] = override
		}
	}
	return overrides, nil
}

// Entries returns what the overrides make Argo CD ignore, in order of name.
func (o Overrides) Entries() []Entry {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(o)) {
		scope, lists := OverrideName(name).Scope(), o[name].IgnoreDifferences
		entry := Entry{Group: scope.Group, Kind: scope.Kind, JSONPointers: lists.JSONPointers, JQPathExpressions: lists.JQPathExpressions}
		if OverrideName(name).TakesManagers() {
			entry.ManagedFieldsManagers = lists.ManagedFieldsManagers
		}
		if len(Split(entry)) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}
