package importer

import "testing"

const (
	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  ignoreDifferences:
    - %s
`
	argoConfigMap = `apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  %s
`
)

func TestArgoCDTargets(t *testing.T) {
	var translations []translation
	for _, tt := range []translation{
		{`group: apps, kind: Deployment, name: web, namespace: shop`, `kind: Deployment, name: web, namespace: shop`, ""},
		{`kind: Service`, `kind: Service`, ""},
		{`kind: "*"`, `group: core`, ""},
		{`group: "*", kind: Service`, `group: "*", kind: Service`, ""},
		{`group: serving.knative.dev, kind: Service`, `group: serving.knative.dev, kind: Service`, ""},
		{`group: "*.example.com", kind: "*"`, `group: "*.example.com"`, ""},
		{`group: "example.*", kind: "Wid?et"`, `group: 'example\..*', kind: (Wid.et)`, ""},
		{`group: apps, kind: "{Deployment,StatefulSet}"`, `group: apps, kind: (Deployment|StatefulSet)`, ""},
		{`group: rbac.authorization.k8s.io, kind: Role, name: "ann@example.com"`, `kind: Role, name: 'ann@example\.com'`, ""},
		{`kind: Service, name: "web-{{env}}"`, `kind: Service, name: web-*`, "broader"},
		{`kind: Service, nameRegex: web.*`, `kind: Service`, "dropped"},

		{`kind: Deployment`, `kind: Deployment`, "revived"},
		{`group: apps/v1, kind: Deployment`, `kind: Deployment`, "revived"},
		{`group: apps, kind: deployment`, `kind: Deployment`, "revived"},
		{`kind: Widget`, `group: "*", kind: Widget`, "revived"},
		{`kind: Service, name: web-*`, `kind: Service, name: web-*`, "revived"},
		{`kind: Service, name: "*"`, `kind: Service`, "revived"},
		{`kind: Service, name: ^web-.*`, `kind: Service, name: ^web-.*`, "revived"},
		{`kind: Namespace, namespace: shop`, `kind: Namespace`, "revived"},
	} {
		translations = append(translations, translation{
			"{" + tt.from + ", jsonPointers: [/metadata/finalizers]}", "{target: {" + tt.want + "}, paths: [/metadata/finalizers]}",
			tt.notes,
		})
	}
	checkTranslations(t, "app.yaml", application, "rules", translations)
}

func TestArgoCDFields(t *testing.T) {
	const containers = "spec.template.spec.containers"
	var translations []translation
	for _, tt := range []translation{
		{`jsonPointers: [/spec/replicas], managedFieldsManagers: [hpa]`, `paths: [/spec/replicas], managers: [hpa]`, ""},
		{`jsonPointers: [/metadata/annotations/a.b~1c]`, `paths: [/metadata/annotations/a.b~1c]`, ""},
		{`jsonPointers: [/metadata/annotations]`, `paths: [/metadata/annotations]`, "narrower"},
		{`jsonPointers: [/spec/template/spec/containers/-1]`, `jq: [".spec? | .template? | .spec? | .containers? | arrays[-1]"]`, ""},
		{
			`jsonPointers: [/metadata/finalizers/0, /metadata/finalizers/1]`, `paths: [/metadata/finalizers/0, /metadata/finalizers/1]`,
			"revived",
		},
		{`jsonPointers: [/metadata/annotations/checksum/config]`, `paths: [/metadata/annotations/checksum~1config]`, "revived"},
		{`jsonPointers: [/metadata/annotations/a.b/*]`, `paths: ['metadata.annotations["a.b/*"]']`, "revived"},
		{`jsonPointers: [/spec/template/spec/containers/*/env]`, `paths: ["` + containers + `[*].env"]`, "revived"},
		{`jsonPointers: [spec/replicas]`, `paths: [/spec/replicas]`, "revived"},
		{`jsonPointers: [.spec.replicas]`, `paths: [/spec/replicas]`, "revived"},
		{`jsonPointers: /spec/replicas`, `paths: [/spec/replicas]`, "revived"},
		{`paths: ["` + containers + `[*].env"]`, `paths: ["` + containers + `[*].env"]`, "revived revived"},
		{
			`jsonPointers: [/metadata/annotations/kubectl.kubernetes.io/last-applied-configuration]`,
			`paths: [/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration]`, "revived broader",
		},
		{`jsonPointer: [/spec/replicas]`, `paths: [/spec/replicas]`, "revived"},
		{`jsonPointers: [/spec/template/spec/containers/app]`, `paths: [/spec/template/spec/containers/app]`, "dead"},
		{`jsonPointers: ["", /spec/paused]`, `paths: [/spec/paused]`, "dropped"},

		{`jqPathExpressions: [".` + containers + `[]?.image"]`, `paths: ["` + containers + `[*].image"]`, ""},
		{
			`jqPathExpressions: ['.` + containers + `[] | select(.name == "a*") | .image']`,
			`paths: ['` + containers + `[name="a\*"].image']`, "dead",
		},
		{`jqPathExpressions: [".` + containers + `[].env[].value"]`, `paths: ["` + containers + `[*].env[*].value"]`, "broader"},
		{`jqPathExpressions: ['.` + containers + `[] | select(.name == "1")']`, `jq: ['.` + containers + `[] | select(.name == "1")']`, ""},
		{`jqPathExpressions: ['.` + containers + `[] | select(.name != "a")']`, `jq: ['.` + containers + `[] | select(.name != "a")']`, ""},
		{`jqPathExpressions: [".spec.replicas | strings"]`, `jq: [".spec.replicas | strings"]`, ""},
		{`jqPathExpressions: ['select(.metadata.name == "a") | .spec']`, `jq: ['select(.metadata.name == "a") | .spec']`, ""},
		{`jqPathExpressions: [.metadata.labels.app.kubernetes.io/name]`, `paths: ['metadata.labels["app.kubernetes.io/name"]']`, "revived"},
		{`jqPathExpressions: ['.metadata.labels["a.b/.*"]']`, `paths: ['metadata.labels["a.b/*"]']`, "revived"},
		{`jqPathExpressions: ['.spec.paused, .spec.replcas']`, `jq: ['.spec.paused, .spec.replcas']`, "doubtful"},
		{`jsonPointers: [/spec/novelty]`, `paths: [/spec/novelty]`, "doubtful"},
		{`jsonPointers: [web/spec/paused]`, `paths: [/spec/paused]`, "doubtful"},
		{`jqPathExpressions: ['.spec.paused | select(. == false)']`, `paths: [spec.paused], defaultsTo: false`, ""},
		{`jqPathExpressions: ['.spec | select(10 == .replicas).replicas']`, `paths: [spec.replicas], defaultsTo: 10`, ""},
		{
			`jqPathExpressions: ['.` + containers + `[] | select(.name == "a") | select(.imagePullPolicy == "Always") | .imagePullPolicy']`,
			`paths: ['` + containers + `[name=a].imagePullPolicy'], defaultsTo: Always`, "",
		},
		{`jqPathExpressions: ['.spec | select(.paused == true) | .replicas']`, `jq: ['.spec | select(.paused == true) | .replicas']`, ""},
		{`jqPathExpressions: ['.spec.paused == true']`, `jq: ['.spec.paused == true']`, "dead"},
	} {
		translations = append(translations,
			translation{"{group: apps, kind: Deployment, " + tt.from + "}", "{target: {kind: Deployment}, " + tt.want + "}", tt.notes})
	}
	checkTranslations(t, "app.yaml", application, "rules", append(translations,
		translation{`{kind: Secret}`, "", "dropped"},
		translation{
			`{kind: Secret, jqPathExpressions: ['.data.a | select(. == "")', '.immutable | select(. == false)']}`,
			`{target: {kind: Secret}, jq: ['.data.a | select(. == "")']}, {target: {kind: Secret}, paths: [immutable], defaultsTo: false}`,
			"",
		},
		translation{`{kind: [Secret], jsonPointers: [/data]}`, "", "dropped"},
		translation{`{kind: Secret, jqPathExpressions: [".data | ("]}`, "", "dropped"},
		translation{
			`{group: example.com, kind: Widget, jsonPointers: [/spec/nodeSelector/terms/0]}`,
			`{target: {group: example.com, kind: Widget}, paths: ['spec.nodeSelector["terms"].0']}`, "",
		},
	))
}

func TestArgoCDConfigMap(t *testing.T) {
	const (
		split    = "resource.customizations.ignoreDifferences."
		legacy   = "resource.customizations: |\n    "
		replicas = "{target: {kind: Deployment}, paths: [/spec/replicas]}"
	)
	checkTranslations(t, "cm.yaml", argoConfigMap, "defaults", []translation{
		{split + `apps_Deployment: "jsonPointers: [/spec/replicas]"`, replicas, ""},
		{split + `all: "managedFieldsManagers: [helm]"`, `{managers: [helm]}`, ""},
		{split + `_Service: "managedFieldsManagers: [helm]"`, `{target: {kind: Service}, managers: [helm]}`, ""},
		{split + `Service: "managedFieldsManagers: [helm]"`, `{target: {kind: Service}, managers: [helm]}`, "revived"},
		{
			split + `Pod: "jsonPointers: [/spec/volumes/0]"`, `{target: {kind: Pod}, jq: ['(.spec.volumes)? | (arrays[0], objects["0"])']}`,
			"",
		},
		{split + `apps/Deployment: "- jsonPointers: [/spec/replicas]"`, replicas, "revived revived"},
		{split + `apps_Deployment: {jsonPointers: [/spec/replicas]}`, replicas, "revived"},
		{split + `apps_Deployment: "jsonPointers: ["`, "", "dropped"},
		{
			split + `acid.zalan.do_postgresql: "jsonPointers: [/spec]"`,
			`{target: {group: acid.zalan.do, kind: postgresql}, paths: [/spec]}`, "",
		},
		{
			`resource.compareoptions: "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]"`, replicas,
			"revived",
		},
		{legacy + `apps/Deployment: {ignoreDifferences: "jsonPointers: [/spec/replicas]"}`, replicas, ""},
		{legacy + `apps_Deployment: {ignoreDifferences: "jsonPointers: [/spec/replicas]"}`, replicas, "revived"},
		{
			legacy + `"*.example.com/*": {ignoreDifferences: "jsonPointers: [/status]"}`,
			`{target: {group: "*.example.com"}, paths: [/status]}`, "",
		},
		{legacy + `"*.example.com/*": {ignoreDifferences: "managedFieldsManagers: [helm]"}`, "", "dropped"},
		{
			legacy + "apps/Deployment: {ignoreDifferences: \"jsonPointers: [/spec/replicas]\"}\n  " + split +
				`apps_Deployment: "jsonPointers: [/spec/paused]"`,
			replicas + ", {target: {kind: Deployment}, paths: [/spec/paused]}", "revived",
		},
	})
	checkTranslations(t, "argocd.yaml", "apiVersion: argoproj.io/v1beta1\nkind: ArgoCD\nspec:\n  resourceIgnoreDifferences: %s\n",
		"defaults", []translation{
			{`{all: {managedFieldsManagers: [helm]}}`, `{managers: [helm]}`, ""},
			{`{resourceIdentifiers: [{group: apps, kind: Deployment, customization: {jsonPointers: [/spec/replicas]}}]}`, replicas, ""},
		})
}
