package lint_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

func TestRulesFiles(t *testing.T) {
	const (
		keep   = "onSync: keep\n"
		policy = "target: {group: kyverno.io, kind: ClusterPolicy}, paths: ['spec.rules[name=a].mutate']"
	)
	for text, want := range map[string]string{
		"rules: [{target: {kind: Secret, group: apps}, paths: [data.a]}]": "error:invalid-rules",
		"rulez: []": "error:invalid-rules",
		"rules: [{target: {kind: deployment}, paths: spec.replicas}]":              "",
		"rules: [{target: {kind: Deployment}, paths: [spec.replica]}]":             "warning:unknown-path",
		"rules: [{target: {kind: Deployment}, jq: ['.spec | keys']}]":              "warning:not-a-path",
		"rules: [{" + policy + "}]":                                                "",
		keep + "rules: [{" + policy + "}]":                                         "error:frozen-list",
		keep + "rules: [{" + policy + "}] # driftrules:allow frozen-list":          "error:frozen-list",
		keep + "rules: [{" + policy + ", allow: [frozen-list]}]":                   "",
		keep + "rules: [{paths: ['spec.rules[*].mutate']}]":                        "warning:frozen-list",
		"applications: [{onSync: keep, rules: [{" + policy + "}]}]":                "error:frozen-list",
		keep + "rules: [{target: {kind: Widget}, paths: ['spec.pools[*].size']}]":  "warning:frozen-list",
		keep + "rules: [{target: {kind: Ingress}, paths: ['spec.rules[*].host']}]": "error:frozen-list",
		"defaults: [{" + policy + "}]":                                             "warning:frozen-list",
		"defaults: [{target: {kind: Service, name: web}, managers: [kubectl]}]":    "error:no-sound-form",
		"rules: [{target: {kind: Service, labelSelector: a=b}, managers: [ops]}]":  "",
		keep + "marks: true\npresets: [autoscaled-replicas, flux-marks]":           "",
		keep + "rules: [{target: {kind: Pod}, paths: ['spec.containers[*].env']}]": "",
		keep + "rules: [{target: {kind: Pod}, jq: ['.spec.containers[].env']}]":    "warning:removed-item",

		"rules: [{all: true}]":                                                                      "warning:broad-ignore",
		"defaults: [{target: {kind: Job}, paths: ['']}]":                                            "warning:broad-ignore",
		"rules: [{paths: ['*']}]":                                                                   "warning:broad-ignore",
		"rules: [{target: {kind: Job, name: migrate}, all: true}]":                                  "",
		`rules: [{jq: ['.spec.a[] | select(.b = "c")']}]`:                                           "warning:always-true",
		"rules: [{target: {kind: Pod}, jq: [.spec.containers.env]}]":                                "warning:index-by-value",
		"rules: [{target: {kind: Secret}, paths: [data]}]":                                          "warning:broad-ignore",
		"rules: [{target: {kind: Secret}, paths: [data], allow: [broad-ignore]}]":                   "",
		"rules: [{target: {kind: Secret}, paths: [data]}] # driftrules:allow broad-ignore":          "",
		"rules: [{target: {kind: Secret, name: 'tls-*'}, paths: [data]}]":                           "",
		"defaults: [{paths: [spec.replicas]}]":                                                      "warning:broad-ignore",
		"rules: [{managers: [argocd-controller]}]":                                                  "warning:broad-ignore",
		"rules: [{paths: [metadata.annotations]}]":                                                  "",
		"rules: [{paths: [metadata.annotations.kubectl.kubernetes.io/last-applied-configuration]}]": "warning:hidden-deletions",
	} {
		var got []string
		for _, f := range findings(t, "version: 1\n"+text+"\n") {
			got = append(got, string(f.Severity)+":"+f.Check)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

// pasted returns what compile prints for a rules file, as an Application and an argocd-cm, unless it has a warning.
func pasted(t *testing.T, file *rules.File, desired []*unstructured.Unstructured) (string, bool) {
	t.Helper()
	spec, err := ignoredifferences.ForApplication(file.Set,
		ignoredifferences.Application{Objects: desired, Namespace: testutil.Namespace, Defaults: file.Defaults})
	if err != nil {
		return "", false
	}
	data, err := ignoredifferences.ForConfigMap(file, nil)
	if err != nil || slices.ContainsFunc(slices.Concat(spec.Diagnostics, data.Diagnostics),
		func(d rules.Diagnostic) bool { return d.Severity == rules.Warning }) {
		return "", false
	}
	entries, err := yamlfile.MarshalTagged(append([]v1alpha1.ResourceIgnoreDifferences{}, spec.Entries...))
	if err != nil {
		t.Fatal(err)
	}
	keys, err := yamlfile.MarshalTagged(data.Keys)
	if err != nil {
		t.Fatal(err)
	}
	text := applicationHead + "  ignoreDifferences:\n    " + strings.ReplaceAll(string(entries), "\n", "\n    ") + "\n"
	if spec.AddRespect {
		text += respect
	}
	return text + "---\n" + configMap(string(keys)), true
}

// wantCleanOutput compiles a rules file under both kinds of sync, with its manifests and without.
func wantCleanOutput(t *testing.T, text string, desired []*unstructured.Unstructured) {
	t.Helper()
	text = regexp.MustCompile(`(?m)^onSync:.*$`).ReplaceAllString(text, "")
	compiled := 0
	for _, onSync := range []string{"keep", "overwrite"} {
		text := "onSync: " + onSync + "\n" + text
		file, err := rules.Parse("driftrules.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		own := findings(t, text)
		for _, objects := range [][]*unstructured.Unstructured{desired, nil} {
			output, safe := pasted(t, file, objects)
			if !safe {
				continue
			}
			compiled++
			// An ignore that is dangerous as a rule is so as an entry too.
			sameAsRule := func(f lint.Finding) bool {
				return f.Check == "broad-ignore" && slices.ContainsFunc(own, func(o lint.Finding) bool { return o.Check == f.Check })
			}
			if found := slices.DeleteFunc(slices.Concat(errorsIn(own), findings(t, output)), sameAsRule); len(found) > 0 {
				t.Errorf("%v in:\n%s", found, output)
			}
		}
	}
	if compiled == 0 {
		t.Error("it never compiled without a warning")
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCompiledCasesAreClean(t *testing.T) {
	for _, c := range testutil.Cases(t, "../../../testdata/cases") {
		t.Run(c.Name, func(t *testing.T) { wantCleanOutput(t, readFile(t, c.Dir, "driftrules.yaml"), c.Desired) })
	}
}

func TestCompiledPresetsAreClean(t *testing.T) {
	// The presets' own tests write each value as hidden(GIT|LIVE) or shown(GIT|LIVE).
	inGit := regexp.MustCompile(`(?:hidden|shown)\(([^|]*)\|[^)]*\)`)
	for _, preset := range rules.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			desired := inGit.ReplaceAllString(readFile(t, "../../../pkg/rules/testdata/presets", preset.Name+".yaml"), "$1")
			wantCleanOutput(t, "version: 1\npresets: ["+preset.Name+"]\n", testutil.Objects(t, desired))
		})
	}
}

func TestCompiledRulesAreClean(t *testing.T) {
	for _, rule := range []string{
		"{all: true}",
		"{annotations: ['*'], labels: [{regex: '^a[.]B$'}]}",
		"{paths: [metadata.annotations, metadata.labels, data.token, 'data.tls*']}",
		"{target: {kind: Secret, name: tls}, paths: [data, metadata]}",
		"{target: {kind: Secret, name: 'tls*'}, paths: [stringData.token]}",
		"{target: {kind: Deployment}, paths: ['spec.template.spec.containers[*].env[*].value', " +
			"'spec.template.spec.containers[0].resources']}",
		"{target: {kind: Deployment}, paths: ['spec.template.spec.containers[name=app]', " +
			"'spec.template.spec.volumes[0]', 'spec.template.spec.volumes[1]']}",
		"{target: {kind: postgresql, group: acid.zalan.do}, paths: ['spec.hosts[*].port'], allow: [unknown-kind]}",
		"{target: {kind: Service, group: serving.knative.dev}, paths: ['spec.traffic[*].percent'], omitWhen: 0}",
		"{target: {name: 'w*'}, paths: [spec.replicas, spec.selector.matchLabels.a, " +
			"spec.template.metadata.labels.a, 'spec.template.spec.volumes[name=a]']}",
		"{target: {kind: '(Rollout|Deployment)', name: 'w.*'}, except: [{namespace: test}], paths: [spec.replicas]}",
	} {
		t.Run(rule, func(t *testing.T) {
			wantCleanOutput(t, "version: 1\nrules: ["+rule+"]\n", testutil.Objects(t, cluster))
		})
	}
}
