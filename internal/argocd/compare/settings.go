package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/settings"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A configuration is what argocd-cm and Argo CD's release add to a comparison, other than the entries that people wrote.
type configuration struct {
	filter                settings.ResourcesFilter
	ignoreAggregatedRoles bool
	knownTypes            stored.Overrides
	// builtin are the entries that Argo CD makes up itself.
	builtin []stored.Entry
}

// shippedExclusions is resource.exclusions in the argocd-cm that Argo CD 3 is installed with.
var shippedExclusions = []settings.FilteredResource{
	{APIGroups: []string{"", "discovery.k8s.io"}, Kinds: []string{"Endpoints", "EndpointSlice"}},
	{APIGroups: []string{"authentication.k8s.io", "authorization.k8s.io"}, Kinds: []string{"*Review"}},
	{APIGroups: []string{"certificates.k8s.io"}, Kinds: []string{"CertificateSigningRequest"}},
	{APIGroups: []string{"cert-manager.io"}, Kinds: []string{"CertificateRequest"}},
	{APIGroups: []string{"cilium.io"}, Kinds: []string{"CiliumIdentity", "CiliumEndpoint", "CiliumEndpointSlice"}},
	{APIGroups: []string{"kyverno.io", "reports.kyverno.io", "wgpolicyk8s.io"}, Kinds: []string{
		"PolicyReport", "ClusterPolicyReport", "EphemeralReport", "ClusterEphemeralReport", "AdmissionReport",
		"ClusterAdmissionReport", "BackgroundScanReport", "ClusterBackgroundScanReport", "UpdateRequest",
	}},
}

// readConfiguration reads argocd-cm's data. If that is nil, it is the one that the release is installed with.
func readConfiguration(data map[string]string, version argoversion.Version) (configuration, error) {
	var c configuration
	if data == nil && version.Has(argoversion.ShipsExclusions) {
		c.filter.ResourceExclusions = shippedExclusions
	}
	overrides, err := stored.ReadOverrides(data)
	if err != nil {
		return c, err
	}
	c.knownTypes = knownTypesIn(overrides)
	var options settings.ArgoCDDiffOptions
	for _, key := range slices.Sorted(maps.Keys(data)) {
		text := []byte(data[key])
		switch suffix, isKnownType := strings.CutPrefix(key, stored.LegacyKey+".knownTypeFields."); {
		case key == "resource.exclusions":
			err = yaml.Unmarshal(text, &c.filter.ResourceExclusions)
		case key == "resource.inclusions":
			err = yaml.Unmarshal(text, &c.filter.ResourceInclusions)
		case key == "resource.compareoptions":
			err = yaml.Unmarshal(text, &options)
		case isKnownType:
			var override v1alpha1.ResourceOverride
			err = yaml.Unmarshal(text, &override.KnownTypeFields)
			c.knownTypes[string(stored.NameOfSuffix(suffix))] = override
		}
		if err != nil {
			return c, fmt.Errorf("argocd-cm: Argo CD cannot load the key %s: %w", key, err)
		}
	}
	c.ignoreAggregatedRoles, c.builtin = options.IgnoreAggregatedRoles, builtinEntries(string(options.IgnoreResourceStatusField), version)
	return c, nil
}

func knownTypesIn(overrides stored.Overrides) stored.Overrides {
	known := stored.Overrides{}
	for name, override := range overrides {
		if len(override.KnownTypeFields) > 0 {
			known[name] = v1alpha1.ResourceOverride{KnownTypeFields: override.KnownTypeFields}
		}
	}
	return known
}

// builtinEntries returns what Argo CD ignores under a value of the compare option ignoreResourceStatusField.
func builtinEntries(ignoreStatus string, version argoversion.Version) []stored.Entry {
	entry := stored.Entry{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", JSONPointers: []string{"/status"}}
	switch isNew := version.Has(argoversion.IgnoresEveryStatus); {
	case ignoreStatus == "off", ignoreStatus == "false", ignoreStatus == "none" && isNew:
		return nil
	case ignoreStatus == "all", ignoreStatus != "crd" && isNew:
		entry.Group, entry.Kind = "*", "*"
	case !version.Has(argoversion.ComparesPreserveUnknownFields) && (ignoreStatus == "" || ignoreStatus == "crd"):
		entry.JSONPointers = append(entry.JSONPointers, "/spec/preserveUnknownFields")
	}
	return []stored.Entry{entry}
}
