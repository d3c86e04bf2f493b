package compare

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/testutil"
)

// BenchmarkDiff grows the objects and the rules together. Every object has drifted, and has a rule of its own.
func BenchmarkDiff(b *testing.B) {
	const deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d, labels: {app: web-%[1]d}, annotations: {key-%[1]d: "%[2]d"}}
spec: {replicas: 2, template: {spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: %[2]d}}}]}}}
`
	shapes := []string{
		"rules: [{target: {kind: Deployment, name: web-%[1]d}, annotations: ['key-*'], " +
			"paths: ['spec.template.spec.containers[name=app].resources']}]",
		"rules: [{target: {labelSelector: app=web-%[1]d}, managers: [operator], paths: [/metadata/annotations/key-%[1]d, /spec/template]}]",
		"rules: [{target: {kind: Deployment}, annotations: [key-%[1]d]}]",
		"defaults: [{target: {kind: Deployment}, annotations: [key-%[1]d]}]",
	}
	testutil.ReportGrowth(b, 40, func(size int) func() {
		var desired, live, rulesText strings.Builder
		for i := range size {
			fmt.Fprintf(&desired, deployment, i, 1)
			fmt.Fprintf(&live, deployment, i, 2)
			fmt.Fprintf(&rulesText, "---\nversion: 1\n"+shapes[i%len(shapes)]+"\n", i)
		}
		return func() {
			app := FromManifests(testutil.Objects(b, desired.String()), testutil.Objects(b, live.String()), "demo")
			if report := mustCompare(b, app, rulesText.String()); len(report.Objects) != size || len(report.UnusedRules) > 0 {
				b.Fatalf("%d objects, and the unused rules %v", len(report.Objects), report.UnusedRules)
			}
		}
	})
}

// BenchmarkDiffListItems grows one list of one object. Every item has drifted, and a rule hides half of the changes.
func BenchmarkDiffListItems(b *testing.B) {
	for name, test := range map[string]struct{ kind, content, item, path string }{
		"keyed":    {"Widget", "spec: {routes: [%s]}", "{name: r%d, a: %[2]d, b: %[2]d}", "spec.routes[*].a"},
		"by-index": {"Widget", "spec: {routes: [%s]}", "{host: r%d, a: %[2]d, b: %[2]d}", "spec.routes[*].a"},
		"env": {"Pod", "spec: {containers: [{name: a, workingDir: a, env: [%s]}]}", "{name: r%d, value: '%d'}",
			"spec.containers[*].workingDir"},
		"args": {"Pod", "spec: {containers: [{name: a, args: [%s]}]}", "r%d=%d", "spec.containers[*].workingDir"},
	} {
		b.Run(name, func(b *testing.B) {
			testutil.ReportGrowth(b, 200, func(size int) func() {
				side := func(value int) []*unstructured.Unstructured {
					items := make([]string, size)
					for i := range items {
						items[i] = fmt.Sprintf(test.item, i, value)
					}
					return testutil.Objects(b, object(test.kind, "a", "", fmt.Sprintf(test.content, strings.Join(items, ", "))))
				}
				desired, live := side(1), side(2)
				return func() {
					report := mustCompare(b, FromManifests(desired, live, "demo"), "rules: [{paths: ['"+test.path+"']}]")
					if len(report.Objects[0].Changes) < size {
						b.Fatalf("%d changes", len(report.Objects[0].Changes))
					}
				}
			})
		})
	}
}
