package lint_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/job/lint"
)

const (
	beforeFix = applicationHead + `  ignoreDifferences:   # é
    - name: web
      kind: deployment   # why
      jsonPointers: spec/replicas
    - {kind: Job, jqPathExpressions: ".metadata.labels.job-name"}
    - "kind": "StatefulSet"
      jsonPointer:
        - '/metadata/labels/example.com/é'
        - '/metadata/labels/example.com/a'
    - group: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      name: view
      namespace: shop
      jqPathExpressions:
        - .metadata.labels.a.b
---
` + configMapHead + `  resource.customizations: |
      apps_Deployment:
        # kept
        ignoreDifferences: |
           jsonPointers: /metadata/labels/a/b`

	afterFix = applicationHead + `  ignoreDifferences:   # é
    - name: web
      group: apps
      kind: Deployment   # why
      jsonPointers: [/spec/replicas]
    - {group: batch, kind: Job, jqPathExpressions: [".metadata.labels[\"job-name\"]"]}
    - "group": "apps"
      "kind": "StatefulSet"
      jsonPointers:
        - '/metadata/labels/example.com/é'
        - '/metadata/labels/example.com~1a'
    - group: rbac.authorization.k8s.io
      kind: ClusterRole
      name: view
      jqPathExpressions:
        - '.metadata.labels["a.b"]'
---
` + configMapHead + `  resource.customizations: |
      apps/Deployment:
        # kept
        ignoreDifferences: |
           jsonPointers: [/metadata/labels/a~1b]`
)

func TestFixKeepsEveryOtherByte(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain": func(text string) string { return text },
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") + "\r\n" },
		"BOM":   func(text string) string { return "\ufeff" + text },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		if got := fixed(t, save(beforeFix)); got != save(afterFix) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestFixLeavesWhatIsUnsafe(t *testing.T) {
	for name, text := range map[string]string{
		"it would hide deletions": application(pointer("/metadata/annotations/kubectl.kubernetes.io/last-applied-configuration")),
		"it would freeze a list": application("{group: kyverno.io/v1, kind: ClusterPolicy, "+
			"jsonPointers: [/spec/rules/0/mutate]}") + respect,
		"it would change syncs":   applicationHead + "  syncPolicy: {syncOptions: [respectIgnoreDifferences=true]}\n",
		"another entry merges it": application("&base {kind: Deployment"+replicas, "{<<: *base, kind: ReplicationController}"),
		"one user of it is unclear": application(deployment+"jsonPointers: &paths [spec/replicas]}",
			deployment+"labels: {}, jsonPointers: *paths}"),
		"compile wrote it": applicationHead + "  ignoreDifferences:\n  # driftrules:begin\n  - {kind: Deployment" + replicas +
			"\n  # driftrules:end\n",
		"two pointers or one": application(deployment + "jsonPointers: '/metadata/labels, /spec'}"),
	} {
		if len(errorsIn(findings(t, text))) == 0 || fixed(t, text) != text {
			t.Errorf("%s: want an error that stays", name)
		}
	}
}

// FuzzFix checks that no file makes lint panic, and that fixing always settles on a file that parses.
func FuzzFix(f *testing.F) {
	f.Add(beforeFix)
	f.Add(application(jq(`.a[].b[], (.c | keys)`), pointer("/a/*/0/-"), "&a {kind: Job}", "{<<: *a}") + respect)
	f.Add(application("{kind: '0{'}", "{kind: '{,}'}", "{kind: 'S{,x}'}", "{kind: 'Pod{}'}", "{kind: '{}{}'}",
		"{group: 'a{', kind: '?{,}?'}"))
	f.Add(configMap(legacy("Service", "managedFieldsManagers: a") + split + "a.B" + hasReplicas))
	f.Add(applicationHead + "  ignoreDifferences:\n  {{- if .a }}\n  - kind: {{ .b }}\n  {{- end }}\n")
	f.Add("version: 1\nonSync: keep\nrules: [{paths: ['spec.a[*].b'], jq: [.]}]")
	f.Fuzz(func(t *testing.T, text string) {
		o := options(t)
		o.Stdin = strings.NewReader(text)
		if result, err := lint.Run([]string{gitops.Stdin}, o); err == nil && slices.ContainsFunc(result.Findings, lint.Finding.Fixable) {
			fixed(t, text)
		}
	})
}
