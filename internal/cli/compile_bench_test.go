package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// ruleShapes are the ways in which rules pick objects and fields. Each takes the rule's number.
var ruleShapes = []string{
	`{target: {kind: Deployment, name: team%[1]d-0-web}, paths: [spec.replicas]}`,
	`{target: {kind: Deployment, name: "team%[1]d-*"}, annotations: [checksum/config]}`,
	`{target: {name: "team%[1]d-[0-4]-.*"}, paths: ["spec.template.spec.containers[name=app].resources"]}`,
	`{target: {labelSelector: "team=t%[1]d"}, except: [{name: "*-1-web"}], labels: [team]}`,
	`{target: {kind: Deployment}, annotations: [example.com/key-%[1]d]}`,
	`{target: {kind: Deployment, namespace: ns%[1]d}, paths: [/spec/template/spec/containers/0/resources]}`,
	`{target: {kind: Deployment, name: "team%[1]d-*"}, managers: [tuner]}`,
	`{target: {kind: Deployment, name: "team%[1]d-*"}, paths: ["spec.template.spec.containers[*].env[name=V%[1]d]"]}`,
}

const benchObject = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: team%[1]d-%[2]d-web, namespace: ns%[1]d, labels: {team: t%[1]d, tier: web}}
spec:
  replicas: 2
  template:
    metadata: {annotations: {checksum/config: "1", owner: t%[1]d}}
    spec:
      containers: [{name: app, image: nginx, resources: {requests: {cpu: 100m}}}]
`

// kindWideShapes cover a whole kind, and pass through keyed lists.
var kindWideShapes = []string{
	`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[*].env[name=V%d]"]}`,
	`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[name=app].resources.limits.example.com/r%d"]}`,
	`{target: {kind: Deployment}, paths: ["spec.template.spec.containers[name=sidecar%d].image"]}`,
}

// BenchmarkCompileGrowth compiles 20,000 objects and 2,000 rules, against a tenth of each.
func BenchmarkCompileGrowth(b *testing.B) {
	b.Run("mixed", func(b *testing.B) { reportCompileGrowth(b, ruleShapes) })
	b.Run("kind-wide", func(b *testing.B) { reportCompileGrowth(b, kindWideShapes) })
}

func reportCompileGrowth(b *testing.B, shapes []string) {
	testutil.ReportGrowth(b, 200, func(rules int) func() {
		var objects, file strings.Builder
		file.WriteString("version: 1\nonSync: keep\nrules:\n")
		for i := range rules {
			fmt.Fprintf(&file, "  - "+shapes[i%len(shapes)]+"\n", i)
			for j := range 10 {
				fmt.Fprintf(&objects, benchObject, i, j)
			}
		}
		dir := b.TempDir()
		write := func(name string, text *strings.Builder) string {
			path := filepath.Join(dir, name)
			if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
				b.Fatal(err)
			}
			return path
		}
		args := []string{"compile", write("objects.yaml", &objects), "-r", write("rules.yaml", &file)}
		return func() {
			root := NewCommand()
			root.SetOut(io.Discard)
			root.SetErr(io.Discard)
			root.SetArgs(args)
			if err := root.ExecuteContext(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	})
}
