package predict

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

func TestMain(m *testing.M) {
	render.RunIfWorker()
	os.Exit(m.Run())
}

var must = testutil.Must

func newRenderer(t *testing.T) *render.Renderer {
	t.Helper()
	renderer, err := render.New(testutil.Settings(t, nil))
	must(t, err)
	t.Cleanup(renderer.Close)
	return renderer
}

func sourceOf(renderer *render.Renderer, dir string, strategy argoapp.Strategy) []Source {
	return []Source{{Load: func(ctx context.Context, edited render.Edited) (*argoapp.App, render.Trace, error) {
		objects, trace, err := renderer.Traced(ctx, dir, render.Request{Env: map[string]string{"ARGOCD_APP_NAMESPACE": "demo"}}, edited)
		app := argoapp.Of(objects, "demo")
		if strategy != argoapp.ClientSide {
			app.SetStrategy(argoapp.StructuredMerge)
			app.SetStrategy(strategy)
		}
		return app, trace, err
	}}}
}

func predictWith(t *testing.T, rulesText string, installed []*unstructured.Unstructured, sources []Source) (*Predictor, *Prediction) {
	t.Helper()
	file, err := rules.Parse("rules", []byte("version: 1\n"+rulesText))
	must(t, err)
	predictor, err := New(file, installed, settings.DefaultLimits())
	must(t, err)
	prediction, err := predictor.Predict(t.Context(), sources)
	must(t, err)
	if len(prediction.Failures) > 0 {
		t.Fatal(prediction.Failures)
	}
	return predictor, prediction
}

// having lists the objects with a status, as Kind/name.
func having(p *Prediction, status compare.Status) (names []string) {
	for _, object := range p.Objects {
		if object.Status == status {
			names = append(names, object.Kind+"/"+object.Name)
		}
	}
	slices.Sort(names)
	return names
}

// TestRecordedVerdicts holds each prediction to what a real Argo CD showed, and then uses each kind of cure.
func TestRecordedVerdicts(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/predictions/*/expect.yaml")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	renderer := newRenderer(t)
	for _, path := range files {
		var expected struct{ Drifted map[argoapp.Strategy]any }
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, yaml.Unmarshal(text, &expected))
		crds, _ := os.ReadFile(filepath.Join(path, "../crds.yaml")) // most cases have none
		installed := testutil.Objects(t, string(crds))
		for strategy, want := range expected.Drifted {
			t.Run(filepath.Base(filepath.Dir(path))+"/"+string(strategy), func(t *testing.T) {
				dir := filepath.Join(t.TempDir(), "app")
				must(t, os.CopyFS(dir, os.DirFS(filepath.Join(path, "../app"))))
				predictor, got := predictWith(t, "", installed, sourceOf(renderer, dir, strategy))
				if message, fails := want.(string); fails {
					wantRejected(t, got, message)
					return
				}
				var drifted []string
				for _, name := range want.([]any) {
					drifted = append(drifted, name.(string))
				}
				if difference := cmp.Diff(drifted, having(got, compare.Drifted), cmpopts.EquateEmpty()); difference != "" ||
					len(having(got, compare.Synced))+len(drifted) != len(got.Objects) {
					t.Fatalf("-want +got:\n%s\nin %+v", difference, got.Objects)
				}
				cures := curesOf(got)
				if len(drifted) > 0 && len(cures) == 0 {
					t.Fatal("there is no cure")
				}
				for _, kind := range []compare.CureKind{compare.RuleCure, compare.StrategyCure, compare.EditCure} {
					var after *Prediction
					switch {
					case cures[kind] == nil:
						continue
					case kind == compare.RuleCure:
						_, after = predictWith(t, rulesOf(t, cures[kind]), installed, sourceOf(renderer, dir, strategy))
					case kind == compare.StrategyCure:
						_, after = predictWith(t, "", installed, sourceOf(renderer, dir, cures[kind][0].Strategy))
					default:
						_, _, err := predictor.Fix(t.Context(), got, got.sources)
						must(t, err)
						_, after = predictWith(t, "", installed, sourceOf(renderer, dir, strategy))
					}
					if after.Fails(true) {
						t.Errorf("the cure %s leaves %+v", kind, after.Objects)
					}
				}
			})
		}
	}
}

// wantRejected wants the objects and the fields that Argo CD's message names.
func wantRejected(t *testing.T, p *Prediction, message string) {
	t.Helper()
	for _, object := range p.Objects {
		isNamed := strings.Contains(message, `"`+object.Name+`"`) || strings.Contains(message, "/"+object.Name+";")
		if isNamed != (object.Status == compare.Rejected) || isNamed && !strings.Contains(message, object.Field+":") {
			t.Errorf("%+v does not go with: %s", object, message)
		}
	}
}

func curesOf(p *Prediction) map[compare.CureKind][]compare.Cure {
	cures := map[compare.CureKind][]compare.Cure{}
	for _, object := range p.Objects {
		for _, change := range object.Changes {
			for _, cure := range change.Cures {
				cures[cure.Kind] = append(cures[cure.Kind], cure)
			}
		}
	}
	return cures
}

func rulesOf(t *testing.T, cures []compare.Cure) string {
	t.Helper()
	var all []*compare.Rule
	for _, cure := range cures {
		all = append(all, cure.Rule)
	}
	text, err := json.Marshal(all)
	must(t, err)
	return "rules: " + string(text)
}

func TestStatuses(t *testing.T) {
	const (
		deployment = "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {%s}}\n"
		autoscaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, " +
			"spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n"
		role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sum}, %s" +
			"aggregationRule: {clusterRoleSelectors: [{matchLabels: {%s}}]}}\n"
		webhook = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s}, " +
			"webhooks: [{name: a.example.com, %s}]}\n"
		injected = "v, annotations: {cert-manager.io/inject-ca-from: a/b}"
		view     = `rbac.authorization.k8s.io/aggregate-to-view: "true"`
	)
	renderer := newRenderer(t)
	for name, test := range map[string]struct {
		template, rules string
		want            compare.Status
		says            string
	}{
		"autoscaled": {
			template: fmt.Sprintf(deployment, "replicas: 1") + autoscaler, want: compare.Likely, says: "another value",
		},
		"autoscaled, without a count": {template: fmt.Sprintf(deployment, "") + autoscaler, want: compare.Synced},
		"autoscaled, under the preset": {
			template: fmt.Sprintf(deployment, "replicas: 1") + autoscaler, rules: "presets: [autoscaled-replicas]", want: compare.Synced,
			says: `"ignoredBy":"autoscaled-replicas"`,
		},
		"not autoscaled":             {template: fmt.Sprintf(deployment, "replicas: 1"), want: compare.Synced},
		"an injected CA":             {template: fmt.Sprintf(webhook, injected, "clientConfig: {caBundle: Cg==}"), want: compare.Likely},
		"an injected CA, left out":   {template: fmt.Sprintf(webhook, injected, "clientConfig: {}"), want: compare.Synced},
		"Istio's validator":          {template: fmt.Sprintf(webhook, "istio-validator-a", "failurePolicy: Ignore"), want: compare.Likely},
		"Istio's validator, on":      {template: fmt.Sprintf(webhook, "istio-validator-a", "failurePolicy: Fail"), want: compare.Synced},
		"a role that nothing fills":  {template: fmt.Sprintf(role, "rules: [], ", "a: b"), want: compare.Synced},
		"a role that built-ins fill": {template: fmt.Sprintf(role, "rules: [], ", view), want: compare.Drifted, says: aggregator},
		"a role without rules":       {template: fmt.Sprintf(role, "", view), want: compare.Synced},
		"an unknown kind": {
			template: "{apiVersion: example.com/v1, kind: Policy, metadata: {name: p}}", want: compare.Unknown, says: "--crds",
		},
		"a misspelt kind": {
			template: "{apiVersion: v1, kind: Configmap, metadata: {name: c}}", want: compare.Unknown, says: "own ConfigMap",
		},
		"a made-up value in an unknown kind": {
			template: "{apiVersion: example.com/v1, kind: Policy, metadata: {name: p}, spec: {id: {{ uuidv4 }} }}", want: compare.Drifted,
		},
		"the time":       {template: testutil.ConfigMap("c", "'{{ now | unixEpoch }}'"), want: compare.Drifted, says: `"cause":"random"`},
		"a made-up name": {template: testutil.ConfigMap("c-{{ randNumeric 20 }}", "a"), want: compare.Drifted, says: "metadata.name"},
		"lookup": {
			template: testutil.ConfigMap("c", `{{ lookup "v1" "Secret" "a" "b" | default (randAlpha 20) }}`), want: compare.Drifted,
		},
		"a wrong type": {template: fmt.Sprintf(deployment, "replicas: many"), want: compare.Rejected, says: `"field":"spec.replicas"`},
		"a Secret's value": {
			template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: hunter{{ randAlpha 20 }} }}",
			want:     compare.Drifted,
		},
	} {
		for _, strategy := range []argoapp.Strategy{argoapp.ClientSide, argoapp.StructuredMerge, argoapp.ServerSide} {
			if name == "the time" && strategy != argoapp.ClientSide {
				continue // it waits for the clock
			}
			t.Run(name+"/"+string(strategy), func(t *testing.T) {
				_, p := predictWith(t, test.rules, nil, sourceOf(renderer, testutil.Template(test.template).Write(t), strategy))
				text, err := json.Marshal(p.Report)
				must(t, err)
				if p.Objects[0].Status != test.want || !strings.Contains(string(text), test.says) ||
					strings.Contains(string(text), "aHVudGVy") {
					t.Errorf("want %s and %q in %s", test.want, test.says, text)
				}
			})
		}
	}
}

// An anchor makes one edit reach a second field, where the default is not the same.
func TestFixKeepsWhatTheClusterStores(t *testing.T) {
	const (
		list = "{type: array, items: {type: object, properties: {host: {type: string}, port: {type: integer, default: %d}}}}"
		crd  = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: proxies.example.com}, spec: {
  group: example.com, names: {kind: Proxy}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {
  spec: {type: object, properties: {http: ` + list + `, https: ` + list + `}}}}}}]}}`
		proxy = "apiVersion: example.com/v1\nkind: Proxy\nmetadata: {name: %s}\nspec:\n  http: &hosts [{host: a%s}]\n"
	)
	shared := fmt.Sprintf(proxy, "shared", "") + "  https: *hosts\n"
	dir := testutil.Files{"shared.yaml": shared, "single.yaml": fmt.Sprintf(proxy, "single", "")}.Write(t)
	installed := testutil.Objects(t, "---\n"+fmt.Sprintf(crd, 80, 443))
	predictor, before := predictWith(t, "", installed, sourceOf(newRenderer(t), dir, argoapp.StructuredMerge))
	after, edits, err := predictor.Fix(t.Context(), before, before.sources)
	must(t, err)
	for name, want := range map[string]string{"shared.yaml": shared, "single.yaml": fmt.Sprintf(proxy, "single", ", port: 80")} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds:\n%s\nwant:\n%s", name, got, want)
		}
	}
	testutil.WantError(t, edits[0].Skipped, "would change what the cluster stores")
	if got := having(after, compare.Drifted); !slices.Equal(got, []string{"Proxy/shared"}) {
		t.Errorf("%v are left", got)
	}
}
