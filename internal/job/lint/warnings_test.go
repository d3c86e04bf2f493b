package lint_test

import (
	"strings"
	"testing"
)

func TestWarnings(t *testing.T) {
	const (
		policy  = "{group: kyverno.io, kind: ClusterPolicy, "
		hook    = "{group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, "
		secret  = "{kind: Secret, name: tls, "
		role    = "{group: rbac.authorization.k8s.io, kind: ClusterRole, "
		inPod   = "/spec/template/spec/"
		inPodJQ = ".spec.template.spec."
	)
	for _, c := range []struct{ plain, underRespect, entry string }{
		{"", "frozen-list", policy + "jqPathExpressions: ['.spec.rules[].mutate']}"},
		{"", "frozen-list", policy + "jsonPointers: [/spec/rules/0/mutate]}"},
		{"", "", policy + "jsonPointers: [/spec/rules]}"},
		{"", "removed-item", pointer(inPod + "containers/0/resources")},
		{"", "removed-item", jq(inPodJQ + `containers[] | select(.name == "app") | .resources`)},
		{"", "breaks-sync", pointer("/metadata/managedFields")},
		{"", "secret-twin", secret + "jsonPointers: [/data/token]}"},
		{"", "", secret + "jsonPointers: [/data/token], jqPathExpressions: [.stringData]}"},
		{"secret-twin", "secret-twin", secret + "jsonPointers: [/stringData/token]}"},
		{"hidden-deletions", "hidden-deletions", pointer("/metadata/annotations")},
		{"hidden-deletions", "hidden-deletions", jq(`.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`)},
		{"", "", pointer("/spec/template/metadata/annotations")},
		{"shifted-index", "shifted-index shifted-index", deployment + "jsonPointers: [" + inPod + "volumes/0, " + inPod + "volumes/1]}"},
		{
			"shifted-index", "shifted-index shifted-index",
			deployment + "jsonPointers: [" + inPod + "volumes/1], jqPathExpressions: ['" + inPodJQ + "volumes[1]']}",
		},
		{"", "shifted-index shifted-index", deployment + "jsonPointers: [" + inPod + "volumes/1, " + inPod + "volumes/0]}"},
		{"", "shifted-index", jq(inPodJQ + "volumes[0], " + inPodJQ + "volumes[1]")},
		{"", "", "{kind: ConfigMap, jsonPointers: [/data/0, /data/1]}"},
		{"fails-on-null", "fails-on-null", jq(".spec.replicas, " + inPodJQ + "volumes[]")},
		{"fails-on-null", "fails-on-null frozen-order removed-item", jq(inPodJQ + "containers[].env[].value")},
		{"", "frozen-order removed-item", jq(inPodJQ + "containers[].env[]?.value")},
		{"", "", jq(inPodJQ + "volumes[]")},
		{"one-sided-condition", "one-sided-condition", jq(`. | select(.metadata.labels.scaled == "yes") | .spec.replicas`)},
		{"", "", jq(`select(.metadata.name == "web") | .spec.replicas`)},
		{"one-sided-condition", "one-sided-condition", jq(`select(.kind == "A") | select(.metadata | .["labels"].a) | .spec.replicas`)},
		{"", "", jq(`.metadata.labels | select(has("a")) | .a`)},
		{"always-true", "always-true", jq(`select(.metadata.name != "a" or .metadata.name != "b") | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.metadata.name == "a", "b") | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.metadata.name | test("a|b|")) | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.metadata.name | startswith("")) | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.spec.paused and (.metadata.name | startswith("a") or "b")) | .spec.replicas`)},
		{"always-true", "always-true", jq(`if .metadata.name = "a" then .spec.replicas else empty end`)},
		{"", "", jq(`select(.metadata.name != "a" and .metadata.name != "b") | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.metadata.finalizers | length) | .spec.replicas`)},
		{"always-true", "always-true", jq(`select(.spec.paused // true) | .spec.replicas`)},
		{"", "", jq(`select(.metadata.finalizers | length > 0) | select(.spec.paused // false) | .spec.replicas`)},
		{"whole-object", "breaks-sync whole-object", jq(`if .spec.paused then .spec.replicas end`)},
		{"", "frozen-value", jq(`.spec.revisionHistoryLimit | select(. == 10)`)},
		{"", "", jq(`.spec.paused | select(. == false)`)},
		{"", "", jq(`select(.metadata.uid | not) | .spec.revisionHistoryLimit | select(. == 10)`)},
		{"broad-ignore", "broad-ignore", deployment + "name: web, jsonPointers: [/spec/template]}"},
		{"", "", "{group: bitnami.com, kind: SealedSecret, jsonPointers: [/spec/template]}"},
		{"unknown-path", "unknown-path", pointer("/spec/containers/0/image")},
		{"unknown-kind", "unknown-kind", "{group: extensions, kind: Deployment" + replicas},
		{"unknown-kind", "unknown-kind", "{group: networking.k8s.io, kind: Novelty" + replicas},

		{"broad-ignore", "broad-ignore", role + "jsonPointers: [/rules]}"},
		{"", "", role + "name: view, jsonPointers: [/rules]}"},
		{"", "", role + "jqPathExpressions: ['select(.aggregationRule) | .rules']}"},
		{"broad-ignore", "broad-ignore", "{kind: ConfigMap, jsonPointers: [/data]}"},
		{"", "", "{kind: ConfigMap, jsonPointers: [/data/key]}"},
		{"broad-ignore", "broad-ignore", "{group: '*', kind: '*'" + replicas},
		{"", "", deployment + "name: web" + replicas},
		{"broad-ignore", "broad-ignore removed-item", hook + "jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle']}"},
		{"", "removed-item", hook + "name: istiod, jsonPointers: [/webhooks/0/failurePolicy]}"},
		{"broad-ignore", "broad-ignore removed-item", pointer(inPod + "containers/0/image")},
		{"broad-ignore", "broad-ignore", jq(inPodJQ + `containers[] | select(.name == "app")`)},
		{"broad-ignore", "broad-ignore", deployment + "name: web, jsonPointers: [/spec]}"},
		{"broad-ignore", "broad-ignore", "{group: apps, kind: StatefulSet, jqPathExpressions: ['.spec.volumeClaimTemplates[]']}"},
		{"broad-ignore", "broad-ignore", deployment + "managedFieldsManagers: [argocd-controller]}"},
	} {
		t.Run(c.entry, func(t *testing.T) {
			wantChecks(t, findings(t, application(c.entry)), c.plain)
			wantChecks(t, findings(t, application(c.entry)+respect), c.underRespect)
		})
	}
}

func TestApplicationMeetsArgoCDCM(t *testing.T) {
	routes := configMap(split + "gateway.networking.k8s.io_HTTPRoute: |\n  jsonPointers: [/spec/rules/0/matches]")
	wantChecks(t, findings(t, routes+"---\n"+applicationHead), "")
	wantChecks(t, findings(t, routes+"---\n"+applicationHead+respect+"---\n"+applicationHead+respect), "frozen-list")
	updates := strings.Replace(routes, "ignoreDifferences", "ignoreResourceUpdates", 1)
	wantChecks(t, findings(t, updates+"---\n"+applicationHead+respect), "")

	item := configMap(split + "Pod: |\n  jsonPointers: [/spec/volumes/0]")
	wantChecks(t, findings(t, item+"---\n"+item), "")

	twin := configMap(split + "Secret: |\n  jsonPointers: [/data/token, /stringData/token]")
	wantChecks(t, findings(t, twin+"---\n"+application("{kind: Secret"+token)+respect), "")
}

func TestPlacementAndOptions(t *testing.T) {
	const entries = "ignoreDifferences: [{kind: Secret" + token + "]"
	set := strings.Replace(applicationHead, "Application", "ApplicationSet", 1)
	inSet := func(fields string) string { return set + "  ignoreApplicationDifferences: [{" + fields + "}]\n" }
	for text, want := range map[string]string{
		applicationHead + "  syncPolicy:\n    " + entries:                                      "misplaced",
		applicationHead + "  sources:\n  - helm:\n      " + entries:                            "misplaced",
		applicationHead + "  " + entries + "\n  ignoreDifferences: []":                         "repeated-key",
		applicationHead + entries:                                                              "misplaced",
		applicationHead + "  source: {helm: {valuesObject: {" + entries + "}}}":                "",
		applicationHead + "  ignoreDiferences: []":                                             "unknown-field",
		applicationHead + "  ignoreDifferences: {kind: Secret}":                                "wrong-type",
		applicationHead + "  ignoreDifferences:":                                               "",
		applicationHead + "  syncOptions: [RespectIgnoreDifferences=true]":                     "misplaced",
		applicationHead + "  syncPolicy: {respectIgnoreDifferences: true}":                     "misplaced",
		applicationHead + "  syncPolicy: {syncOptions: [RespectIgnoreDifference=true]}":        "misspelt-respect",
		applicationHead + "  syncPolicy: {syncOptions: [RespectIgnoreDifferences=True]}":       "misspelt-respect",
		applicationHead + "  syncPolicy: {syncOptions: [RespectIgnoreDifferences: true]}":      "misspelt-respect",
		applicationHead + "  syncPolicy: {syncOptions: [RespectIgnoreDifferences=false, A=b]}": "",
		set + "  " + entries:                                                         "misplaced",
		set + "  template: {spec: {" + entries + "}}":                                "",
		set + "  generators: [{list: {template: {spec: {" + entries + "}}}}]":        "",
		set + "  ignoreApplicationDifferences: [{jsonPointers: [/spec/syncPolicy]}]": "",
		set + "  ignoreApplicationDifferences: [{jsonPointers: [.spec.syncPolicy]}]": "no-leading-slash",

		inSet("jsonPointers: [/spec/destination/namespace, /spec/syncPolicy/automated/enabled, /spec/sources]"): "",
		inSet("jsonPointers: [/spec/source/targetRevison]"):                                                     "impossible-path",
		inSet("jsonPointers: [/spec/source/helm/parameters/image.tag]"):                                         "index-by-value",
		inSet("jsonPointers: [/spec/source/helm/parameters/0/value]"):                                           "reset-list",
		inSet("jsonPointers: [/spec/automated]"):                                                                "unknown-path",
		inSet("jsonPointers: [/spec]"):                                                                          "broad-ignore",
		inSet("name: 'shop-*', jsonPointers: [/spec/syncPolicy]"):                                               "glob-name",
		inSet("name: shop"): "no-paths",
		inSet("jsonPointers: [/spec/source/targetRevision]") + "  template: {spec: {sources: []}}": "unknown-path",
	} {
		t.Run(text, func(t *testing.T) { wantChecks(t, findings(t, text+"\n"), want) })
	}
}

func TestTemplatedValuesAreNotJudged(t *testing.T) {
	for _, entries := range []string{
		`- {group: '{{ .group }}', kind: '{{ .kind }}', name: 'web-{{ index .path.segments 1 }}', jsonPointers: ['{{ .pointer }}']}`,
		`- {group: $GROUP, kind: Deployment, namespace: '${NS:-*}', jqPathExpressions: ['.metadata.labels.${KEY}', '.data.$KEY']}`,
		`- {kind: <KIND>, name: <path:secret/data#name>, jsonPointers: ['/metadata/labels/$(KEY)', /spec/__FIELD__]}`,
		"- kind: {{ .Values.kind }}\n  jsonPointers: {{ toJson .Values.pointers }}",
		"- kind: Deployment\n  {{- include \"rest\" . | nindent 4 }}",
		"- kind: Secret\n  jsonPointers:\n  {{- toYaml .Values.pointers | nindent 4 }}",
		"{{- range .Values.entries }}\n- {{ toYaml . | nindent 4 }}\n{{- end }}",
		"-\n  {{- include \"scope\" . | nindent 4 }}\n  jsonPointers: [/spec/replicas]",
		"{{- include \"first\" . | nindent 2 }}\n  jsonPointers: [/spec/replicas]",
		"{{- if .Values.rollout }}\n- group: argoproj.io\n  kind: Rollout\n" +
			"{{- else }}\n- group: apps\n  kind: Deployment\n{{- end }}\n  jsonPointers: [/spec/replicas]",
		"- jsonPointers: [/spec/replicas]\n{{- if .Values.rollout }}\n  group: argoproj.io\n  kind: Rollout\n" +
			"{{- else }}\n  kind: ReplicationController\n{{- end }}",
	} {
		text := applicationHead + "  ignoreDifferences:\n  " + strings.ReplaceAll(entries, "\n", "\n  ") + "\n"
		t.Run(entries, func(t *testing.T) { wantChecks(t, findings(t, text), "") })
	}
	for _, data := range []string{
		split + "all: |\n  {{- toYaml .Values.ignore | nindent 4 }}",
		split + "all: |\n  jsonPointers:\n  {{- range .Values.pointers }}\n  - {{ . }}\n  {{- end }}",
		split + "{{ .Values.kind }}" + hasManager,
		split + "all: ${IGNORED}",
	} {
		t.Run(data, func(t *testing.T) { wantChecks(t, findings(t, configMap(data)), "") })
	}
	// What a template spells out is judged.
	wantChecks(t, findings(t, applicationHead+"  project: {{ .Values.project }}\n"+
		"  ignoreDifferences:\n  - kind: Deployment\n    jsonPointers: [spec/replicas]\n"), "missing-group no-leading-slash")
}

func TestAllowComment(t *testing.T) {
	const everything = "{kind: ConfigMap, jsonPointers: [/data]}"
	for entries, want := range map[string]string{
		everything + " # driftrules:allow broad-ignore":                                              "",
		everything + " # driftrules:allow frozen-list, broad-ignore since the operator fills them":   "",
		everything + " # driftrules:allow frozen-list":                                               "broad-ignore",
		everything + " # driftrules:allow broad-ignore\n  - " + everything:                           "broad-ignore",
		pointer("/spec/paused") + "\n  # driftrules:allow broad-ignore\n  # Why.\n  - " + everything: "",
	} {
		t.Run(entries, func(t *testing.T) { wantChecks(t, findings(t, application(entries)), want) })
	}
	if text := application("{kind: Deployment" + replicas + " # driftrules:allow missing-group"); fixed(t, text) != text {
		t.Error("--fix corrected an allowed finding")
	}
}
