package kube

import (
	"cmp"
	"slices"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

// A choice is fields of one object that exclude each other, such as the sources of a volume. The API types do not
// declare this; only the API server's validation knows it.
type choice struct {
	// selector is the sibling field that must hold value, if the choice is made by such a field.
	selector, value string
	// isDefault says that an absent selector stands for value.
	isDefault bool
	// mandatory says that the object is invalid without one of the fields.
	mandatory bool
}

// choices are filed under Type.field, or under Type for all of a type's fields.
var choices = func() map[string]*choice {
	table := map[string]*choice{}
	for _, row := range []struct {
		choice
		fields []string
	}{
		{choice{}, []string{"VolumeSource"}},
		{choice{}, []string{"EnvVar.value", "EnvVar.valueFrom"}},
		{choice{}, []string{"VolumeMount.subPath", "VolumeMount.subPathExpr"}},
		{choice{}, []string{"PodDisruptionBudgetSpec.minAvailable", "PodDisruptionBudgetSpec.maxUnavailable"}},
		{choice{mandatory: true}, []string{"ProbeHandler"}},
		{choice{mandatory: true}, []string{"LifecycleHandler"}},
		{choice{mandatory: true}, []string{"EnvVarSource"}},
		{choice{mandatory: true}, []string{"IngressBackend"}},
		{choice{mandatory: true}, []string{"ServiceBackendPort"}},
		{choice{mandatory: true}, []string{"WebhookClientConfig.url", "WebhookClientConfig.service"}},
		{choice{mandatory: true}, []string{"PodResourceClaim.resourceClaimName", "PodResourceClaim.resourceClaimTemplateName"}},
		{
			choice{selector: "type", value: "RollingUpdate", isDefault: true},
			[]string{"DeploymentStrategy.rollingUpdate", "StatefulSetUpdateStrategy.rollingUpdate"},
		},
		{choice{selector: "type", value: "Localhost"}, []string{"SeccompProfile.localhostProfile", "AppArmorProfile.localhostProfile"}},
		{choice{selector: "strategy", value: "Webhook"}, []string{"CustomResourceConversion.webhook"}},
	} {
		for _, field := range row.fields {
			table[field] = &row.choice
		}
	}
	return table
}()

// IsAlternative reports whether other fields of the same object can rule this one out.
func (s *Schema) IsAlternative() bool { return s != nil && s.choice != nil }

// IsSelector reports whether the named field of an Object says which of its other fields may be set.
func (s *Schema) IsSelector(name string) bool {
	for _, field := range s.expanded().fields {
		if field.IsAlternative() && field.choice.selector == name {
			return name != ""
		}
	}
	return false
}

// RulesOut reports whether the content of an Object has chosen another alternative than the named field.
func (s *Schema) RulesOut(name string, content any) bool {
	field := s.Field(name)
	values, _ := content.(map[string]any)
	if !field.IsAlternative() || values[name] != nil && values[name] != "" {
		return false
	}
	if c := field.choice; c.selector != "" {
		chosen, _ := values[c.selector].(string)
		if c.isDefault {
			chosen = cmp.Or(chosen, c.value)
		}
		return chosen != c.value
	}
	for other, value := range values {
		if sibling := s.Field(other); other != name && value != nil && value != "" && sibling != nil && sibling.choice == field.choice {
			return true
		}
	}
	return false
}

// IsNeeded reports whether the object that holds the field is invalid without it, or without an alternative to it.
func (s *Schema) IsNeeded() bool { return s.isRequired() || s.IsAlternative() && s.choice.mandatory }

// IsInvalidWithOnly reports whether the field is an Object that a manifest may leave out, but that the API server refuses
// if it holds only what the step leads to. A probe that has only a period is one.
func (s *Schema) IsInvalidWithOnly(step fieldpath.Step) bool {
	if s.Shape() != Object || !s.pointer || s.required {
		return false
	}
	// Something other than the server's default was chosen, so the rest of the choice is missing.
	if s.IsAlternative() && !s.choice.isDefault {
		return true
	}
	taken := s.Follow(step)
	for _, field := range s.expanded().fields {
		isChosen := func(other *Schema) bool { return other == field || field.choice != nil && other.choice == field.choice }
		if field.IsNeeded() && !slices.ContainsFunc(taken, isChosen) {
			return true
		}
	}
	return false
}

// RetainsKeys reports whether a strategic patch of the Object deletes the fields that the patch does not list.
func (s *Schema) RetainsKeys() bool { return s.hasStrategy("retainKeys") }
