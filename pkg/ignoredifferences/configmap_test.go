package ignoredifferences_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

func TestArgoCDLoadsTheKeys(t *testing.T) {
	existing := map[string]string{
		"resource.customizations": `
apps/Deployment:
  health.lua: return {}
  ignoreDifferences: |
    jsonPointers: [/spec/paused]
`,
		"resource.customizations.ignoreDifferences.all": "managedFieldsManagers: [hand-written]",
	}
	data, err := ignoredifferences.ForConfigMap(parse(t, `
defaults:
  - {target: {kind: Service}, paths: [/metadata/annotations/string1/string2], managers: [dns]}
  - {target: {kind: Deployment}, paths: [spec.replicas, spec.paused]}
  - {target: {group: example.com, kind: My_Kind}, paths: [spec.a]}
  - {managers: [compiled]}
`), existing)
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(existing, data.Keys)
	loaded := testutil.Overrides(t, existing)
	for name, want := range map[string]v1alpha1.OverrideIgnoreDiff{
		"Service":         {JSONPointers: []string{"/metadata/annotations/string1~1string2"}},
		"/Service":        {ManagedFieldsManagers: []string{"dns"}},
		"apps/Deployment": {JSONPointers: []string{"/spec/paused", "/spec/replicas"}},
		"*/*": {
			ManagedFieldsManagers: []string{"hand-written", "compiled"},
			JQPathExpressions: []string{
				`select((.apiVersion | tostring | split("/")[-2] // "") == "example.com" and .kind == "My_Kind") | (.spec.a)?`,
			},
		},
	} {
		if diff := cmp.Diff(want, loaded[name].IgnoreDifferences); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if loaded["apps/Deployment"].HealthLua == "" {
		t.Error("the legacy health check is lost")
	}
}

func TestOverridesAgreeWithArgoCD(t *testing.T) {
	data := map[string]string{
		"resource.compareoptions": "ignoreResourceStatusField: 'off'",
		"resource.customizations": "Service: {ignoreDifferences: 'jsonPointers: [/replaced]'}\n" +
			"'*.io/*': {ignoreDifferences: 'jsonPointers: [/a]'}",

		"resource.customizations.ignoreDifferences.Service":  "jsonPointers: [/b]",
		"resource.customizations.ignoreDifferences._Service": "jsonPointers: [/c]",
		"resource.customizations.ignoreDifferences.apps_Job": "jsonPointers: [/d]",
	}
	entries, err := ignoredifferences.Overrides(data)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, entry := range entries {
		got = append(got, entry.JSONPointers...)
	}
	for _, override := range testutil.Overrides(t, data) {
		want = append(want, override.IgnoreDifferences.JSONPointers...)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) || len(got) != 4 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChecksOnDefaults(t *testing.T) {
	for text, want := range map[string]string{
		`defaults: [{target: {kind: Widget}, paths: ["spec.a[*].b"]}]`:                        "warning frozen-list",
		"onSync: keep\n" + `defaults: [{target: {kind: Widget}, paths: ["spec.a[*].b"]}]`:     "error frozen-list",
		`defaults: [{target: {kind: Pod}, paths: ["spec.containers[*].image"]}]`:              "",
		"onSync: keep\n" + `defaults: [{target: {kind: Pod}, paths: [/spec/containers/0/a]}]`: "warning removed-item",
		`defaults: [{target: {kind: Pod}, paths: [/spec/containers/0]}]`:                      "error no-sound-form",
		`defaults: [{target: {kind: ConfigMap}, paths: [/data/0]}]`:                           "",
		`defaults: [{target: {kind: Widget}, managers: [a]}]`:                                 "error no-sound-form",
		`defaults: [{target: {kind: Pod, name: a}, managers: [a]}]`:                           "error no-sound-form",
		`defaults: [{target: {labelSelector: a}, paths: [spec.a]}]`:                           "warning one-sided-condition",
	} {
		data, err := ignoredifferences.ForConfigMap(parse(t, text), nil)
		if err != nil {
			data = &ignoredifferences.Data{}
		}
		if got := findings(t, data.Diagnostics, err); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
