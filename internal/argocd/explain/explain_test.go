package explain

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

// sides marks, as <desired|live>, where the two copies of a manifest differ.
var sides = regexp.MustCompile(`<([^<>|]*)\|([^<>|]*)>`)

const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
 spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {
  spec: {type: object, properties: {color: {type: string}, policy: {type: string, default: lru}, routes: {type: array, items: {
   type: object, properties: {host: {type: string}, action: {type: string, default: replace}}}}}}}}}}]}}`

func widget(metadata, spec string) string {
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, %s}, spec: {%s}}", metadata, spec)
}

// managed gives the live object a manager of some fields of its spec.
func managed(manager, operation string, fields ...string) string {
	return fmt.Sprintf(`<|managedFields: [{manager: %s, operation: %s, apiVersion: example.com/v1, fieldsType: FieldsV1, `+
		`fieldsV1: {"f:spec": {"f:%s": {}}}}]>`, manager, operation, strings.Join(fields, `": {}, "f:`))
}

func lastApplied(spec string) string {
	return `<|annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"example.com/v1","kind":"Widget",` +
		`"metadata":{"name":"w"},"spec":` + spec + `}'}>`
}

// brief gives a change as "FIELD CAUSE: CURE; CURE".
func brief(t *testing.T, change compare.Change) string {
	t.Helper()
	var cures []string
	for _, cure := range change.Cures {
		text := string(cure.Strategy) + cure.Preset
		for _, operation := range cure.Patch {
			text += strings.TrimSpace(fmt.Sprintf("%s %s %s", operation.Op, operation.Path, operation.Value))
		}
		if rule := cure.Rule; rule != nil {
			text = strings.TrimSpace(fmt.Sprintf("%s ignore %s %s", text, rule.Paths[0], rule.DefaultsTo))
		}
		cures = append(cures, text)
	}
	if change.Advice == "" {
		t.Errorf("%s has no advice", change.Field)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s: %s", change.Field, change.Cause, strings.Join(cures, "; ")))
}

func TestCausesAndCures(t *testing.T) {
	applied := func(fields ...string) string { return managed("argocd-controller", "Apply", fields...) }
	const autoscaler = "\n---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, " +
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}"
	for name, test := range map[string]struct {
		manifests, again string
		noSchema, ssa    bool
		want, refusal    string
	}{
		"a default in a list": {
			manifests: widget(applied("routes"), "<|policy: lru,> routes: [{host: a, <|action: replace>}]"), ssa: true,
			want: `spec.routes[0].action default: add /spec/routes/0/action "replace"; server-side; ignore spec.routes[*].action "replace"`,
		},
		"a likely default, without a schema": {
			manifests: widget(applied("routes"), "routes: [{host: a, <|weight: 1>}]"), ssa: true, noSchema: true,
			want: "spec.routes[0].weight default: add /spec/routes/0/weight 1; ignore spec.routes[*].weight 1",
		},
		"a value that Git has taken from a list": {
			manifests: widget(applied("routes"), "<|policy: lru,> routes: [{action: keep, <|host: a>}]"), ssa: true,
			want: "spec.routes[0].host pending:", refusal: "sync it",
		},
		"a default that Git no longer spells out": {
			manifests: widget(lastApplied(`{"color":"a","policy":"lru"}`), "color: a, <|policy: lru>"), want: "spec.policy pending:",
			refusal: "sync it",
		},
		"a field that Git has added, under server-side apply": {
			manifests: widget(applied("policy"), "policy: lru, <color: red|>"), ssa: true, want: "spec.color pending:", refusal: "sync it",
		},
		"a password that Git has changed": {
			manifests: `{apiVersion: v1, kind: Secret, <stringData: {pw: new}|data: {pw: b2xk}>, metadata: {name: a, <|annotations: ` +
				`{kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"Secret","stringData":{"pw":"old"}}'}>}}`,
			again: "{apiVersion: v1, kind: Secret, stringData: {pw: new}, metadata: {name: a}}",
			want:  "data.pw pending:", refusal: "sync it",
		},
		"a duration in another spelling, under server-side apply": {
			manifests: widget(applied("ttl"), "ttl: <1h|1h0m0s>"), ssa: true, noSchema: true,
			want: `spec.ttl respelt: replace /spec/ttl "1h0m0s"`, refusal: "mean the same",
		},
		"a misspelt field": {
			manifests: widget("", "policy: lru, <colour: red|>"), want: "spec.colour dropped: remove /spec/colour",
			refusal: "did you mean color?",
		},
		"a misspelt field of a built-in kind": {
			manifests: "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a}, spec: {group: a, <versionn: v1|>}}",
			want:      "spec.versionn dropped:", refusal: "did you mean version?",
		},
		"a field that may be misspelt": {
			manifests: widget("", "a: 1, <colour: red|>"), noSchema: true, want: "spec.colour controller:", refusal: "--crds",
		},
		"an address that the server picks": {
			manifests: `{apiVersion: v1, kind: Service, metadata: {name: s, ` +
				`<|annotations: {kubectl.kubernetes.io/last-applied-configuration: ` +
				`'{"apiVersion":"v1","kind":"Service","spec":{"clusterIP":""}}'}>}, spec: {clusterIP: <""|10.0.0.9>}}`,
			want: `spec.clusterIP default: remove /spec/clusterIP; ignore spec.clusterIP`,
		},
		"a duration in its long form": {
			manifests: widget("", "every: <90m|1h30m0s>"), noSchema: true, want: `spec.every respelt: replace /spec/every "1h30m0s"`,
			refusal: "mean the same",
		},
		"two versions that are one number": {
			manifests: widget("", `v: <"1.10"|"1.1">`), noSchema: true, want: "spec.v controller: ignore spec.v",
		},
		"another order": {
			manifests: widget("", "items: [<{n1: 1}, {n1: 2}|{n1: 2}, {n1: 1}>]"), noSchema: true,
			want: `spec.items[0].n1 respelt: replace /spec/items [{"n1":2},{"n1":1}]`, refusal: "only the order",
		},
		"a change by hand": {
			manifests: widget(managed("kubectl-edit", "Update", "color"), "policy: lru, color: <a|b>"), want: "spec.color manual:",
			refusal: "by hand",
		},
		"a controller": {
			manifests: widget(managed("painter", "Update", "color"), "policy: lru, color: <a|b>"),
			want:      "spec.color controller: ignore spec.color",
		},
		"a preset, and the rule beside it": {
			manifests: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: <2|7>}}" + autoscaler,
			want:      "spec.replicas controller: autoscaled-replicas ignore spec.replicas",
		},
		"a made-up value": {
			manifests: widget(lastApplied(`{"color":"b"}`), "color: <a|b>, <|policy: lru>"), again: widget("", "color: c"),
			want: "spec.color random: ignore spec.color",
		},
		"a checksum that two renders agree on": {
			manifests: widget(lastApplied(`{"annotations":{"checksum":"b"}}`), "annotations: {checksum: <a|b>}"), noSchema: true,
			again: widget("", "annotations: {checksum: a}"), want: "spec.annotations.checksum pending:", refusal: "sync it",
		},
		"an image in a variable": {
			manifests: widget("", "env: [{name: RELATED_IMAGE_DB, value: <a|b>}]"), noSchema: true,
			want: "spec.env[name=RELATED_IMAGE_DB].value controller:", refusal: "an image",
		},
		"an image in Helm values": {
			manifests: widget("", `values: "image:\n  tag: <a|b>"`), noSchema: true, want: "spec.values controller:", refusal: "an image",
		},
	} {
		t.Run(name, func(t *testing.T) {
			application := argoapp.Of(testutil.Objects(t, sides.ReplaceAllString(test.manifests, "$1")), "demo")
			if !test.noSchema {
				application.CRDs = testutil.Objects(t, widgets)
			}
			if test.ssa {
				application.SetStrategy(argoapp.StructuredMerge)
			}
			app := compare.FromApplication(application, testutil.Objects(t, sides.ReplaceAllString(test.manifests, "$2")))
			if test.again != "" {
				app.RenderAgain = func() ([]*unstructured.Unstructured, error) { return testutil.Objects(t, test.again), nil }
			}
			explainer, err := New(&rules.File{})
			testutil.Must(t, err)
			x, err := explainer.Explain(t.Context(), app)
			testutil.Must(t, err)
			if len(x.Drifts) == 0 {
				t.Fatalf("no drift in %+v", x.Report)
			}
			if difference := cmp.Diff(test.want, brief(t, x.Report.Objects[0].Changes[0])); difference != "" {
				t.Errorf("-want +got:\n%s", difference)
			}
			if got := x.Drifts[0].Refusal; !strings.Contains(got, test.refusal) || (got == "") != (test.refusal == "") {
				t.Errorf("the refusal is %q, want %q", got, test.refusal)
			}
		})
	}
}

func TestRuleInJSON(t *testing.T) {
	rule := rules.Rule{Target: rules.Target{Kind: "Route", Name: "no"}, Paths: []string{"spec.a[*].b"}, DefaultsTo: []byte(`{"k":"on"}`)}
	text, err := json.Marshal(compare.Cure{Kind: compare.RuleCure, Rule: &compare.Rule{Rule: rule}})
	const want = `{"kind":"rule","rule":{"defaultsTo":{"k":"on"},"paths":["spec.a[*].b"],"target":{"kind":"Route","name":"no"}}}`
	if string(text) != want {
		t.Errorf("got %s (%v), want %s", text, err, want)
	}
}
