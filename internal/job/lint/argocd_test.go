package lint_test

import (
	"reflect"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
)

// cluster has every field that the entries below mean to name.
const cluster = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations: {example.com/owner: a, build-id: b, plain: c}
  finalizers: [example.com/hold]
spec:
  replicas: 2
  template:
    metadata:
      annotations: {checksum/config: a}
    spec:
      containers:
        - {name: app, image: app, resources: {limits: {nvidia.com/gpu: 1}}, env: [{name: A, value: a}], ports: [{containerPort: 80}]}
      volumes: [{name: a}, {name: b}]
---
{apiVersion: v1, kind: Secret, metadata: {name: tls, namespace: shop}, data: {tls.key: YQ==, token: YQ==}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {app.yaml: "port: 80", "0": a}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: NodePort}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:view"}, rules: [{verbs: [get]}]}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com}, spec: {scope: Cluster}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, namespace: shop},
  spec: {replicas: 1, podAnnotations: {example.com/a: b}}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {traffic: [{percent: 1}]}}
---
{apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {name: db, namespace: shop},
  spec: {nodeSelector: {terms: {a: b}}, hosts: {a.example.com: {port: 1}}}}
`

// refusals turns a helper's failure into a panic, so that a test can expect Argo CD to refuse.
type refusals struct{ testing.TB }

func (r refusals) Fatalf(string, ...any) { panic(r) }

// hasEffect reports whether Argo CD accepts an Application or argocd-cm, and then ignores something in the cluster.
func hasEffect(t *testing.T, text string) (effect bool) {
	t.Helper()
	objects := testutil.Objects(t, cluster)
	defer func() {
		if cause := recover(); cause != nil && cause != (refusals{t}) {
			panic(cause)
		}
	}()
	entries, overrides := load(refusals{t}, text)
	normalize := testutil.Normalizer(refusals{t}, entries, overrides)
	for _, object := range objects {
		key := kube.KeyOf(object)
		_, ignored := argodiff.NewIgnoreDiffConfig(entries, overrides).HasIgnoreDifference(key.Group, key.Kind, key.Name, key.Namespace)
		if ignored != nil && len(ignored.ManagedFieldsManagers) > 0 || !reflect.DeepEqual(normalize(object), object) {
			return true
		}
	}
	return false
}

// load reads as the API server does: names are exact, unknown fields are dropped, and wrong types are refused.
func load(t testing.TB, text string) ([]v1alpha1.ResourceIgnoreDifferences, map[string]v1alpha1.ResourceOverride) {
	var object struct {
		Spec v1alpha1.ApplicationSpec `json:"spec"`
		Data map[string]string        `json:"data"`
	}
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(encoded, &object)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	for key := range object.Data {
		if len(validation.IsConfigMapKey(key)) > 0 {
			t.Fatalf("illegal key")
		}
	}
	if object.Data == nil {
		return object.Spec.IgnoreDifferences, nil
	}
	return nil, testutil.Overrides(t, object.Data)
}

type verdict bool

const (
	corrected verdict = true
	left      verdict = false
)

type deadCase struct {
	checks string
	fix    verdict
	text   string
}

func (c deadCase) run(t *testing.T, text string) {
	t.Run(c.text, func(t *testing.T) {
		t.Parallel()
		wantChecks(t, errorsIn(findings(t, text)), c.checks)
		if hasEffect(t, text) {
			t.Error("it works in Argo CD")
		}
		switch after := fixed(t, text); {
		case c.fix == left && after != text:
			t.Errorf("--fix guessed:\n%s", after)
		case c.fix == corrected && (!hasEffect(t, after) || len(errorsIn(findings(t, after))) > 0):
			t.Errorf("it is still dead after --fix:\n%s", after)
		}
	})
}

func wantAlive(t *testing.T, name, text string) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		wantChecks(t, errorsIn(findings(t, text)), "")
		if !hasEffect(t, text) {
			t.Error("it does nothing in Argo CD")
		}
	})
}

const (
	replicas   = ", jsonPointers: [/spec/replicas]}"
	token      = ", jsonPointers: [/data/token]}"
	deployment = "{group: apps, kind: Deployment, "
)

func pointer(text string) string { return deployment + "jsonPointers: ['" + text + "']}" }
func jq(text string) string      { return deployment + "jqPathExpressions: ['" + text + "']}" }

func TestDeadEntries(t *testing.T) {
	for _, c := range []deadCase{
		{"missing-group", corrected, "{kind: Deployment" + replicas},
		{"missing-group", corrected, `{group: "", kind: Deployment` + replicas},
		{"missing-group", left, "{kind: Rollout" + replicas},
		{"missing-group", left, "{kind: Widget" + replicas},
		{"missing-group", left, "{kind: 'Deploy*'" + replicas},
		{"versioned-group", corrected, "{group: apps/v1, kind: Deployment" + replicas},
		{"versioned-group", corrected, "{group: argoproj.io/v1alpha1, kind: Rollout" + replicas},
		{"versioned-group", corrected, "{group: v1, kind: Secret" + token},
		{"versioned-group", corrected, "{group: v1, kind: Deployment" + replicas},
		{"versioned-group", left, "{group: apps/v1, kind: Secret" + token},
		{"wrong-group", corrected, "{group: core, kind: Secret" + token},
		{"wrong-group", corrected, "{group: Apps, kind: Deployment" + replicas},
		{"wrong-group", left, "{group: apps, kind: Secret" + token},
		{"wrong-group", left, "{group: app, kind: Deployment" + replicas},
		{"wrong-group", left, "{group: apps.k8s.io, kind: Deployment" + replicas},
		{"wrong-group", left, "{group: 'apps/*', kind: Deployment" + replicas},
		{"wrong-group", left, "{group: '.*', kind: Deployment" + replicas},
		{"wrong-group", left, "{group: '[a', kind: Deployment" + replicas},
		{"wrong-group", left, "{group: apps, kind: DeploymentConfig" + replicas},
		{"wrong-group", left, "{group: apps, kind: Rollout" + replicas},
		{"wrong-group", left, "{group: argoproj.io, kind: Deployment" + replicas},
		{"wrong-group", left, "{group: argopro.io, kind: Rollout" + replicas},
		{"wrong-group", left, "{group: example.com, kind: CustomResourceDefinition, jsonPointers: [/spec/scope]}"},
		{"wrong-kind", corrected, "{group: apps, kind: deployment" + replicas},
		{"wrong-kind", corrected, "{group: '*', kind: Deployments" + replicas},
		{"wrong-kind", corrected, "{group: argoproj.io, kind: rollout" + replicas},
		{"missing-group wrong-kind", corrected, "{kind: deployments" + replicas},
		{"wrong-kind", left, "{group: apps, kind: Deploymnet" + replicas},
		{"wrong-kind", left, "{group: apps, kind: 'Deployment,StatefulSet'" + replicas},
		{"wrong-kind", left, "{kind: apps/Deployment" + replicas},
		{"missing-kind", left, "{group: apps" + replicas},
		{"glob-name", left, deployment + "name: '*'" + replicas},
		{"glob-name", left, deployment + "name: '^web.*$'" + replicas},
		{"glob-name", left, deployment + "namespace: 'sh*'" + replicas},
		{
			"cluster-scoped", corrected,
			"{group: rbac.authorization.k8s.io, kind: ClusterRole, name: 'system:view', namespace: shop, jsonPointers: [/rules]}",
		},
		{"cluster-scoped", left, "{group: rbac.authorization.k8s.io, kind: ClusterRole, namespace: shop, jsonPointers: [/rules]}"},
		{"no-paths", left, "{group: apps, kind: Deployment}"},
		{"no-paths", left, deployment + "jsonPointers: []}"},
		{"unknown-field", corrected, deployment + "jsonPointer: [/spec/replicas]}"},
		{"unknown-field scalar-not-list", corrected, deployment + "JSONPointers: /spec/replicas}"},
		{"missing-group unknown-field", left, "{kind: Deployment, nameRegex: web.*" + replicas},
		{"repeated-key", left, deployment + "jsonPointers: [/spec/replicas], jsonPointers: [/spec/paused]}"},
		{"scalar-not-list", corrected, deployment + "jsonPointers: /spec/replicas}"},
		{"no-leading-slash scalar-not-list", corrected, deployment + "jsonPointers: spec/replicas}"},
		{"wrong-type", left, deployment + "jsonPointers: [[/spec/replicas]]}"},
		{"wrong-type", left, deployment + "name: [web, api]" + replicas},
		{"wrong-type", left, "/spec/replicas"},

		{"no-leading-slash", corrected, pointer("spec/replicas")},
		{"no-leading-slash", corrected, pointer(".spec.replicas")},
		{"no-leading-slash", corrected, pointer("metadata.annotations.example.com/owner")},
		{"no-leading-slash", corrected, pointer("metadata/annotations/example.com/owner")},
		{"no-leading-slash", left, pointer("replicas")},
		{"no-leading-slash", left, pointer(".spec.template.spec.containers[].env")},
		{"unescaped-slash", corrected, pointer("/metadata/annotations/example.com/owner")},
		{"unescaped-slash", corrected, pointer("/spec/template/metadata/annotations/checksum/config")},
		{"unescaped-slash", corrected, pointer("/spec/template/spec/containers/0/resources/limits/nvidia.com/gpu")},
		{"unescaped-slash", corrected, "{group: argoproj.io, kind: Rollout, jsonPointers: [/spec/podAnnotations/example.com/a]}"},
		{"wildcard-pointer", left, pointer("/spec/template/spec/containers/*/env")},
		{"wildcard-pointer", left, pointer("/spec/template/spec/containers[0]/env")},
		{"wildcard-pointer", left, pointer("/metadata/annotations/example.com~1*")},
		{"whole-object", left, pointer("")},
		{"whole-object", left, pointer("/")},
		{"whole-object", left, pointer("/kind")},
		{"index-by-value", left, pointer("/spec/template/spec/containers/app/env")},
		{"index-by-value", left, pointer("/spec/template/spec/containers/-/env")},
		{"index-by-value", left, "{group: '*', kind: '*', jsonPointers: [/metadata/finalizers/example.com~1hold]}"},
		{"impossible-path", corrected, pointer("/spec/replicas/")},
		{"impossible-path", left, pointer("/spec//replicas")},
		{"impossible-path", left, pointer("/spec.replicas")},
		{"impossible-path", left, pointer("/spec/replica")},
		{"impossible-path", left, pointer("/spec/0/replicas")},
		{"impossible-path", left, pointer("/spec/replicas/count")},
		{"impossible-path", left, pointer("/metadata/annotations/example.com~owner")},
		{"impossible-path", left, "{kind: ConfigMap, jsonPointers: [/data/app.yaml/port]}"},

		{"invalid-jq", corrected, jq("spec.replicas")},
		{"invalid-jq", left, jq("/spec/replicas")},
		{"invalid-jq", left, jq("")},
		{"invalid-jq", left, jq(".spec.template.spec.containers[*].env")},
		{"invalid-jq", left, jq(".spec | nosuch")},
		{"unquoted-key", corrected, jq(".metadata.annotations.build-id")},
		{"unquoted-key", corrected, jq(".metadata.annotations.example.com/owner")},
		{"unquoted-key", corrected, "{kind: Secret, jqPathExpressions: [.data.tls.key]}"},
		{"not-a-path", left, jq(".spec.replicas == 2")},
		{"not-a-path", left, jq(".spec | del(.replicas)")},
		{"not-a-path", left, jq(`.metadata.annotations | with_entries(select(.key == "plain"))`)},
		{"not-a-path", left, jq(".spec.replicas, (.metadata.annotations | keys)")},
		{"not-a-path", left, jq(".spec | (.replicas, keys)")},
		{"not-a-path", left, jq(".metadata.annotations.plain | split(\",\") | .[0]")},
		{"not-a-path", left, jq(".. | objects | to_entries[]")},
		{"not-a-path", left, jq(". as $all | .spec | tojson")},
		{"never-true", left, jq(`.spec.template.spec.containers[] | select(.name == "app" and .name == "web") | .env`)},
		{"never-true", left, jq(`.spec.template.spec.containers[] | select(.name == ("app" or "web")).env`)},
		{"never-true", left, jq(`.spec.template.spec.containers[] | select(.name == "a*") | .env`)},
		{"never-true", left, jq(`.spec.template.spec.containers[] | select(.name == 1) | .env`)},
		{"never-true", left, jq(`.spec.template.spec.containers[].env[]? | select(.value == true)`)},
		{"impossible-path", left, jq(`.spec.template.spec.containers[] | select(.imagee == "app") | .env`)},
		{"impossible-path", left, jq(`if .kind == "Deployment" then .spec.replcas else empty end`)},
		{"impossible-path", left, jq(`getpath(["spec", "replcas"])`)},
		{"index-by-value", left, jq(`.spec.template.spec.containers | select(.name == "app")`)},
		{"never-true", left, jq(`.spec.template.spec.containers[] | select(.name == ["app", "web"]) | .env`)},
		{"never-true", left, jq(`.spec.template.spec.containers[].ports[] | select(.containerPort == "80")`)},
		{"not-a-path", left, jq(`.metadata.annotations.plain | gsub("c"; "")`)},
		{"whole-object", left, jq("..")},
		{"whole-object", left, jq(".[]")},
		{"whole-object", left, jq(".")},
		{"whole-object", left, jq(`select(.metadata.name == "web")`)},
		{"index-by-value", left, jq(".spec.template.spec.containers.env")},
		{"impossible-path", left, jq(`.metadata.annotations["example.com~1owner"]`)},
		{"impossible-path", left, jq(`.metadata.annotations["example.com/*"]`)},
		{"impossible-path", left, jq(`.metadata.annotations[] | select(.key == "plain")`)},
		{"impossible-path", left, "{kind: ConfigMap, jqPathExpressions: [.data.app.yaml.port]}"},
		{"impossible-path", left, `{kind: ConfigMap, jqPathExpressions: ['.data["app.yaml"].port']}`},
	} {
		c.run(t, application(c.text))
	}
}

func TestOddEntriesThatWork(t *testing.T) {
	for _, entry := range []string{
		"{group: '*', kind: '*'" + replicas,
		"{group: '{apps,batch}', kind: '{Deployment,Job}'" + replicas,
		"{group: '*.io', kind: 'Roll?ut'" + replicas,
		"{group: null, kind: Secret, name: '', namespace: null" + token,
		"{kind: 'Sec*'" + token,
		"{group: serving.knative.dev, kind: Service, jsonPointers: [/spec/traffic/0/percent]}",
		"{group: acid.zalan.do, kind: postgresql, jsonPointers: [/spec/nodeSelector/terms/a]}",
		"{group: acid.zalan.do, kind: postgresql, jsonPointers: [/spec/hosts/a.example.com/port]}",
		"{group: acid.zalan.do, kind: postgresql, jqPathExpressions: [.spec.nodeSelector.terms.a]}",
		"{group: rbac.authorization.k8s.io, kind: ClusterRole, name: 'system:view', namespace: '', jsonPointers: [/rules]}",
		"{kind: ConfigMap, jsonPointers: [/data/0]}",
		deployment + "managedFieldsManagers: [kubectl], jsonPointers: null}",
		pointer("./spec/replicas"),
		pointer("/spec/template/spec/containers/-1/env"),
		jq(`.metadata.annotations."example.com/owner"`),
		jq(`.metadata.annotations.["example.com/owner"]`),
		jq(`.metadata.annotations[] | select(. == "a")`),
		jq(`.metadata.annotations | .[keys[] | select(startswith("example.com/"))]`),
		jq(`.spec.template.spec.containers[-1:][].env`),
		jq(`.spec.template.spec.containers[0].env[1:], .spec.replicas`),
		jq(`(.spec.template.spec.containers // [])[].env`),
		jq(`if .spec.replicas > 1 then .spec.replicas else empty end`),
		jq(`. as $root | .spec | select($root.kind == "Deployment") | .replicas`),
		jq(`def count: .replicas; .spec | count, .paused`),
		jq(`.. | .env? // empty`),
		jq(`.spec.template.spec.containers[] | select(.name == "app").env`),
		jq(`getpath(["spec", "replicas"])`),
		jq(`.metadata.annotations.plain | tostring`),
		jq(`.spec.template.spec.containers[].ports[] | select(.containerPort == 80)`),
		jq(`.metadata.annotations | keys[] as $key | select($key == "plain") | .[$key]`),
		jq(`.spec.template.spec.containers | first | .env`),
		jq(`.spec.template.spec.containers[] | select(.env[].name == "A" and .env[].name != "B") | .env`),
		jq(`.spec.paused) | del(.spec.replicas`),
	} {
		wantAlive(t, entry, application(entry))
	}
}

const (
	split       = "resource.customizations.ignoreDifferences."
	hasReplicas = ": |\n  jsonPointers:\n  - /spec/replicas\n"
	hasManager  = ": |\n  managedFieldsManagers: [kubectl]\n"
)

func legacy(key, lists string) string {
	return "resource.customizations: |\n  " + key + ":\n    ignoreDifferences: |\n      " + lists + "\n"
}

func TestDeadOverrides(t *testing.T) {
	for _, c := range []deadCase{
		{"missing-group", corrected, split + "Deployment" + hasReplicas},
		{"versioned-group", corrected, split + "v1_Secret: |\n  jsonPointers: [/data/token]"},
		{"wrong-group", corrected, split + "core_Service" + hasManager},
		{"wrong-kind", corrected, split + "apps_deployment" + hasReplicas},
		{"missing-kind", left, split + "apps_" + hasReplicas},
		{"invalid-key", corrected, split + "apps/Deployment" + hasReplicas},
		{"invalid-key", corrected, split + "apps.Deployment" + hasReplicas},
		{"invalid-key", left, split + "apps_v1_Deployment" + hasReplicas},
		{"invalid-key", left, split + "apps_*" + hasReplicas},
		{"invalid-key", left, "resource.customizations.ignoreDifferences" + hasReplicas},
		{"invalid-key", left, "resource.customizations.ignoreDifference.all" + hasReplicas},
		{"invalid-key", left, "resource.customization.ignoreDifferences.all" + hasReplicas},
		{"invalid-key", left, split + "all" + hasReplicas + "resource.customizations.helth.Pod: x"},
		{"invalid-key", left, split + "all" + hasReplicas + "resource.customizations.health.a_b_C: x"},
		{"dead-managers", corrected, split + "Service" + hasManager},
		{"dead-managers", corrected, legacy("Service", "managedFieldsManagers: [kubectl]")},
		{"dead-managers", left, legacy("apps/*", "managedFieldsManagers: [kubectl]")},
		{"unknown-field", corrected, split + "all: |\n  jsonPointer: [/spec/replicas]"},
		{"scalar-not-list", corrected, split + "all: |\n  jsonPointers: /spec/replicas"},
		{"unescaped-slash", corrected, split + "all: |\n  jsonPointers:\n  - /metadata/annotations/example.com/owner"},
		{"unescaped-slash", left, split + `all: "jsonPointers: [/metadata/annotations/example.com/owner]"`},
		{"unescaped-slash", corrected, legacy("apps/Deployment", "jsonPointers: [/metadata/annotations/example.com/owner]")},
		{"invalid-jq", left, split + "all" + hasReplicas + split + "Pod: |\n  jqPathExpressions: ['.a[']"},
		{"wrong-type", left, split + "all:\n  jsonPointers: [/spec/replicas]"},
		{"wrong-type", left, split + "all: |\n  - jsonPointers: [/spec/replicas]"},
		{
			"wrong-type", left,
			"resource.customizations: |\n  apps/Deployment:\n    ignoreDifferences:\n      jsonPointers: [/spec/replicas]",
		},
		{"wrong-type", left, split + "all" + hasReplicas + "resource.compareoptions: |\n  ignoreAggregatedRoles: 'true'"},
		{"repeated-key", left, split + "all" + hasReplicas + split + "all: ''"},
		{"invalid-yaml", left, split + "all: |\n  jsonPointers: [/spec/replicas"},
		{"invalid-key", corrected, legacy("apps_Deployment", "jsonPointers: [/spec/replicas]")},
		{"invalid-key", corrected, legacy("all", "jsonPointers: [/spec/replicas]")},
		{"versioned-group", corrected, legacy("apps/v1/Deployment", "jsonPointers: [/spec/replicas]")},
		{"unknown-field", left, "resource.customizations: |\n  apps/Deployment:\n    jsonPointers: [/spec/replicas]"},
		{"unknown-field", left, "resource.compareoptions: |\n  ignoreDifferences: [{kind: Secret}]"},
		{
			"replaced-entry", left,
			legacy("apps/Deployment", "jsonPointers: [/spec/replicas]") + split + "apps_Deployment: |\n  jsonPointers: [/spec/paused]",
		},
		// Renaming would make one key replace another, or bring a health check to life.
		{"missing-group", left, split + "Deployment" + hasReplicas + legacy("apps/Deployment", "jsonPointers: [/spec/paused]")},
		{"missing-group", left, legacy("Deployment", "jsonPointers: [/spec/replicas]") + "    health.lua: x"},
	} {
		c.run(t, configMap(c.text))
	}
}

func TestOddOverridesThatWork(t *testing.T) {
	for _, data := range []string{
		split + "all: |\n  JSONPointers: [/spec/replicas]",
		split + "all: >\n  jsonPointers: [/spec/replicas]",
		split + `all: '{"jsonPointers": ["/spec/replicas"]}'`,
		split + "_Service" + hasManager,
		split + "all" + hasManager + split + "Pod: ''",
		split + "all" + hasReplicas +
			"resource.ignoreResourceUpdatesEnabled: 'true'\nresource.compareoptions: |\n  ignoreResourceStatusField: off",
		legacy("'*/*'", "managedFieldsManagers: [kubectl]"),
		legacy("'*.io/*'", "jsonPointers: [/spec/replicas]") +
			"    health.lua: x\n    health.lua.useOpenLibs: true\n  Anything:\n    actions: x",
		legacy("apps/Deployment", "jsonPointers: [/spec/replicas]") + split +
			"apps_Deployment: |\n  jsonPointers: [/spec/replicas, /spec/paused]",
		legacy("apps/Deployment", "jsonPointers: [/spec/replicas]") +
			"resource.customizations.ignoreResourceUpdates.apps_Deployment: |\n  jsonPointers: [/status]",
	} {
		wantAlive(t, data, configMap(data))
	}
}
