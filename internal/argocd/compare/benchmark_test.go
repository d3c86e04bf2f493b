package compare

import (
	"fmt"
	"strings"
	"testing"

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
