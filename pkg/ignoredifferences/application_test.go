package ignoredifferences_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"github.com/argoproj/argo-cd/v2/util/argo/normalizers"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

const shop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: web}}
spec:
  template:
    spec:
      tolerations: [{key: a}]
      containers:
        - {name: app, image: git, env: [{name: BUILD, value: "1"}]}
        - {name: proxy}
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec:
  ports: [{name: tcp, port: 53}, {name: udp, port: 53}]
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: a, annotations: {helm.toolkit.fluxcd.io/driftDetection: Disabled}}
spec: {routes: [{weight: 1}], byName: {x: {weight: 1}}, size: 9007199254740993}
`

type application = ignoredifferences.Application

func parse(t testing.TB, text string) *rules.File {
	t.Helper()
	file, err := rules.Parse("f", []byte("version: 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func entriesOf(t *testing.T, text string) []v1alpha1.ResourceIgnoreDifferences {
	t.Helper()
	var entries []v1alpha1.ResourceIgnoreDifferences
	if err := yaml.UnmarshalStrict([]byte(text), &entries); err != nil {
		t.Fatal(err)
	}
	return entries
}

// findings returns "severity check" for each error and warning, and holds each to saying where and what to do.
func findings(t *testing.T, diagnostics rules.Diagnostics, err error) string {
	t.Helper()
	if err != nil {
		var ok bool
		if diagnostics, ok = errors.AsType[rules.Diagnostics](err); !ok {
			t.Fatal(err)
		}
	}
	var found []string
	for _, d := range diagnostics {
		if d.Position.Line == 0 || !strings.Contains(d.Message, "; ") && d.Severity != rules.Note {
			t.Errorf("no position, or no way out: %s", d)
		}
		if d.Severity != rules.Note {
			found = append(found, fmt.Sprint(d.Severity, " ", d.Check))
		}
	}
	return strings.Join(found, ", ")
}

func compile(t *testing.T, file *rules.File, app application) (*ignoredifferences.Spec, string) {
	t.Helper()
	app.Defaults = file.Defaults
	spec, err := ignoredifferences.ForApplication(file.Set, app)
	if err != nil {
		return nil, findings(t, nil, err)
	}
	return spec, findings(t, spec.Diagnostics, nil)
}

func TestChecks(t *testing.T) {
	const (
		frozen   = "error frozen-list"
		removed  = "warning removed-item"
		oneSided = "warning one-sided-condition"
	)
	for _, test := range []struct{ rule, withManifests, without string }{
		{`{target: {kind: Deployment}, paths: [spec.replicas, spec.template.spec.containers, /spec]}`, "", ""},
		{`{target: {kind: Deployment}, all: true}`, "", ""},
		{`{paths: [spec.replicas, /metadata/labels/*], except: [{kind: Widget}]}`, "", ""},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[name=proxy]"]}`, "", ""},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[*].resources"]}`, "", removed},
		{`{target: {kind: Deployment}, paths: [/spec/template/spec/containers/0/resources]}`, "", removed},
		{`{target: {kind: Deployment}, jq: [".spec.template.spec.containers[].resources"]}`, removed, removed},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.tolerations[key=a].value"]}`, frozen, frozen},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.tolerations[0]"]}`, frozen, frozen},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.tolerations[*]"]}`, "", ""},
		{`{target: {kind: Deployment}, paths: ["metadata.finalizers[0]"]}`, "warning shifted-index", "warning shifted-index"},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.tolerations[*].value"], omitWhen: ""}`, "", ""},
		{`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[*].args[0]"]}`, frozen, removed + ", " + frozen},
		{`{target: {name: web}, paths: ["spec.template.spec.*[key=a].value"]}`, frozen, frozen},
		{`{target: {kind: Widget}, paths: [/spec/routes/0/weight]}`, frozen, frozen},
		{`{target: {kind: Widget}, jq: [".spec.routes[]?.weight"], allow: [rounded-number]}`, frozen, frozen},
		{`{target: {kind: Widget}, paths: [/spec/routes/0/weight], allow: [frozen-list]}`, "", ""},
		{`{target: {kind: Widget}, paths: [/spec/byName/*/weight]}`, "warning rounded-number", frozen},
		{`{target: {kind: CustomResourceDefinition}, paths: [/spec/versions/0/schema]}`, frozen, frozen},
		{`{paths: [/spec/template/spec/containers/0]}`, "", frozen + ", error shifted-index"},
		{`{target: {kind: "*ment"}, paths: [/spec/template/spec/containers/0/image]}`, "", removed},
		{`{target: {kind: "*Policy"}, paths: [/spec/rules/0/a]}`, "", frozen},
		{`{target: {kind: Service}, paths: [/metadata]}`, "error breaks-sync", "error breaks-sync"},
		{`{target: {kind: Service}, paths: [/*]}`, "error breaks-sync", "error breaks-sync"},
		{`{target: {kind: Service}, jq: [.metadata.managedFields]}`, "error breaks-sync", "error breaks-sync"},
		{`{target: {kind: Service}, paths: [""]}`, "error frozen-object", "error frozen-object"},
		{`{target: {kind: Service}, managers: [argocd-controller]}`, "error frozen-object", "error frozen-object"},
		{`{target: {kind: Job}, paths: [""]}`, "error frozen-object", "error frozen-object"},
		{`{target: {kind: Service}, paths: [""], allow: [frozen-object]}`, "", ""},
		{`{target: {labelSelector: tier=web}, paths: [spec.replicas]}`, "", oneSided},
		{`{target: {kind: Service}, except: [{has: [spec.type]}], paths: [spec.a]}`, "", oneSided},
		{`{target: {name: "w*", version: v1, namespace: "d.*"}, paths: [spec.replicas]}`, "", ""},
		{`{target: {name: "w*"}, managers: [a]}`, "", "error needs-manifests"},
		{`{target: {kind: (Deployment|Service), name: web|dns, namespace: default|b}, managers: [a]}`, "", ""},
	} {
		file := parse(t, "onSync: keep\nrules: ["+test.rule+"]")
		if _, got := compile(t, file, application{Objects: testutil.Objects(t, shop)}); got != test.withManifests {
			t.Errorf("%s with manifests: got %q, want %q", test.rule, got, test.withManifests)
		}
		if _, got := compile(t, file, application{}); got != test.without {
			t.Errorf("%s without manifests: got %q, want %q", test.rule, got, test.without)
		}
		file.OnSync = rules.Overwrite
		if _, got := compile(t, file, application{Objects: testutil.Objects(t, shop)}); strings.Contains(got, "error") {
			t.Errorf("%s without Respect: got %q", test.rule, got)
		}
	}
}

func TestFluxDriftDetectionUnderRespect(t *testing.T) {
	file := parse(t, "onSync: keep\npresets: [flux-marks]")
	if _, got := compile(t, file, application{Objects: testutil.Objects(t, shop)}); !strings.HasPrefix(got, "error frozen-object") {
		t.Errorf("with manifests: got %q", got)
	}
	spec, got := compile(t, file, application{})
	if got != "warning one-sided-condition, warning frozen-object" || strings.Contains(fmt.Sprint(spec.Entries), "driftDetection") {
		t.Errorf("without manifests: got %q and %v", got, spec)
	}
}

func TestRespectCoversOnlyTheItemsInGit(t *testing.T) {
	live := testutil.Objects(t, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - {name: gone, image: a, env: [{name: BUILD, value: "2"}]}
        - {name: app, image: b, env: [{name: BUILD, value: "2"}]}
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec: {ports: [{name: tcp, port: 53, nodePort: 1}, {name: udp, port: 53, nodePort: 2}, {name: udp, port: 54, nodePort: 3}]}
`)
	const (
		containers = "spec.template.spec.containers"
		gone       = `[map[env:[map[name:BUILD value:2]] image:a name:gone] `
	)
	for path, want := range map[string]string{
		containers + "[*].image":                 gone + `map[env:[map[name:BUILD value:2]] name:app]]`,
		containers + "[0].image":                 gone + `map[env:[map[name:BUILD value:2]] name:app]]`,
		containers + "[image=git].env":           gone + `map[image:b name:app]]`,
		containers + "[name=gone].image":         gone + `map[env:[map[name:BUILD value:2]] image:b name:app]]`,
		containers + "[*].env[name=BUILD].value": gone + `map[env:[map[name:BUILD]] image:b name:app]]`,
		containers + "[name=gone]":               `[map[env:[map[name:BUILD value:2]] image:b name:app]]`,
		"spec.ports[name=udp].nodePort": `[map[name:tcp nodePort:1 port:53] map[name:udp port:53] ` +
			`map[name:udp nodePort:3 port:54]]`,
	} {
		file := parse(t, fmt.Sprintf("rules: [{except: [{kind: Widget}], allow: [duplicate-key], paths: [%q]}]", path))
		spec, _ := compile(t, file, application{Objects: testutil.Objects(t, shop), SyncOptions: []string{ignoredifferences.Respect}})
		object, list := live[0], strings.Split(containers, ".")
		if strings.HasPrefix(path, "spec.ports") {
			object, list = live[1], []string{"spec", "ports"}
		}
		got, _, _ := unstructured.NestedSlice(testutil.Normalizer(t, spec.Entries, nil)(object).Object, list...)
		if fmt.Sprint(got) != want {
			t.Errorf("%s leaves\n%v, want\n%s", path, got, want)
		}
	}
}

func TestOnSync(t *testing.T) {
	const rule = "\nrules: [{paths: [spec.replicas]}]"
	respect, withManifests := []string{ignoredifferences.Respect}, application{Objects: testutil.Objects(t, shop)}
	for _, test := range []struct {
		file       string
		app        application
		addRespect bool
		said       string
	}{
		{"onSync: keep" + rule, application{}, true, ""},
		{"onSync: keep" + rule, application{SyncOptions: respect}, false, ""},
		{"onSync: keep", application{}, false, ""},
		{"onSync: keep", application{RespectAhead: true}, true, ""},
		{"onSync: keep\ndefaults: [{target: {kind: Service}, paths: [spec.type]}]", application{}, true, ""},
		{"onSync: keep\ndefaults: [{target: {kind: Job}, paths: [spec.suspend]}]", withManifests, false, ""},
		{"onSync: keep\ndefaults: [{paths: [/metadata/managedFields]}]", application{}, false, "breaks-sync"},
		{"onSync: keep" + rule, application{SyncOptions: []string{"RespectIgnoreDifferences=false"}}, false, "sync-conflict"},
		{"onSync: overwrite" + rule, application{}, false, ""},
		{"onSync: overwrite" + rule, application{SyncOptions: respect}, false, "sync-conflict"},
		{rule, application{RespectAhead: true}, false, "sync-overwrites"},
		{rule, application{SyncOptions: respect}, false, ""},
	} {
		file := parse(t, test.file)
		test.app.Defaults = file.Defaults
		spec, err := ignoredifferences.ForApplication(file.Set, test.app)
		if found, ok := errors.AsType[rules.Diagnostics](err); ok {
			spec = &ignoredifferences.Spec{Diagnostics: found}
		}
		var said []string
		for _, d := range spec.Diagnostics {
			said = append(said, d.Check)
		}
		if spec.AddRespect != test.addRespect || strings.Join(said, " ") != test.said {
			t.Errorf("%q on %v: got %+v", test.file, test.app.SyncOptions, spec)
		}
	}
}

func TestBesideOthersEntries(t *testing.T) {
	const (
		hazardous = "[{group: example.com, kind: Widget, jsonPointers: [/spec/routes/0/weight]}]"
		firstItem = "[{group: '*', kind: '*', jsonPointers: [/spec/list/0]}]"
	)
	for _, test := range []struct {
		file, handWritten string
		options           []string
		want, said        string
	}{
		{"rules: [{paths: [spec.a]}]", "[{group: '*', kind: '*', jsonPointers: [/spec/a]}]", nil, "", ""},
		{
			"rules: [{target: {kind: Widget}, paths: [/spec/list/0, spec.a]}]", firstItem, nil,
			"[{group: '*', kind: Widget, jsonPointers: [/spec/a]}]", "",
		},
		{"rules: [{paths: [/spec/list/1/a]}]", firstItem, nil, "", "error shifted-index"},
		{"onSync: keep\nrules: [{paths: [spec.a]}]", hazardous, nil, "", "error frozen-list"},
		{
			"onSync: keep\nallow: [frozen-list]\nrules: [{paths: [spec.a]}]", hazardous, nil,
			"[{group: '*', kind: '*', jsonPointers: [/spec/a]}]", "",
		},
		{"onSync: keep", hazardous, []string{ignoredifferences.Respect}, "", "warning frozen-list"},
		{"onSync: keep", hazardous, nil, "", ""},
		{"rules: [{paths: ['l[name=a]']}]\ndefaults: [{paths: [/l/0/a]}]", "", nil, "", "error shifted-index"},
	} {
		spec, said := compile(t, parse(t, test.file), application{Entries: entriesOf(t, test.handWritten), SyncOptions: test.options})
		if said != test.said || spec != nil && !cmp.Equal(spec.Entries, entriesOf(t, test.want)) {
			t.Errorf("%q beside %s: got %q and %+v", test.file, test.handWritten, said, spec)
		}
	}
}

func TestEntries(t *testing.T) {
	const twins = `
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {x: "1"}}, data: {a.b: "1", c: "1"}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}, data: {a.b: "1", c: "1"}}
- {apiVersion: v1, kind: ConfigMap, metadata: {generateName: b-, labels: {x: "1"}}}
- {apiVersion: x.io/v1, kind: Pool, metadata: {name: p}, spec: {template: {metadata: {}}}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: e}
  spec: {group: x.io, names: {kind: Pool}, scope: Cluster}
`
	for _, test := range []struct{ rule, want string }{
		{`{target: {kind: ConfigMap, name: "a*"}, paths: [data.c]}`, `[{kind: ConfigMap, name: a, jsonPointers: [/data/c]}]`},
		{`{target: {labelSelector: x}, paths: [data.a.b]}`, `[{kind: ConfigMap, name: a, namespace: demo, jsonPointers: [/data/a.b]}]`},
		{
			`{target: {kind: ConfigMap, namespace: other}, paths: [data.c]}`,
			`[{kind: ConfigMap, namespace: other, jsonPointers: [/data/c]}]`,
		},
		{`{target: {kind: ConfigMap, version: v1, name: a}, paths: [data.c]}`, `[{kind: ConfigMap, name: a, jsonPointers: [/data/c]}]`},
		{`{target: {kind: Pool, version: v2}, paths: [spec.a]}`, ``},
		{
			`{target: {kind: Pool, namespace: demo}, annotations: [a]}`,
			`[{group: "*", kind: Pool, jsonPointers: [/metadata/annotations/a]}]`,
		},
		{`{target: {kind: Secret}, paths: [stringData.a]}`, `[{kind: Secret, jsonPointers: [/data/a, /stringData/a]}]`},
		{
			`{target: {kind: Pool}, paths: [/spec/l/2, /spec/l/10, /spec/l/2, /spec/l/10/a]}`,
			`[{group: "*", kind: Pool, jsonPointers: [/spec/l/10/a, /spec/l/10, /spec/l/2]}]`,
		},
		{
			`{paths: [/l/0]}, {target: {kind: Pool}, paths: [/l/0, /l/1]}`,
			`[{group: "*", kind: Pool, jsonPointers: [/l/1]}, {group: "*", kind: "*", jsonPointers: [/l/0]}]`,
		},
	} {
		spec, _ := compile(t, parse(t, "rules: ["+test.rule+"]"), application{Objects: testutil.Objects(t, twins), Namespace: "demo"})
		if diff := cmp.Diff(entriesOf(t, test.want), spec.Entries); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.rule, diff)
		}
	}
}

func TestArgoCDsOwnKeysAreNeverCovered(t *testing.T) {
	const kept = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  namespace: demo
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", argocd.argoproj.io/tracking-id: a}
  labels: {app.kubernetes.io/instance: a, argocd.argoproj.io/secret-type: a}
`
	want := testutil.Objects(t, kept)[0]
	object := testutil.Objects(t, strings.ReplaceAll(kept, ": a}", ": a, x.io/y: b}"))[0]
	for _, rule := range []string{
		`all: true`, `paths: [""]`, `paths: [/*]`, `paths: [metadata]`, `paths: [/metadata/*]`, `paths: [/*/*/*]`, `paths: ["m*.*s"]`,
		`paths: [/metadata/annotations, metadata.labels]`, `paths: [/metadata/annotations/*, "metadata.labels.*.io/*"]`,
		`annotations: ["*"], labels: [{regex: io/}]`,
	} {
		spec, _ := compile(t, parse(t, "rules: [{"+rule+"}]"), application{})
		if diff := cmp.Diff(want, testutil.Normalizer(t, spec.Entries, nil)(object)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", rule, diff)
		}
	}
}

func TestServerSideApplyNeedsEmptyAnnotationsDeleted(t *testing.T) {
	desired := testutil.Objects(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, annotations: {x: b}}}")[0]
	live := testutil.Objects(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}")[0]
	for _, options := range [][]string{nil, {"ServerSideApply=true"}} {
		spec, _ := compile(t, parse(t, "rules: [{annotations: [x]}]"), application{SyncOptions: options})
		config, err := argodiff.NewDiffConfigBuilder().
			WithDiffSettings(spec.Entries, map[string]v1alpha1.ResourceOverride{}, false, normalizers.IgnoreNormalizerOpts{}).
			WithStructuredMergeDiff(true).WithManager("argocd-controller").WithNoCache().Build()
		if err != nil {
			t.Fatal(err)
		}
		result, err := argodiff.StateDiff(live, desired, config)
		if want := !slices.Contains(options, "ServerSideApply=true"); err != nil || result.Modified != want {
			t.Errorf("compiled for %v: modified is %v, %v; want %v", options, result.Modified, err, want)
		}
	}
}
