package controller

import (
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/pkg/rules"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var expand = strings.NewReplacer(
	"$RULE", "{target: {kind: Deployment}, paths: [spec.replicas]}",
	"$ENTRY", "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}",
	"$RESPECT", "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}",
).Replace

func parseObject(t failer, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(expand(text)), object))
	return object
}

func application(t failer, spec string) *unstructured.Unstructured {
	t.Helper()
	const metadata = "metadata: {name: shop, namespace: argocd, resourceVersion: '1'}"
	return parseObject(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, "+metadata+", spec: {"+spec+"}}")
}

func parseRules(t failer, content string) *rules.File {
	t.Helper()
	file, err := rules.Parse("driftrules.yaml", []byte("{version: 1, "+expand(content)+"}"))
	must(t, err)
	return file
}

// block returns a file with one block, which selects the Application "shop".
func block(content string) string { return "applications: [{select: {name: shop}, " + content + "}]" }

func noAPI(*argoapp.App) error { return nil }

func failing(err error) readFunc {
	return func(*argoapp.App) error { return err }
}

// deployments returns one for each metadata.
func deployments(t *testing.T, metadata ...string) readFunc {
	var objects []*unstructured.Unstructured
	for _, fields := range metadata {
		objects = append(objects, parseObject(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {"+fields+"}, spec: {replicas: 1}}"))
	}
	return func(app *argoapp.App) error {
		app.Objects = objects
		return nil
	}
}

// step decides on the Application as the cache holds it, and patches the whole one with the API server's library.
func step(t failer, file *rules.File, app *unstructured.Unstructured, desired readFunc) (decision, error) {
	t.Helper()
	cached := app.DeepCopy()
	slim(cached)
	d, refusal := decide(file, cached, desired)
	if d.change.Patch != nil {
		text, err := app.MarshalJSON()
		must(t, err)
		text, err = jsonpatch.MergePatch(text, d.change.Patch)
		must(t, err)
		must(t, app.UnmarshalJSON(text))
	}
	return d, refusal
}

func wantSpec(t *testing.T, app *unstructured.Unstructured, spec string) {
	t.Helper()
	if diff := cmp.Diff(application(t, spec).Object["spec"], app.Object["spec"]); diff != "" {
		t.Errorf("spec (-want +got):\n%s", diff)
	}
}

func TestDecide(t *testing.T) {
	const mark = "annotations: {driftrules.io/ignore: '[{paths: [spec.replicas]}]'}"
	const fatal = "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/metadata/managedFields]}]"
	for name, test := range map[string]struct {
		spec, rules string
		desired     readFunc
		want        string
	}{
		"a rule":          {"", block("rules: [$RULE]"), noAPI, "ignoreDifferences: [$ENTRY]"},
		"keep":            {"", block("onSync: keep, rules: [$RULE]"), noAPI, "ignoreDifferences: [$ENTRY], $RESPECT"},
		"top-level rules": {"", "onSync: keep, rules: [$RULE]", noAPI, ""},
		"by destination": {"destination: {name: prod}", "applications: [{select: {destination: prod, namespace: argocd}, rules: [$RULE]}]",
			noAPI, "destination: {name: prod}, ignoreDifferences: [$ENTRY]"},
		"another project":         {"project: a", "applications: [{select: {project: b}, rules: [$RULE]}]", noAPI, "project: a"},
		"hand-written first":      {keptReplicas, keepReplicas, noAPI, keptReplicas},
		"Respect before any mark": {"", block("onSync: keep, marks: true"), deployments(t, "name: web"), "$RESPECT"},
		"Respect before Git":      {"", block("onSync: keep, marks: true, rules: [$RULE]"), failing(live.ErrNotCompared), "$RESPECT"},
		"unless it would harm":    {fatal, block("onSync: keep"), failing(live.ErrNotCompared), fatal},
		"nothing without keep":    {"", block("rules: [$RULE]"), failing(live.ErrUnreachable), ""},
		"marks not accepted":      {"", block("onSync: overwrite"), deployments(t, "name: web, "+mark), ""},
		"a mark and its annotation": {"", block("marks: true"), deployments(t, "name: web, "+mark, "name: db"),
			"ignoreDifferences: [{group: apps, kind: Deployment, name: web, " +
				"jsonPointers: [/metadata/annotations/driftrules.io~1ignore, /spec/replicas]}]"},
		"Argo CD's mark": {"", block("marks: true"),
			deployments(t, "name: web, annotations: {argocd.argoproj.io/ignore-differences: 'jsonPointers: [/spec/paused]'}"),
			"ignoreDifferences: [{group: apps, kind: Deployment, name: web, " +
				"jsonPointers: [/metadata/annotations/argocd.argoproj.io~1ignore-differences, /spec/paused]}]"},
		"Git decides": {"", block("rules: [{target: {labelSelector: tier=web}, paths: [spec.replicas]}]"),
			deployments(t, "name: web, labels: {tier: web}", "name: db"),
			"ignoreDifferences: [{group: apps, kind: Deployment, name: web, jsonPointers: [/spec/replicas]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			app := application(t, test.spec)
			_, err := step(t, parseRules(t, test.rules), app, test.desired)
			must(t, err)
			wantSpec(t, app, test.want)
			if d, _ := step(t, parseRules(t, test.rules), app, test.desired); d.change.Patch != nil {
				t.Errorf("a second pass writes %s", d.change.Patch)
			}
			// Leaving needs no manifests.
			_, err = step(t, parseRules(t, ""), app, failing(live.ErrUnreachable))
			must(t, err)
			wantSpec(t, app, test.spec)
		})
	}
}

func TestTroubleRemovesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		rules   string
		desired readFunc
		state   state
		message string
	}{
		"an outage":         {block("onSync: overwrite"), failing(live.ErrUnreachable), waiting, "cannot read"},
		"a ComparisonError": {block("onSync: keep"), failing(live.ErrNotCompared), waiting, "no good comparison"},
		"an empty render":   {block("marks: true"), failing(argoapp.ErrEmpty), waiting, "no objects"},
		"marks without API": {block("marks: true"), noAPI, refused, "until --server"},
		"a bad mark": {block("marks: true"),
			deployments(t, "name: web, annotations: {driftrules.io/ignore: '[{pahts: [x]}]'}"), refused, "[invalid-mark]"},
		"a frozen list": {block("onSync: keep, rules: [{target: {group: example.com, kind: Route}, paths: ['spec.rules[*].weight']}]"),
			noAPI, refused, "[frozen-list]"},
		"a harmful default": {block("onSync: keep") + ", defaults: [{target: {kind: Service}, paths: [metadata.managedFields]}]",
			noAPI, refused, "[breaks-sync]"},
		"two onSync values": {"applications: [{select: {name: shop}, onSync: keep}, {select: {name: sh*}, onSync: overwrite}]",
			noAPI, refused, "[sync-conflict]"},
	} {
		t.Run(name, func(t *testing.T) {
			app := application(t, "")
			_, err := step(t, parseRules(t, block("onSync: keep, rules: [$RULE]")), app, noAPI)
			must(t, err)
			d, err := step(t, parseRules(t, test.rules), app, test.desired)
			o := completed(d)
			if err != nil {
				o = refusal(err)
			}
			if d.change.Patch != nil || o.state != test.state || !strings.Contains(o.message, test.message) {
				t.Errorf("got the patch %s and %+v", d.change.Patch, o)
			}
		})
	}
}

// The controller's Respect must not count as the Application's, which overwrite would contradict.
func TestKeepBecomesOverwrite(t *testing.T) {
	app := application(t, "")
	_, err := step(t, parseRules(t, block("onSync: keep, rules: [$RULE]")), app, noAPI)
	must(t, err)
	d, err := step(t, parseRules(t, block("onSync: overwrite, rules: [$RULE]")), app, noAPI)
	must(t, err)
	wantSpec(t, app, "ignoreDifferences: [$ENTRY]")
	if got, want := describe(d), "ignoreDifferences: 0 added, 0 removed, 1 managed; RespectIgnoreDifferences=true removed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRespectMeetsArgoCDConfig(t *testing.T) {
	overrides := stored.Overrides{
		"apps/Deployment": {IgnoreDifferences: v1alpha1.OverrideIgnoreDiff{JSONPointers: []string{"/metadata/managedFields"}}},
	}
	read := func(app *argoapp.App) error {
		app.Overrides = overrides.Entries()
		return deployments(t, "name: web")(app)
	}
	for content, wantRefused := range map[string]bool{
		block("onSync: keep, rules: [$RULE]"):                       true,
		block("onSync: overwrite, rules: [$RULE]"):                  false,
		block("onSync: keep, rules: [$RULE], allow: [breaks-sync]"): false,
		keepReplicas + ", defaults: [{target: {kind: Deployment}, paths: [metadata.managedFields], allow: [breaks-sync]}]": false,
	} {
		if _, err := step(t, parseRules(t, content), application(t, ""), read); (err != nil) != wantRefused {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
