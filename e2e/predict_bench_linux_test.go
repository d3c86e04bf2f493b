//go:build e2e

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/testutil"
)

// BenchmarkPredict times predict on 1,000 objects with 50 CRDs, against a server-side dry run of the same on a running
// API server. A fifth of the objects drift. The targets are a ratio of 5, and 400 MB.
func BenchmarkPredict(b *testing.B) {
	cluster, err := stack.StartCluster()
	testutil.Must(b, err)
	defer cluster.Close()
	_, err = cluster.Program("driftrules")
	testutil.Must(b, err)
	crds, objects := predictBenchInput()
	testutil.Must(b, os.WriteFile(filepath.Join(cluster.Dir, "crds.yaml"), []byte(crds), 0o600))
	testutil.Must(b, os.WriteFile(filepath.Join(cluster.Dir, "objects.yaml"), []byte(objects), 0o600))
	kubectl := func(args ...string) string {
		output, err := stack.Output(cluster.Command("kubectl", args...))
		testutil.Must(b, err)
		return output
	}
	kubectl("create", "--filename", "crds.yaml")
	kubectl("wait", "--for=condition=Established", "--filename", "crds.yaml")
	kubectl("api-resources")
	predict := []string{"predict", "objects.yaml", "--crds", "crds.yaml", "--strategy", "structured-merge"}
	for b.Loop() {
		var baseline, elapsed []time.Duration
		for range 3 {
			start := time.Now()
			applied := kubectl("apply", "--server-side", "--dry-run=server", "--filename", "objects.yaml")
			if got := strings.Count(applied, "\n"); got != 1000 {
				b.Fatalf("kubectl has applied %d objects", got)
			}
			baseline = append(baseline, time.Since(start))

			start = time.Now()
			output, _ := cluster.Command("driftrules", predict...).Output() // it exits with 1
			if elapsed = append(elapsed, time.Since(start)); !strings.Contains(string(output), "1000 objects: 200 drifted, 800 synced") {
				b.Fatalf("predict has ended with: %s", output[max(0, len(output)-200):])
			}
		}
		peak, _ := testutil.PeakMegabytes(b, cluster.Command("driftrules", predict...))
		b.ReportMetric(slices.Min(baseline).Seconds(), "s-kubectl")
		b.ReportMetric(slices.Min(elapsed).Seconds(), "s-predict")
		b.ReportMetric(float64(slices.Min(baseline))/float64(slices.Min(elapsed)), "times-faster")
		b.ReportMetric(peak, "MB-peak")
	}
}

// predictBenchInput returns 50 CRDs of 40 fields, and ten objects of each, among Deployments, Services and ConfigMaps.
func predictBenchInput() (crds, objects string) {
	var definitions, manifests, fields strings.Builder
	for i := range 40 {
		fmt.Fprintf(&fields, "                field%d: {type: string, description: One of the settings.}\n", i)
	}
	for kind := range 50 {
		group := fmt.Sprint("group", kind)
		definitions.WriteString("---" + strings.ReplaceAll(defaultingCRD, "$NS", group) + fields.String())
		for i := range 10 {
			backend := "{name: web, weight: 1}"
			if i < 4 {
				backend = "{name: web}"
			}
			fmt.Fprintf(&manifests, "---\n{apiVersion: %s.example.com/v1, kind: Route, metadata: {name: r%d}, "+
				"spec: {field1: a, backends: [%s, {name: api, weight: 2}]}}\n", group, i, backend)
		}
	}
	builtins := []string{
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web%d}, spec: {selector: {matchLabels: {app: web}}, " +
			"template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web, " +
			"ports: [{containerPort: 80}], env: [{name: A, value: b}]}]}}}}",
		"{apiVersion: v1, kind: Service, metadata: {name: web%d}, spec: {selector: {app: web}, ports: [{port: 80}]}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: web%d}, data: {a: b, c: d}}",
	}
	for i := range 500 {
		fmt.Fprintf(&manifests, "---\n"+builtins[i%len(builtins)]+"\n", i)
	}
	return definitions.String(), manifests.String()
}
