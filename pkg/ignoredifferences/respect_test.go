package ignoredifferences_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

const workloads = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      initContainers: [{name: migrate}, {name: backup}]
      containers:
        - {name: app, env: [{name: A, value: a}, {name: B, valueFrom: {}}], livenessProbe: {exec: {}}}
        - {name: proxy, env: [{name: A, value: a}]}
      volumes: [{name: data, persistentVolumeClaim: {}}, {name: cache, emptyDir: {}}]
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, spec: {template: {spec: {containers: [{name: app}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53}, {name: metrics, port: 9153}]}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: plain}, spec: {conversion: {strategy: None}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: aggregated}, rules: []}
---
{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {a: b}}
`

// reaches lists what entries reach, as "object: path" with the pod's spec cut short.
func reaches(spec *ignoredifferences.Spec) string {
	var all []string
	for _, entry := range spec.Entries {
		for _, text := range append(entry.JSONPointers, entry.JQPathExpressions...) {
			short := strings.NewReplacer(
				"(.spec.template.spec.", "", "/spec/template/spec/", "", ")? | arrays[] | select(", "[", ".name? == ", "", `"`, "", "?", "",
				") | ", "]", "(", "", ")", "",
			).Replace(text)
			all = append(all, entry.Name+": "+short)
		}
	}
	return strings.Join(all, "; ")
}

func TestRespectReachesOnlyIntoWhatGitHas(t *testing.T) {
	const (
		pod        = "spec.template.spec."
		removed    = "warning removed-item"
		order      = "warning frozen-order"
		frozenType = "error frozen-type"
	)
	for _, test := range []struct{ kind, path, entries, withManifests, without string }{
		{"Deployment", pod + "volumes[name=data].emptyDir.sizeLimit", "", "", removed + ", " + frozenType},
		{"Deployment", pod + "volumes[name=data].emptyDir", "", "", removed + ", " + frozenType},
		{"Deployment", pod + "volumes[*].emptyDir.sizeLimit", "web: volumes[cache].emptyDir.sizeLimit", "", removed + ", " + frozenType},
		{"Deployment", pod + "volumes[name=data]", "volumes[data", "", ""},
		{"Deployment", "spec.strategy.rollingUpdate.maxSurge", "worker: /spec/strategy/rollingUpdate/maxSurge", "", frozenType},
		{"Deployment", "spec.strategy", ": /spec/strategy", "", ""},
		{"Deployment", "spec.strategy.type", ": /spec/strategy/type", "warning frozen-type", "warning frozen-type"},
		{"StatefulSet", "spec.updateStrategy.rollingUpdate.partition", "", "", removed},
		{"Deployment", pod + "containers[*].livenessProbe.periodSeconds", "web: containers[app].livenessProbe.periodSeconds", "", removed},
		{"Deployment", pod + "containers[*].livenessProbe.httpGet.path", "", "", removed},
		{"Deployment", pod + "containers[name=app].env[*].value", "web: containers[app].env | arrays[] | selectA].value", order,
			removed + ", " + order},
		{"Deployment", pod + "containers[name=proxy].env[name=X]", "web: containers[proxy].env | arrays[] | selectX", "",
			removed + ", " + order},
		{"Deployment", pod + "initContainers[name=migrate].resources", "web: initContainers[migrate].resources", order,
			removed + ", " + order},
		{"Deployment", pod + "initContainers", ": initContainers", "", ""},
		{"Deployment", pod + "containers[1]", "web: containers[proxy; worker: containers/1", "", "error shifted-index"},
		{"Deployment", pod + "containers[*].name", "", "error breaks-sync", "error breaks-sync"},
		{"Deployment", pod + "containers[name=app].*", "", "error breaks-sync", "error breaks-sync"},
		{"Deployment", pod + "containers[*].image", "web: containers[app or proxy].image; worker: containers[app].image",
			"warning added-item", removed + ", warning added-item"},
		{"Service", "spec.ports[0].targetPort", "dns: .spec.ports[.port | values | scalars | tostring | . == 53 and tcp].targetPort", "",
			removed},
		{"Service", "spec.ports[0].protocol", "", "error duplicate-key", removed},
		{"Service", "spec.ports[name=udp].targetPort", "", "error duplicate-key", removed + ", warning duplicate-key"},
		{"CustomResourceDefinition", "spec.conversion.webhook.clientConfig.caBundle", "", "", removed},
	} {
		file := parse(t, fmt.Sprintf("onSync: keep\nrules: [{target: {kind: %s}, paths: [%q]}]", test.kind, test.path))
		spec, got := compile(t, file, application{Objects: testutil.Objects(t, workloads)})
		if got != test.withManifests {
			t.Errorf("%s with manifests: got %q, want %q", test.path, got, test.withManifests)
		} else if spec != nil && strings.TrimPrefix(reaches(spec), ": ") != strings.TrimPrefix(test.entries, ": ") {
			t.Errorf("%s reaches %q, want %q", test.path, reaches(spec), test.entries)
		}
		if _, got := compile(t, file, application{}); got != test.without {
			t.Errorf("%s without manifests: got %q, want %q", test.path, got, test.without)
		}
	}
}

func TestIgnoringAMergeKeyIsReportedWithoutRespect(t *testing.T) {
	file := parse(t, "onSync: overwrite\nrules: [{target: {kind: Deployment}, paths: ['spec.template.spec.containers[*].name']}]")
	if _, got := compile(t, file, application{}); got != "warning breaks-sync" {
		t.Errorf("got %q", got)
	}
}

func TestManyAlikeObjectsShareAnEntry(t *testing.T) {
	file := parse(t, "onSync: keep\nrules: [{target: {kind: Pod}, paths: ['spec.containers[*].resources']}]")
	pods := func(count int, lastContainer string) (objects []object) {
		for i := range count {
			name := map[bool]string{false: "app", true: lastContainer}[i == count-1]
			const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: %s}]}}"
			objects = append(objects, testutil.Objects(t, fmt.Sprintf(pod, i, name))...)
		}
		return objects
	}
	for _, test := range []struct {
		objects []object
		entries int
	}{{pods(20, "app"), 20}, {pods(21, "app"), 1}, {pods(21, "other"), 21}} {
		spec, _ := compile(t, file, application{Objects: test.objects})
		if len(spec.Entries) != test.entries || !strings.Contains(spec.Entries[0].JQPathExpressions[0], `.name? == "app"`) {
			t.Errorf("%d objects: got %v, want %d entries", len(test.objects), spec.Entries, test.entries)
		}
	}
}

func TestAddingRespectToHandWrittenEntries(t *testing.T) {
	const (
		frozen   = "error frozen-object"
		oneSided = "warning one-sided-condition"
		pod      = "group: apps, kind: Deployment, jsonPointers: [/spec/template/spec"
	)
	for _, test := range []struct{ entry, withManifests, without string }{
		{"group: apps, kind: Deployment, jsonPointers: [/spec/replicas]", "", ""},
		{"group: apps, kind: Deployment, jsonPointers: [/spec]", frozen, frozen},
		{"group: apps, kind: Deployment, jqPathExpressions: ['.spec[]']", frozen, frozen},
		{"group: apps, kind: Deployment, jqPathExpressions: ['select(.spec.paused) | .spec']",
			"warning frozen-object", "warning frozen-object"},
		{pod + "]", frozen, frozen},
		{pod + "/containers]", frozen, frozen},
		{pod + "/containers/-1]", "error shifted-index", "error shifted-index"},
		{pod + "/volumes/0/emptyDir]", "warning removed-item, error frozen-type", "warning removed-item, error frozen-type"},
		{"group: '*', kind: '*', jsonPointers: [/spec]", frozen, frozen},
		{"group: batch, kind: CronJob, jsonPointers: [/spec/jobTemplate]", "", frozen},
		{"kind: Secret, managedFieldsManagers: [argocd-controller]", frozen, frozen},
		{"kind: Secret, managedFieldsManagers: [rotator]", "", ""},
		{"kind: Secret, jqPathExpressions: ['select(.metadata.labels.a) | .data.a']", oneSided, oneSided},
		{"kind: Secret, jsonPointers: [/data]", frozen, frozen},
		{"kind: Secret, jsonPointers: [/data/a]", "", ""},
		{"group: rbac.authorization.k8s.io, kind: ClusterRole, jsonPointers: [/rules]", "", frozen},
		{"group: example.com, kind: Route, jsonPointers: [/spec/backends/-1/weight]", "", "error frozen-list"},
		{"group: example.com, kind: Route, jqPathExpressions: ['.spec.backends[-1].weight']", "", "error frozen-list"},
	} {
		file, entries := parse(t, "onSync: keep\nrules: [{paths: [spec.a]}]"), entriesOf(t, "[{"+test.entry+"}]")
		for _, app := range []application{{Entries: entries}, {Overrides: entries}} {
			if _, got := compile(t, file, app); got != test.without {
				t.Errorf("%s without manifests: got %q, want %q", test.entry, got, test.without)
			}
			app.Objects = testutil.Objects(t, workloads)
			if _, got := compile(t, file, app); got != test.withManifests {
				t.Errorf("%s with manifests: got %q, want %q", test.entry, got, test.withManifests)
			}
			app.SyncOptions = []string{ignoredifferences.Respect}
			if _, got := compile(t, file, app); strings.Contains(got, "error") || strings.Contains(got, "frozen-object") {
				t.Errorf("%s beside the Application's own Respect: got %q", test.entry, got)
			}
		}
	}
}

func TestPreparedDefaultsGiveTheSameResult(t *testing.T) {
	file := parse(t, `
onSync: keep
defaults:
  - {target: {kind: Job}, paths: [spec.suspend]}
  - {target: {kind: Deployment, name: "w*"}, paths: [spec.strategy.rollingUpdate]}
  - {target: {name: dns}, paths: [spec.type]}
`)
	prepared, objects := ignoredifferences.PrepareDefaults(file.Defaults), testutil.Objects(t, workloads)
	for _, test := range []struct {
		objects    []object
		addRespect bool
		said       string
	}{
		{nil, false, "error frozen-type"}, {objects[:1], false, "error frozen-type"}, {objects[2:3], true, ""}, {objects[3:], false, ""},
	} {
		spec, err := ignoredifferences.ForApplication(file.Set, application{Objects: test.objects, PreparedDefaults: prepared})
		plain, said := compile(t, file, application{Objects: test.objects})
		found, _ := errors.AsType[rules.Diagnostics](err)
		isSame := findings(t, found, nil) == said && cmp.Equal(spec, plain)
		if said != test.said || !isSame || err == nil && spec.AddRespect != test.addRespect {
			t.Errorf("%d objects: got %+v and %v, but %+v and %q unprepared", len(test.objects), spec, err, plain, said)
		}
	}
}
