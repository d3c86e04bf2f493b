package stored_test

import (
	"maps"
	"slices"
	"testing"

	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/testutil"
)

const objects = `
kind: List
items:
- {apiVersion: v1, kind: Service, metadata: {name: a, namespace: demo}, spec: {a: 1, b: 1, c: 1, list: [1, 2, 3]}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: b, namespace: demo}, spec: {a: 1, b: 1, c: 1, list: [1, 2, 3]}}
- {apiVersion: x.io/v1, kind: Service, metadata: {name: a, namespace: other}, spec: {a: 1, b: 1, c: 1, list: {"0": 1, "-1": 2}}}
`

// configMaps are argocd-cm's data in each style that Argo CD reads.
var configMaps = map[string]map[string]string{
	"empty": {},
	"keys for one kind": {
		stored.KeyPrefix + "Service":         "{jsonPointers: [/spec/a], managedFieldsManagers: [lost]}",
		stored.KeyPrefix + "_Service":        "{jsonPointers: [/spec/b], managedFieldsManagers: [core]}",
		stored.KeyPrefix + "apps_Deployment": "{jqPathExpressions: [.spec.a], managedFieldsManagers: [apps]}",
		stored.KeyPrefix + "all":             "{jsonPointers: [/spec/c], managedFieldsManagers: [all]}",
	},
	"the legacy key": {stored.LegacyKey: `
"*.io/*": {ignoreDifferences: "{jsonPointers: [/spec/a], managedFieldsManagers: [lost]}"}
apps/Deployment: {health.lua: "return {}"}
"*/{Service,Deployment}": {ignoreDifferences: "jsonPointers: [/spec/b]"}
`},
	"a key that replaces the legacy one": {
		stored.LegacyKey:                     `apps/Deployment: {ignoreDifferences: "{jsonPointers: [/a], managedFieldsManagers: [b]}"}`,
		stored.KeyPrefix + "apps_Deployment": "jqPathExpressions: [.spec.b]",
	},
}

// without returns an object less the fields that the model says the entries cover.
func without(object *unstructured.Unstructured, entries ...stored.Entry) *unstructured.Unstructured {
	object = object.DeepCopy()
	for _, ignore := range stored.Split(entries...) {
		for _, path := range ignore.Reach().Paths {
			for field := range path.Find(object.DeepCopy().Object) {
				if ignore.Scope.Has(kube.KeyOf(object)) {
					fieldpath.Remove(object.Object, []fieldpath.Path{field})
				}
			}
		}
	}
	return object
}

func TestOverridesAreReadAsArgoCDReadsThem(t *testing.T) {
	for name, data := range configMaps {
		t.Run(name, func(t *testing.T) {
			data := maps.Clone(data)
			data["resource.compareoptions"] = "ignoreResourceStatusField: 'off'" // or Argo CD adds an override of its own
			got, err := stored.ReadOverrides(data)
			want := testutil.Overrides(t, data)
			if diff := cmp.Diff(stored.Overrides(want), got); err != nil || diff != "" {
				t.Fatalf("%v (-Argo CD +got):\n%s", err, diff)
			}
			for _, object := range testutil.Objects(t, objects) {
				key := kube.KeyOf(object)
				if diff := cmp.Diff(testutil.Normalizer(t, nil, want)(object), without(object, got.Entries()...)); diff != "" {
					t.Errorf("fields of %s (-Argo CD +got):\n%s", key, diff)
				}
				var managers, wantManagers []string
				for _, ignore := range stored.Split(got.Entries()...) {
					if ignore.List == stored.Managers && ignore.Scope.Has(key) {
						managers = append(managers, ignore.Text)
					}
				}
				config := argodiff.NewIgnoreDiffConfig(nil, want)
				if ok, found := config.HasIgnoreDifference(key.Group, key.Kind, key.Name, key.Namespace); ok {
					wantManagers = slices.Sorted(slices.Values(found.ManagedFieldsManagers))
				}
				if slices.Sort(managers); !slices.Equal(managers, wantManagers) {
					t.Errorf("managers of %s: got %v, Argo CD has %v", key, managers, wantManagers)
				}
			}
		})
	}
}

func TestEntriesCoverWhatArgoCDRemoves(t *testing.T) {
	scopes := []stored.Entry{
		{Kind: "Service"}, {Group: "*", Kind: "Service"}, {Group: "*", Kind: "*", Name: "a"}, {Group: "*", Kind: "*", Namespace: "demo"},
		{Group: "{apps,x.io}", Kind: "*"}, {Group: "*", Kind: "Servic?"}, {Group: "apps/v1", Kind: "Deployment"}, {Kind: "service"},
		{Group: "*", Kind: "*", Name: "*"},
	}
	for _, entry := range scopes {
		for _, pointer := range []string{"/spec/a", "/spec/list/0", "/spec/list/01", "/spec/list/-1", "/spec/*", "/spec/list/-", ""} {
			entry.JSONPointers = []string{pointer}
			for _, object := range testutil.Objects(t, objects) {
				if diff := cmp.Diff(testutil.Normalizer(t, []stored.Entry{entry}, nil)(object), without(object, entry)); diff != "" {
					t.Errorf("%+v on %s (-Argo CD +got):\n%s", entry, kube.KeyOf(object), diff)
				}
			}
		}
	}
}
