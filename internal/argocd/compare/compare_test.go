package compare

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/util/argo/normalizers"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

func mustCompare(t testing.TB, app *App, rulesText string) *Report {
	t.Helper()
	file, err := rules.Parse("r", []byte("version: 1\n"+rulesText))
	if err != nil {
		t.Fatal(err)
	}
	comparer, err := NewComparer(file)
	if err != nil {
		t.Fatal(err)
	}
	report, err := comparer.Compare(app)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// wantLines holds a report against "NAME STATUS", then "FIELD DESIRED>LIVE @MANAGER ~RULE" for each change, and "unused RULE".
func wantLines(t *testing.T, report *Report, want ...string) {
	t.Helper()
	var got []string
	for _, object := range report.Objects {
		got = append(got, object.Name+" "+string(object.Status))
		for _, c := range object.Changes {
			line := fmt.Sprintf("%s %s>%s", c.Field, compact(c.Desired), compact(c.Live))
			if c.Manager != "" {
				line += " @" + c.Manager
			}
			if c.IgnoredBy != "" {
				line += " ~" + c.IgnoredBy
			}
			got = append(got, line)
		}
	}
	for _, name := range report.UnusedRules {
		got = append(got, "unused "+name)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func compact(value any) string {
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value)
	return strings.ReplaceAll(string(text), `"`, "")
}

// object returns a manifest. Metadata and content are the insides of flow mappings.
func object(kind, name, metadata, content string) string {
	version := map[string]string{"Widget": "example.com/v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1"}[kind]
	if version == "" {
		version = "v1"
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, %s}, %s}\n", version, kind, name, metadata, content)
}

// applied returns the annotation that kubectl apply leaves for a manifest.
func applied(manifest string) string {
	text, _ := yaml.YAMLToJSON([]byte(manifest))
	return fmt.Sprintf("kubectl.kubernetes.io/last-applied-configuration: %q", text)
}

func managed(manager, fields string) string {
	return "managedFields: [{manager: " + manager + ", operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: " + fields + "}]"
}

func pod(metadata, containers string) string {
	return object("Pod", "p", metadata, "spec: {containers: ["+containers+"]}")
}

func TestManifests(t *testing.T) {
	const (
		tracked = "labels: {app.kubernetes.io/instance: shop}"
		stamp   = "argocd.argoproj.io/tracking-id: 'shop:/ConfigMap:demo/%s'"
	)
	plain := object("ConfigMap", "a", "", "data: {k: v}")
	marked := func(name string) string {
		const mark = "annotations: {driftrules.io/ignore: m, "
		return object("ConfigMap", name, mark+applied(object("ConfigMap", name, mark+"}", ""))+"}", "")
	}
	routes := object("Widget", "w", "", "spec: {routes: [{host: a, weight: 1}, {host: b}]}")
	for name, test := range map[string]struct {
		rules, desired, live string
		want                 []string
	}{
		"a manager is followed into a list": {
			rules:   "rules: [{name: m, managers: [vpa]}]",
			desired: pod("", "{name: app, image: a, workingDir: a}"),
			live: pod(managed("vpa", `{"f:spec": {"f:containers": {'k:{"name":"app"}': {"f:workingDir": {}}}}}`),
				"{name: mesh, image: m}, {name: app, image: b, workingDir: b}"),
			want: []string{"p drifted", "spec.containers[name=app].image a>b", "spec.containers[name=app].workingDir a>b @vpa ~m"},
		},
		"the owner of a whole list, and of an item with two keys": {
			desired: pod("", "{name: app, args: [a], ports: [{containerPort: 80, name: a}]}"),
			live: pod(managed("op", `{"f:spec": {"f:containers": {'k:{"name":"app"}': {"f:args": {},`+
				`"f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {"f:name": {}}}}}}}`),
				"{name: app, args: [a, b], ports: [{containerPort: 80, protocol: TCP, name: b}]}"),
			want: []string{"p drifted", "spec.containers[name=app].args [a]>[a,b] @op",
				"spec.containers[name=app].ports[containerPort=80].name a>b @op"},
		},
		"omitWhen, with a live object that has no uid": {
			rules:   "rules: [{name: zero, target: {kind: Widget}, paths: [spec.off], omitWhen: false}]",
			desired: object("Widget", "a", "", `spec: {"off": false, k: v}`) + object("Widget", "b", "", `spec: {"off": true}`),
			live:    object("Widget", "a", "", "spec: {k: v}") + object("Widget", "b", "", `spec: {"off": false}`),
			want:    []string{"a synced", "spec.off false> ~zero", "b drifted", "spec.off true>false"},
		},
		"omit needs no entry, so Respect does not refuse it": {
			rules:   "onSync: keep\nrules: [{name: o, target: {kind: Widget}, paths: ['spec.routes[*].weight'], omit: true}]",
			desired: routes, live: strings.Replace(routes, "weight: 1", "weight: 5", 1),
			want: []string{"w synced", "spec.routes[0].weight 1>5 ~o"},
		},
		"a default in a custom list shows only beside other drift": {
			rules:   "rules: [{name: w, paths: ['spec.routes[*].weight']}]",
			desired: routes, live: object("Widget", "w", "", "spec: {routes: [{host: a, weight: 5}, {host: b, port: 80}]}"),
			want: []string{"w synced", "spec.routes[0].weight 1>5 ~w"},
		},
		"an ignored item does not shift the index of a later change": {
			rules:   "rules: [{name: first, paths: ['spec.routes[0]']}]",
			desired: routes, live: object("Widget", "w", "", "spec: {routes: [{host: x, weight: 1}, {host: z}]}"),
			want: []string{"w drifted", "spec.routes[1].host b>z", "spec.routes[0].host a>x ~first"},
		},
		"each of two rules for one field has hidden it": {
			rules: "presets: [aggregated-roles]\n" +
				"rules: [{name: one, paths: [/data/k]}, {name: two, paths: [/data]}, {name: idle, paths: [/data/other]}]",
			desired: plain, live: object("ConfigMap", "a", "", "data: {k: w}"),
			want: []string{"a synced", "data.k v>w ~one", "unused aggregated-roles", "unused idle"},
		},
		"of defaults that compile to one expression, the right one is named": {
			rules: "defaults: [{name: label, target: {kind: ConfigMap}, labels: [mode]}, " +
				"{name: key, target: {kind: ConfigMap, labelSelector: mode}, paths: [data.k]}]",
			desired: object("ConfigMap", "a", "labels: {mode: a, z: z}", "data: {k: v, z: z}"),
			live:    object("ConfigMap", "a", "labels: {mode: a, z: z}", "data: {k: w, z: z}"),
			want:    []string{"a synced", "data.k v>w ~key", "unused label"},
		},
		"blocks are for Applications": {
			rules:   "applications: [{select: {}, rules: [{paths: [/data]}]}]",
			desired: plain, live: object("ConfigMap", "a", "", "data: {k: w}"),
			want: []string{"a drifted", "data.k v>w"},
		},
		"order alone": {
			desired: pod("", "{name: a}, {name: b}"), live: pod("", "{name: b}, {name: a}"),
			want: []string{"p drifted", "spec.containers [a,b]>[b,a]"},
		},
		"integers above 2^53": {
			desired: object("Widget", "w", "", "spec: {id: 9007199254740993, k: a}"),
			live:    object("Widget", "w", "", "spec: {id: 9007199254740993, k: b}"),
			want:    []string{"w drifted", "spec.k a>b"},
		},
		"Argo CD's own overrides for CRDs": {
			desired: object("CustomResourceDefinition", "c", "",
				"spec: {group: g, preserveUnknownFields: false}, status: {storedVersions: []}"),
			live: object("CustomResourceDefinition", "c", "", "spec: {group: g}, status: {storedVersions: [v1]}"),
			want: []string{"c synced", "spec.preserveUnknownFields false> ~Argo CD"},
		},
		"hooks have no status, and the last of two manifests counts": {
			desired: object("Pod", "h", "annotations: {helm.sh/hook: test}", "") +
				object("Pod", "s", "annotations: {argocd.argoproj.io/hook: Skip}", "") +
				object("ConfigMap", "a", "", "data: {k: old}") + plain + object("ConfigMap", "b", "", ""),
			live: plain,
			want: []string{"a synced", "b missing"},
		},
		"a custom kind that the cluster keeps without a namespace": {
			desired: object("Widget", "w", "namespace: other", "spec: {k: v}"), live: object("Widget", "w", "uid: u", "spec: {k: v}"),
			want: []string{"w synced"},
		},
		"tracking by label, which overrides a chart's": {
			desired: object("ConfigMap", "a", "labels: {app.kubernetes.io/instance: release}", ""),
			live: object("ConfigMap", "a", tracked+", annotations: {"+applied(object("ConfigMap", "a", tracked, ""))+"}", "") +
				object("ConfigMap", "old", tracked, "") + object("ConfigMap", "foreign", "", "") +
				object("Endpoints", "derived", tracked, "") +
				object("Pod", "child", tracked+", ownerReferences: [{name: a}]", "") +
				object("ConfigMap", "spared", tracked+", annotations: {argocd.argoproj.io/compare-options: IgnoreExtraneous}", ""),
			want: []string{"a synced", "old extra"},
		},
		"tracking that was changed in the cluster": {
			rules:   "rules: [{name: all, labels: ['*']}]",
			desired: object("ConfigMap", "a", "", ""),
			live: object("ConfigMap", "a", "labels: {app.kubernetes.io/instance: thief}, annotations: {"+applied(object("ConfigMap",
				"a", tracked, ""))+"}", ""),
			want: []string{"a drifted", `metadata.labels["app.kubernetes.io/instance"] shop>thief`, "unused all"},
		},
		"tracking by annotation leaves the label to the app": {
			desired: object("ConfigMap", "a", "labels: {app.kubernetes.io/instance: new}", ""),
			live: object("ConfigMap", "a", "labels: {app.kubernetes.io/instance: old}, annotations: {"+fmt.Sprintf(stamp, "a")+"}", "") +
				object("ConfigMap", "old", "annotations: {"+fmt.Sprintf(stamp, "old")+"}", "") +
				object("ConfigMap", "copy", "annotations: {"+fmt.Sprintf(stamp, "a")+"}", ""),
			want: []string{"a drifted", `metadata.labels["app.kubernetes.io/instance"] new>old`, "old extra"},
		},
		"marks that the sidecar has made of a rule, and of one that is gone": {
			rules:   "rules: [{target: {name: a}, paths: [/data/absent]}]",
			desired: object("ConfigMap", "a", "", "") + object("ConfigMap", "b", "", ""),
			live:    marked("a") + marked("b"),
			want:    []string{"a synced", "b drifted", `metadata.annotations["driftrules.io/ignore"] >m`, "unused r:2"},
		},
		"a status that a sync under Respect has applied": {
			desired: object("Widget", "a", "", "") + object("Widget", "b", "", "status: {k: git}"),
			live: object("Widget", "a", "annotations: {"+applied(object("Widget", "a", "", "status: {k: v}"))+"}", "status: {k: v}") +
				object("Widget", "b", "", "status: {k: v}"),
			want: []string{"a synced", "b drifted", "status.k git>v"},
		},
		"server-side apply by annotation": {
			rules:   "rules: [{name: dir, paths: ['spec.containers[name=app].workingDir']}]",
			desired: pod("annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}", "{name: app, image: a, workingDir: a}"),
			live: pod("annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}, "+managed("op",
				`{"f:spec": {"f:hostname": {}}}`),
				"{name: app, image: a, workingDir: b}, {name: mesh, image: m}"),
			want: []string{"p synced", "spec.containers[name=app].workingDir a>b ~dir"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := FromManifests(testutil.Objects(t, test.desired), testutil.Objects(t, test.live), "demo")
			wantLines(t, mustCompare(t, app, test.rules), test.want...)
		})
	}
}

func TestPointersCountTheLiveItems(t *testing.T) {
	app := FromManifests(testutil.Objects(t, pod("", "{name: app, workingDir: a}")),
		testutil.Objects(t, pod("", "{name: mesh}, {name: app}")), "")
	if got := mustCompare(t, app, "").Objects[0].Changes[0].Path; got != "/spec/containers/1/workingDir" {
		t.Errorf("the path is %s", got)
	}
}

func TestPredictions(t *testing.T) {
	const mark = `driftrules.io/ignore: "[{paths: [data.k]}]"`
	synced := applied(object("ConfigMap", "a", "", "data: {k: v}"))
	for name, test := range map[string]struct {
		rules, predicted, live string
		want                   []string
	}{
		"deletions show, and the server's bookkeeping does not": {
			predicted: object("ConfigMap", "a", "uid: u, generation: 2, resourceVersion: '2', annotations: {"+synced+"}, "+
				managed("kubectl", "{}"), "data: {k: v}"),
			live: object("ConfigMap", "a", "uid: u, generation: 1, resourceVersion: '1'", "data: {k: v, gone: x}"),
			want: []string{"a drifted", "data.gone >x"},
		},
		"rules that reach none of the objects are not called unused": {
			rules:     "rules: [{name: k, paths: [/data/k]}, {target: {kind: Service}, paths: [spec.type]}]",
			predicted: object("ConfigMap", "a", "uid: u", "data: {k: v}"), live: object("ConfigMap", "a", "uid: u", "data: {k: w}"),
			want: []string{"a synced", "data.k v>w ~k"},
		},
		"omitWhen accepts any live value": {
			rules:     "rules: [{name: zero, paths: [spec.insecure], omitWhen: false}]",
			predicted: object("Widget", "w", "uid: u", "spec: {insecure: false}"),
			live:      object("Widget", "w", "uid: u", "spec: {insecure: true}"),
			want:      []string{"w synced", "spec.insecure false>true ~zero"},
		},
		"a mark that was put on the live object": {
			rules:     "marks: true",
			predicted: object("ConfigMap", "a", "uid: u, annotations: {"+mark+", "+synced+"}", "data: {k: v}"),
			live:      object("ConfigMap", "a", "uid: u, annotations: {"+mark+", "+synced+"}", "data: {k: w}"),
			want:      []string{"a drifted", "data.k v>w"},
		},
		"a manifest is no prediction": {
			predicted: object("ConfigMap", "a", "", "data: {k: v}"),
			live:      object("ConfigMap", "a", "uid: u, namespace: demo", "data: {k: v, added: x}"),
			want:      []string{"a synced"},
		},
		"one side only": {
			rules:     "marks: true",
			predicted: object("ConfigMap", "new", "", ""), live: object("ConfigMap", "old", "", ""),
			want: []string{"new missing", "old extra"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := FromPrediction(argoapp.Of(testutil.Objects(t, test.predicted), "demo"), testutil.Objects(t, test.live))
			wantLines(t, mustCompare(t, app, test.rules), test.want...)
		})
	}
}

// Every value below holds "hunter", or its base64, "aHVudGVy".
func TestSecretValuesNeverShow(t *testing.T) {
	old := object("Secret", "s", "", "stringData: {k: hunter0}")
	forms := []string{
		old,
		object("Secret", "s", "", ""),
		object("Secret", "s", "", "data: {k: aHVudGVyMQ==, other: aHVudGVyMg==}"),
		object("Secret", "s", "", "data: {k: hunter is not base64}"),
		object("Secret", "s", "", "data: hunter3"),
		object("Secret", "s", "", "data: [{name: hunter4}]"),
		object("Secret", "s", "", "data: [{name: hunter5}, {name: hunter4}]"),
		object("Secret", "s", "", "stringData: {k: {hunter6: hunter6}}"),
		object("Secret", "s", "", "stringdata: {k: hunter7}"),
		object("Secret", "s", "stringData: {k: hunter7}, password: hunter7", ""),
		object("Secret", "s", "data: [{name: hunter7}], labels: {stringData: {k: hunter7}}", ""),
		object("Secret", "s", "data: [{name: hunter8}], annotations: {stringData: {hunter7: hunter7}}", "type: {k: hunter7}"),
		object("Secret", "s", "annotations: {"+applied(old)+"}", "stringData: {k: hunter8}"),
		object("Secret", "s", "annotations: {"+applied(object("Secret", "s", "",
			"data: {k: aHVudGVyOQ==}"))+`, kapp.k14s.io/original: '{"k":"hunter"}'}`, ""),
		object("Secret", "s", "annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}", "data: {k: [hunter]}"),
	}
	comparer, _ := NewComparer(&rules.File{})
	for _, desired := range forms {
		for _, live := range forms {
			a, b := testutil.Objects(t, desired), testutil.Objects(t, live)
			serverSide := FromApplication(argoapp.Of(a, ""), b)
			serverSide.SetStrategy(argoapp.ServerSide)
			for _, app := range []*App{FromManifests(a, b, ""), FromPrediction(argoapp.Of(a, ""), b), serverSide} {
				report, err := comparer.Compare(app)
				if shown := fmt.Sprint(compact(report), err); strings.Contains(shown, "hunter") || strings.Contains(shown, "aHVudGVy") {
					t.Errorf("%s\n%s\nshows %s", desired, live, shown)
				}
			}
		}
	}
	app := FromManifests(testutil.Objects(t, old), testutil.Objects(t, forms[2]), "")
	wantLines(t, mustCompare(t, app, ""), "s drifted", "data.k *** (desired)>*** (live)")
}

func TestMalformedObjectFailsAlone(t *testing.T) {
	objects := testutil.Objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: text}\n"+object("ConfigMap", "a", "", ""))
	report := mustCompare(t, FromManifests(objects, objects, ""), "")
	if wantLines(t, report, "a synced"); len(report.Failures) != 1 || !strings.Contains(report.Failures[0].Message, "cannot be compared") {
		t.Errorf("got %v", report.Failures)
	}
}

// Many plain pointers bypass Argo CD's normalizer, and must leave what it leaves.
func TestManyPointersAsInArgoCD(t *testing.T) {
	entry := stored.Entry{Group: "*", Kind: "Widget", JSONPointers: []string{
		"/spec/a~1b", "/spec/list/0", "/spec/list/0/k", "/spec/list/k", "/spec/list/-", "/spec/text/k", "/spec/none", "/spec/none/k",
		"/spec/map/k", "/spec/7", "spec/kept", "/", "", "/spec//kept", "/spec/~01",
	}}
	other := stored.Entry{Group: "*", Kind: "Widget", Name: "other", JSONPointers: slices.Repeat([]string{"/spec/kept"}, manyIgnores)}
	got := testutil.Objects(t, object("Widget", "w", "",
		"spec: {a/b: 1, list: [{k: 1}, {k: 2, m: 2}], text: t, none: null, map: {k: 1}, '7': 1, kept: 1, '~1': 1}"))[0]
	want := got.DeepCopy()
	bypassing, err := engine{}.normalizer(storedIn("", entry, other), true)
	argo, argoErr := normalizers.NewIgnoreNormalizer([]stored.Entry{entry, other}, nil, patience)
	if err := errors.Join(err, argoErr, bypassing.Normalize(got), argo.Normalize(want)); err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}
