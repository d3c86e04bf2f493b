package ignoredifferences_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
)

const routeCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.example.com}
spec:
  group: example.com
  names: {kind: Route}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                timeout: {type: string}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                byHost: {type: object, additionalProperties: {type: object, properties: {weight: {type: integer}}}}
                rules: {type: array, items: {type: object, properties: {weight: {type: integer}}}}
                backends:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, properties: {name: {type: string}, weight: {type: integer}}}
    - name: v2
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {retries: {type: integer}}}}}
`

const route = `
apiVersion: example.com/v1
kind: Route
metadata: {name: web, labels: {tier: web}}
spec: {backends: [{name: a, weight: 1}], rules: [{weight: 1}], newer: [{weight: 1}]}
`

func TestUnknownPathsInCustomResources(t *testing.T) {
	crds, objects := testutil.Objects(t, routeCRD), testutil.Objects(t, route)
	const misspelt = `a Route has no spec.timout; did you mean "timeout"?`
	for rule, want := range map[string]string{
		"{target: {kind: Route}, paths: [spec.timout]}":                                      misspelt,
		"{target: {group: example.com, kind: Route, name: other}, paths: [/spec/timout]}":    misspelt,
		"{target: {kind: (Route|ConfigMap)}, paths: [spec.timout]}":                          misspelt,
		"{target: {kind: Route}, paths: ['spec.backends[name=a].wieght']}":                   `did you mean "weight"?`,
		"{target: {kind: Route}, paths: [spec.backends.weight]}":                             "spec.backends is a list in a Route",
		"{target: {kind: Route}, paths: [metadata.lables.a]}":                                `did you mean "labels"?`,
		"{target: {kind: APIService}, paths: [spec.cabundle]}":                               `did you mean "caBundle"?`,
		"{target: {kind: Route}, paths: [spec.retries, spec.values.a.b, spec.byHost.a, '']}": "",
		"{target: {kind: (Route|Deployment)}, paths: [spec.replicas]}":                       "",
		"{target: {kind: (Route|Widget)}, paths: [spec.timout]}":                             "",
		"{target: {group: other.example.com, kind: Route}, paths: [spec.timout]}":            "",
	} {
		for source, app := range map[string]application{
			"the app":         {Objects: testutil.Objects(t, routeCRD+"---"+route)},
			"outside":         {Objects: objects, Environment: normalizers.Environment{CRDs: crds}},
			"outside, unseen": {Environment: normalizers.Environment{CRDs: crds}},
		} {
			if got := unknownPaths(t, "rules: ["+rule+"]", app); !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("%s with a CRD from %s: got %q, want %q", rule, source, got, want)
			}
		}
	}
	app := application{Objects: objects, Environment: normalizers.Environment{CRDs: crds}}
	if got := unknownPaths(t, "rules: [{target: {kind: Route}, paths: [spec.newer]}]", app); got != "" {
		t.Errorf("a field that the manifests have: got %q", got)
	}
	objects[0].SetAnnotations(map[string]string{"driftrules.io/ignore": "[{paths: [spec.timout, spec.replicas]}]"})
	if got := unknownPaths(t, "marks: true", app); got != `path "spec.timout": `+misspelt {
		t.Errorf("a mark: got %q", got)
	}
}

func unknownPaths(t *testing.T, file string, app application) (messages string) {
	t.Helper()
	spec, _ := compile(t, parse(t, file), app)
	for _, d := range spec.Diagnostics {
		if d.Check == check.UnknownPath {
			messages += d.Message
		}
	}
	return messages
}

func TestChecksThatDependOnTheEnvironment(t *testing.T) {
	type environment = normalizers.Environment
	const (
		keep       = "onSync: keep\n"
		onRoute    = "rules: [{target: {group: example.com, kind: Route}, "
		serverSide = "warning server-side-diff"
		oneSided   = "warning one-sided-condition"
		frozenList = "error frozen-list"
		hidden     = "warning hidden-value"
	)
	var (
		crds    = environment{CRDs: testutil.Objects(t, routeCRD)}
		dryRun  = environment{ServerSideDiff: true}
		older   = environment{ServerSideDiff: true, Version: "3.1"}
		webhook = environment{ServerSideDiff: true, IncludeMutationWebhook: true}
	)
	for _, test := range []struct {
		file                   string
		environment            environment
		serverSideApply        bool
		withManifests, without string
	}{
		// A CRD's list keys are for server-side apply. Argo CD's own patch knows nothing of them.
		{keep + onRoute + "paths: ['spec.backends[name=a].weight']}]", crds, true, frozenList, frozenList},
		{keep + onRoute + "paths: ['spec.newer[*].weight']}]", crds, false, frozenList, frozenList},
		{keep + onRoute + "paths: ['spec.byHost[*].weight']}]", crds, false, "", ""},
		{keep + onRoute + "paths: ['spec.byHost[*].weight']}]", environment{}, false, "", frozenList},

		{onRoute + "paths: ['spec.rules[*].weight'], defaultsTo: 1}]", crds, false, hidden, ""},
		{onRoute + "paths: ['spec.rules[*].weight'], defaultsTo: 1}]", crds, true, "", ""},
		{onRoute + "paths: ['spec.backends[*].weight'], defaultsTo: 1}]", crds, true, hidden, ""},
		{onRoute + "paths: ['spec.backends[*].weight'], defaultsTo: 1}]", dryRun, true, "", ""},
		{onRoute + "paths: ['spec.backends[*].weight'], defaultsTo: 1}]", older, true, hidden, ""},
		{keep + onRoute + "paths: [spec.retries], defaultsTo: 1}]", environment{Version: "3.4.4"}, false,
			"error frozen-value", "error frozen-value"},
		{keep + onRoute + "paths: [spec.retries], defaultsTo: 1}]", environment{Version: "3.4.5"}, false, "", ""},

		{onRoute + "paths: ['spec.rules[*].weight'], omitWhen: 1}]", dryRun, false, serverSide, serverSide},
		{onRoute + "paths: ['spec.rules[*].weight'], omitWhen: 2}]", dryRun, false, "", serverSide},
		{onRoute + "paths: ['spec.rules[*].weight'], omitWhen: 1}]", older, false, "", ""},
		{"rules: [{target: {kind: Pod}, paths: [spec.hostPID], omitWhen: false}]", dryRun, false, "", ""},
		{"presets: [kyverno, preserve-unknown-fields]", dryRun, false, "", ""},

		{onRoute + "managers: [a]}]", webhook, false, serverSide, serverSide},
		{onRoute + "managers: [a]}]", dryRun, false, "", ""},
		{onRoute + "managers: [a]}]", environment{IncludeMutationWebhook: true}, false, "", ""},
		{"defaults: [{managers: [a]}]", webhook, false, serverSide, serverSide},

		{"rules: [{target: {labelSelector: tier=web}, paths: [spec.timeout]}]", dryRun, false, "", serverSide + ", " + oneSided},
		{"rules: [{target: {name: 'w*'}, paths: [spec.timeout]}]", dryRun, false, "", ""},
		{"defaults: [{target: {labelSelector: tuned}, paths: [spec.timeout]}]", dryRun, false, serverSide, serverSide},
		{"defaults: [{target: {kind: Pod, labelSelector: tuned}, paths: [spec.hostname]}]", dryRun, false, "", serverSide},

		{"rules: [{target: {kind: Deployment}, paths: [spec.selector]}]", older, true, serverSide, serverSide},
		{"rules: [{target: {kind: Deployment}, paths: [spec.selector]}]", dryRun, true, "", ""},
		{"rules: [{target: {kind: Deployment}, paths: [spec.replicas]}]", older, true, "", ""},
	} {
		app := application{Environment: test.environment}
		if test.serverSideApply {
			app.SyncOptions = []string{"ServerSideApply=true"}
		}
		if _, got := compile(t, parse(t, test.file), app); got != test.without {
			t.Errorf("%s in %+v without manifests: got %q, want %q", test.file, test.environment, got, test.without)
		}
		app.Objects = testutil.Objects(t, route)
		if _, got := compile(t, parse(t, test.file), app); got != test.withManifests {
			t.Errorf("%s in %+v with manifests: got %q, want %q", test.file, test.environment, got, test.withManifests)
		}
	}
	app := application{Environment: environment{Version: "latest"}}
	if _, err := ignoredifferences.ForApplication(parse(t, "").Set, app); err == nil || !strings.Contains(err.Error(), "not a version") {
		t.Errorf("a wrong version: got %v", err)
	}
}
