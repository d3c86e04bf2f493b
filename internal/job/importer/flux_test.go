package importer

import "testing"

const (
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  driftDetection:
    mode: enabled
    ignore: [%s]
`
	kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop}
spec:
  %s
`
)

func TestFluxTargets(t *testing.T) {
	var translations []translation
	for _, tt := range []translation{
		{`group: apps, version: v1, kind: Deployment, namespace: shop`, `group: apps, version: v1, kind: Deployment, namespace: shop`, ""},
		{`kind: Widget, labelSelector: tier=web`, `kind: Widget, labelSelector: tier=web`, ""},
		{`kind: Service`, `kind: Service`, "narrower"},
		{`group: ^$`, `group: core`, ""},
		{`name: "web-.*"`, `name: "web-.*"`, ""},
		{`name: "(web|api)"`, `name: "(web|api)"`, ""},
		{`name: web.v1`, `name: web.v1`, "narrower"},
		{`name: web-*`, `name: (web-*)`, "doubtful"},
		{`name: "*-web"`, `name: "*-web"`, "revived"},
		{`name: "${APP}-web"`, `name: "*-web"`, "broader"},
		{`group: apps/v1`, `group: apps`, "revived"},
		{`kind: Widget, apiVersion: example.com/v1`, `kind: Widget`, "dropped"},
	} {
		translations = append(translations,
			translation{"{paths: [/spec], target: {" + tt.from + "}}", "{paths: [/spec], target: {" + tt.want + "}}", tt.notes})
	}
	checkTranslations(t, "release.yaml", helmRelease, "rules", translations)
}

func TestFluxRules(t *testing.T) {
	checkTranslations(t, "release.yaml", helmRelease, "rules", []translation{
		{`{paths: [""]}`, `{paths: [""]}`, ""},
		{`{paths: [/]}`, "", "dropped"},
		{`{paths: [/spec/ports/*/port]}`, `{paths: ["spec.ports[*].port"]}`, "revived"},
		{`{paths: [/spec/ports/-1]}`, `{jq: [".spec? | .ports? | arrays[-1]"]}`, ""},
		{`{paths: [/spec/a]}, {paths: [/spec/b]}`, `{paths: [/spec/a]}, {paths: [/spec/b]}`, "revived"},
		{`{paths: [/spec/a], target: {}}, {paths: [/spec/b]}`, `{paths: [/spec/a]}, {paths: [/spec/b]}`, ""},
		{`{paths: [/spec], target: {name: "web("}}`, "", "dropped"},
		{`{paths: [/spec], target: [Deployment]}`, "", "dropped"},
		{`{target: {kind: Widget}}`, "", "dropped"},
	})
	checkTranslations(t, "kustomization.yaml", kustomization, "rules", []translation{
		{`ignore: [{paths: [/spec/replicas]}]`, `{paths: [/spec/replicas]}`, ""},
		{`driftIgnoreRules: [{paths: [/spec/replicas]}]`, `{paths: [/spec/replicas]}`, "revived"},
		{`ignore: [{paths: [""]}]`, `{paths: [""], allow: [frozen-object]}`, "allowed"},
		{
			`ignore: [{paths: [/spec/a/0/b], target: {kind: Widget}}]`,
			`{paths: [/spec/a/0/b], target: {kind: Widget}, allow: [frozen-list]}`, "allowed",
		},
		{`ignore: [{paths: [/metadata]}]`, `{paths: [/metadata/labels, /metadata/annotations]}`, "narrower"},
		{`ignore: [{paths: [/metadata/managedFields]}]`, "", "dropped"},
		{`ignore: [{paths: [/spec], target: {labelSelector: a}}]`, `{paths: [/spec], target: {labelSelector: a}}`, "narrower"},
		{`patches: [{patch: "spec: {driftDetection: {ignore: [{paths: [/a]}]}}"}]`, "", "dropped"},
	})
}
