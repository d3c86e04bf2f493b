package rewrite

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

func apply(t *testing.T, rulesText, manifests string) ([]*unstructured.Unstructured, rules.Diagnostics, error) {
	t.Helper()
	file, err := rules.Parse("f", []byte("version: 1\n"+rulesText))
	if err != nil {
		t.Fatal(err)
	}
	objects := testutil.Objects(t, manifests)
	diagnostics, err := Apply(objects, file, testutil.Namespace)
	return objects, diagnostics, err
}

const (
	widget = "apiVersion: example.com/v1\nkind: Widget\n"
	argo   = "apiVersion: argoproj.io/v1alpha1\n"
)

func TestApply(t *testing.T) {
	for _, test := range []struct{ name, rules, given, want, warning string }{
		{
			name:  "omit decides first, shifts no index and leaves no empty map",
			rules: `rules: [{labels: [a], omit: true}, {target: {labelSelector: a}, paths: [/l/0, /l/1, "l[n=c].x"], omit: true}]`,
			given: widget + "metadata: {name: w, labels: {a: b}}\nl: [a, b, {'n': c, x: 1}]",
			want:  widget + "metadata: {name: w}\nl: [{'n': c}]",
		},
		{
			name:  "omitWhen",
			rules: `rules: [{paths: ["l[*].x"], omitWhen: 0}, {paths: [m, metadata.labels], omitWhen: {}}]`,
			given: widget + "metadata: {name: w, labels: {}}\nl: [{x: 0}, {x: 1}, {x: '0'}, {x: false}]\nm: {}",
			want:  widget + "metadata: {name: w}\nl: [{}, {x: 1}, {x: '0'}, {x: false}]",
		},
		{
			name:  "defaultsTo with a value that the API server drops",
			rules: `rules: [{paths: [spec.hostNetwork, spec.hostPID], defaultsTo: false}]`,
			given: "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostNetwork: false, hostPID: true}}",
			want:  "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostPID: true}}",
		},
		{
			name:  "omit covers stringData and spares Argo CD's keys",
			rules: `rules: [{paths: [data.a], annotations: ["*"], omit: true}]`,
			given: "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {a: b, argocd.argoproj.io/sync-wave: " +
				"'1'}}, stringData: {a: b}}",
			want: "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {argocd.argoproj.io/sync-wave: '1'}}}",
		},
		{
			name:    "marks",
			rules:   `rules: [{name: r, target: {name: w}, paths: [/l/0, /l/1, "m[*]"], jq: [.a]}]`,
			given:   widget + "metadata: {name: w, annotations: null}\n---\n" + widget + "metadata: {name: other}",
			warning: "not-a-mark",
			want: widget + `metadata:
  name: w
  annotations:
    driftrules.io/ignore: "- name: r\n  paths:\n    - /l/0\n    - /l/1\n    - m[*]\n"
    argocd.argoproj.io/ignore-differences: "jsonPointers:\n  - /l/1\n  - /l/0\n"
---
` + widget + "metadata: {name: other}",
		},
		{
			name:  "a carried mark is dropped, and Argo CD's is not adopted",
			rules: `rules: [{paths: [b], allow: [unread-marks]}]`,
			given: widget + `metadata: {name: w, annotations: {driftrules.io/ignore: "[{all: true}]",
  argocd.argoproj.io/ignore-differences: "jsonPointers: [/a]"}}`,
			want: widget + `metadata: {name: w, annotations: {driftrules.io/ignore: "- paths:\n    - b\n",
  argocd.argoproj.io/ignore-differences: "jsonPointers:\n  - /a\n  - /b\n"}}`,
		},
		{
			name:  "an accepted mark is kept, or omits",
			rules: `marks: true`,
			given: widget + `metadata: {name: w, annotations: {driftrules.io/ignore: "[{managers: [m]}, {paths: [a], omit: true}]"}}` +
				"\na: 1",
			want: widget + `metadata: {name: w, annotations: {driftrules.io/ignore: "- managers: [m]\n"}}`,
		},
		{
			name:    "a Secret with an ignored key is folded",
			rules:   `rules: [{paths: [data.a]}]`,
			warning: "unread-marks",
			given:   "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}",
			want: `{apiVersion: v1, kind: Secret, data: {a: Yg==}, metadata: {name: s, annotations: {
  driftrules.io/ignore: "- paths:\n    - data.a\n",
  argocd.argoproj.io/ignore-differences: "jsonPointers:\n  - /data/a\n  - /stringData/a\n"}}}`,
		},
		{
			name: "Applications keep what they have",
			rules: `applications: [{select: {name: "team-*"}, onSync: keep, marks: true, rules: [{target: {kind: Job}, paths: ` +
				`[spec.suspend]}]}]`,
			warning: "needs-manifests",
			given: argo + "kind: Application\nmetadata: {name: team-a}\n" +
				"spec: {newer: 1, syncPolicy: null, ignoreDifferences: [{kind: A, newer: 1}]}\n---\n" +
				argo + "kind: ApplicationSet\nmetadata: {name: set}\nspec: {template: {metadata: {name: 'team-{{x}}'}}}\n---\n" +
				argo + "kind: Application\nmetadata: {name: other}",
			want: argo + `kind: Application
metadata: {name: team-a}
spec:
  newer: 1
  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
  ignoreDifferences: [{kind: A, newer: 1}, {group: batch, kind: Job, jsonPointers: [/spec/suspend]}]
---
` + argo + `kind: ApplicationSet
metadata: {name: set}
spec:
  template:
    metadata: {name: 'team-{{x}}'}
    spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]},
      ignoreDifferences: [{group: batch, kind: Job, jsonPointers: [/spec/suspend]}]}
---
` + argo + "kind: Application\nmetadata: {name: other}",
		},
		{
			name:  "argocd-cm",
			rules: `defaults: [{target: {kind: Job}, paths: [spec.suspend]}]`,
			given: "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}",
			want: `{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: ` +
				`{resource.customizations.ignoreDifferences.batch_Job: "jsonPointers:\n  - /spec/suspend\n"}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, diagnostics, err := apply(t, test.rules, test.given)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(testutil.Objects(t, test.want), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if said := diagnostics.Error(); strings.Contains(said, "warning") != (test.warning != "") ||
				!strings.Contains(said, test.warning) {
				t.Errorf("said %q, want the warning %q", said, test.warning)
			}
		})
	}
}

func TestApplyRefuses(t *testing.T) {
	for _, test := range []struct{ rules, given, want string }{
		{`rules: [{paths: [spec.selector], omit: true}]`, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: " +
			"{selector: {}}}", "f:2:9: error: Deployment a: spec.selector: a Deployment requires"},
		{"onSync: keep\nrules: [{paths: [/l/0/a]}]", widget + "metadata: {name: w}\nl: [{a: 1}]",
			"f:3:9: error: l.0.a: it passes through the list l"},
		{"marks: true", widget + `metadata: {name: w, annotations: {driftrules.io/ignore: "[{jq: [.a]}]"}}`,
			"Widget/w[driftrules.io/ignore]:1:3: error"},
		{
			"applications: [{rules: [{paths: [a]}]}]", argo +
				"kind: ApplicationSet\nmetadata: {name: s}\nspec: {templatePatch: \"spec:\\n  ignoreDifferences: []\"}",
			"ApplicationSet s: its templatePatch sets ignoreDifferences",
		},
		{"applications: [{rules: [{paths: ['/{{a}}']}]}]", argo +
			"kind: ApplicationSet\nmetadata: {name: s}\nspec: {}", "would take the {{"},
		{"applications: [{rules: [{paths: [a]}]}]", argo + "kind: Application\nmetadata: {name: a}\nspec: {ignoreDifferences: a}",
			"ignoreDifferences is not a list"},
	} {
		if _, _, err := apply(t, test.rules, test.given); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.rules, err, test.want)
		}
	}
}

// The controller compiles the marks that the sidecar wrote, and must come to the same verdicts as the rules would.
func TestMarksMeanWhatTheRulesDid(t *testing.T) {
	for _, c := range testutil.Cases(t, "../../../testdata/cases") {
		file := c.Rules
		// Defaults and jq are no marks, Argo CD's own mark outlives a file that does not accept marks, and an
		// omitted field shows as deleted until the next sync.
		unlike := slices.ContainsFunc(file.Rules, func(rule rules.Rule) bool { return rule.Omit || len(rule.JQ) > 0 })
		if unlike || len(file.Defaults) > 0 || c.Name == "marks-not-accepted" {
			continue
		}
		if _, err := Apply(c.Desired, file, testutil.Namespace); err != nil {
			t.Fatal(err)
		}
		theMarks := rules.Rule{Annotations: []rules.Key{{Glob: rules.Mark}, {Glob: rules.ArgoMark}}}
		spec, err := ignoredifferences.ForApplication(rules.Set{Marks: true, Rules: []rules.Rule{theMarks}},
			ignoredifferences.Application{Objects: c.Desired, Namespace: testutil.Namespace})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.Drifted, testutil.Drifted(t, spec.Entries, nil, c.Desired, c.Live)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.Name, diff)
		}
	}
}
