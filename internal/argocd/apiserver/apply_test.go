package apiserver

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
)

const poolCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  names: {kind: Pool, plural: pools}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer, default: 3}
                backends:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [host]
                  items: {type: object, properties: {host: {type: string}, weight: {type: integer, default: 1}}}
`

// manifest returns an object of a kind, such as "v1 Service", with a spec and any more metadata.
func manifest(t *testing.T, kind, spec string, metadata ...string) *unstructured.Unstructured {
	t.Helper()
	version, kind, _ := strings.Cut(kind, " ")
	return testutil.Objects(t, "---\napiVersion: "+version+"\nkind: "+kind+"\nmetadata: {name: a, "+strings.Join(metadata, "")+
		"}\nspec: "+spec)[0]
}

func TestApply(t *testing.T) {
	const (
		pool, bag, cronJob = "example.com/v1 Pool", "example.com/v1 Bag", "batch/v1 CronJob"
		ownsB              = `managedFields: [{manager: other, operation: Update, apiVersion: example.com/v1, fieldsType: FieldsV1,
			fieldsV1: {"f:spec": {"f:backends": {'k:{"host":"b"}': {".": {}, "f:host": {}}}}}}]`
	)
	server := New(testutil.Objects(t, poolCRD))
	for name, test := range map[string]struct {
		kind, desired, live string
		method              Method
		field, want         string
	}{
		"a default":             {pool, "{}", "", ServerSide, "size", "3"},
		"an unknown field":      {pool, "{colour: red}", "", ClientSide, "colour", "null"},
		"a null with a default": {pool, "{size: null}", "", ClientSide, "size", "3"},
		"a keyed list": {pool, "{backends: [{host: a}]}", "{backends: [{host: b}]}", ServerSide,
			"backends", `[{"host":"b","weight":1},{"host":"a","weight":1}]`},
		"a keyed list, client-side": {pool, "{backends: [{host: a}]}", "{backends: [{host: b}]}", ClientSide,
			"backends", `[{"host":"a","weight":1}]`},
		"keys from managedFields": {bag, "{backends: [{host: a}]}", "{backends: [{host: b}]}", ServerSide,
			"backends", `[{"host":"b"},{"host":"a"}]`},
		"a field that only the cluster's CRD has": {pool, "{colour: red}", "{colour: blue}", ServerSide, "colour", `"red"`},
		"a quantity":           {"v1 ResourceQuota", "{hard: {cpu: 1000m}}", "", ServerSide, "hard", `{"cpu":"1"}`},
		"a Service's address":  {"v1 Service", "{clusterIP: ''}", "{clusterIP: 10.0.0.1}", ServerSide, "clusterIP", `"10.0.0.1"`},
		"a template from 1.34": {cronJob, "{}", "{jobTemplate: {metadata: {}}}", ServerSide, "jobTemplate.metadata", "{}"},
		"a template from until 1.33": {cronJob, "{}", "{jobTemplate: {metadata: {creationTimestamp: null}}}", ServerSide,
			"jobTemplate.metadata", `{"creationTimestamp":null}`},
	} {
		var live *unstructured.Unstructured
		if test.live != "" {
			live = manifest(t, test.kind, test.live, ownsB)
		}
		stored, err := server.Apply(manifest(t, test.kind, test.desired), live, test.method)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := string(kube.JSON(kube.ValueAt(stored.Object, strings.Split("spec."+test.field, ".")...))); got != test.want {
			t.Errorf("%s: %s is %s, want %s", name, test.field, got, test.want)
		}
	}
}

func TestCheckCRDNamesTheField(t *testing.T) {
	for _, test := range []struct{ old, new, field string }{
		{"type: array", "type: list", "properties[backends].type"},
		{"list-type: map", "list-type: keyed", "properties[backends].x-kubernetes-list-type"},
		{"keys: [host]", "keys: [name]", "properties[backends].x-kubernetes-list-map-keys"},
		{"keys: [host]", "keys: host", "backends.x-kubernetes-list-map-keys"},
		{"{type: integer, default: 3}", "{}", "properties[size].type"},
	} {
		crds := testutil.Objects(t, strings.Replace(poolCRD, test.old, test.new, 1))
		for _, object := range []*unstructured.Unstructured{crds[0], manifest(t, "example.com/v1 Pool", "{}")} {
			if rejection, ok := AsRejection(New(crds).CheckCRD(object)); !ok || !strings.HasSuffix(rejection.Field, test.field) {
				t.Errorf("%s, for a %s: got %v, want the field %s", test.new, object.GetKind(), rejection, test.field)
			}
		}
	}
}

func TestApplyNamesTheRejectedField(t *testing.T) {
	server := New(testutil.Objects(t, poolCRD))
	for _, test := range []struct {
		kind, spec string
		method     Method
		field      string
	}{
		{"example.com/v1 Pool", "{colour: hunter2}", ServerSide, "spec.colour"},
		{"example.com/v1 Pool", "{size: hunter2}", ClientSide, "spec.size"},
		{"apiregistration.k8s.io/v1 APIService", "{service: {host: hunter2}}", ServerSide, "spec.service.host"},
		{"example.com/v2 Pool", "{}", ClientSide, "apiVersion"},
		{"apps/v1 Deployment", "{replicas: hunter2}", ClientSide, "spec.replicas"},
		{"apps/v1 Deployment", "{replicas: hunter2}", ServerSide, "spec.replicas"},
		{"v1 ResourceQuota", "{hard: {cpu: hunter2}}", ServerSide, "spec.hard.cpu"},
	} {
		_, err := server.Apply(manifest(t, test.kind, test.spec), nil, test.method)
		if rejection, ok := AsRejection(err); !ok || rejection.Field != test.field || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %s: got %v, want a rejection of %s that quotes no value", test.kind, test.spec, err, test.field)
		}
	}
}
