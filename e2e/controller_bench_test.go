//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/driftrules/driftrules/e2e/process"
	"github.com/driftrules/driftrules/e2e/stack"
)

const fleetSize = 1000

// barePatch writes what the controller does, without a lock, an annotation or an Event.
const barePatch = `{"spec": {"syncPolicy": {"syncOptions": ["RespectIgnoreDifferences=true"]}, "ignoreDifferences": [
	{"kind": "ConfigMap", "jsonPointers": ["/by-hand"]}, {"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}]}}`

// BenchmarkController times a controller from its start until 1,000 Applications are in step, against 1,000 bare
// patches sent with as many at once. The targets are a ratio of 2, 200 MB, and no write afterwards.
func BenchmarkController(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("peak memory is read from /proc")
	}
	for b.Loop() {
		benchmarkController(b)
	}
}

func benchmarkController(b *testing.B) {
	cluster, err := stack.StartCluster()
	if err != nil {
		b.Fatal(err)
	}
	defer cluster.Close()
	c := controllerBench{b, cluster}
	_, err = cluster.Program("driftrules")
	c.must(err)
	c.must(os.WriteFile(filepath.Join(cluster.Dir, "driftrules.yaml"), []byte(fleetRules("replicas")), 0o600))
	_, err = stack.Output(cluster.Command("kubectl", "create", "namespace", "bare"))
	c.must(err)
	resource := cluster.Client.Resource(stack.Applications)
	bare, apps := fleet{resource.Namespace("bare"), fleetSize}, fleet{resource.Namespace(stack.Namespace), fleetSize}
	c.must(bare.create(fleetApplication + syncedStatus(20)))
	c.must(apps.create(fleetApplication + syncedStatus(20)))

	start := time.Now()
	c.must(bare.each(func(name string) error { return bare.patch(name, types.MergePatchType, barePatch) }))
	baseline := time.Since(start)

	start = time.Now()
	server, metrics := c.converge()
	elapsed := time.Since(start)
	c.must(apps.check("/by-hand /spec/replicas managed"))

	// Argo CD rewrites every status every few minutes.
	writes, passes := c.writes(), c.passes(metrics)
	c.must(apps.each(func(name string) error {
		return apps.patch(name, types.MergePatchType,
			`{"status": {"reconciledAt": "2026-01-02T00:00:00Z", "health": {"status": "Progressing"}}}`)
	}))
	b.ReportMetric(c.passes(metrics)-passes, "passes-on-status-updates")
	b.ReportMetric(c.peakMemory(server), "peak-MB")
	c.must(server.Stop())
	b.ReportMetric(c.writes()-writes-fleetSize, "writes-afterwards")

	writes = c.writes()
	server, _ = c.converge()
	c.must(server.Stop())
	b.ReportMetric(c.writes()-writes, "writes-after-restart")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(baseline.Seconds(), "bare-s")
	b.ReportMetric(elapsed.Seconds(), "controller-s")
	b.ReportMetric(elapsed.Seconds()/baseline.Seconds(), "x-bare")
}

// syncedStatus is the status of an app with so many objects, as it stands after ten syncs.
func syncedStatus(objects int) string {
	var resources, results, history []string
	for i := range objects {
		object := fmt.Sprintf("group: apps, version: v1, kind: Deployment, namespace: shop, name: web-%d, status: Synced", i)
		resources = append(resources, "{"+object+", health: {status: Healthy}}")
		results = append(results, "{"+object+", hookPhase: Running, syncPhase: Sync, message: deployment.apps/web unchanged}")
	}
	const revision, when = "revision: 0123456789abcdef0123456789abcdef01234567", `"2026-01-01T00:00:00Z"`
	for i := range 10 {
		const source = `{repoURL: "https://git.example.com/shop.git", path: web}`
		history = append(history, fmt.Sprintf("{id: %d, %s, deployedAt: %s, source: %s}", i, revision, when, source))
	}
	return fmt.Sprintf("status: {sync: {status: Synced, %s}, health: {status: Healthy}, resources: [%s], history: [%s],\n"+
		"  operationState: {operation: {sync: {}}, phase: Succeeded, startedAt: %s, syncResult: {%[1]s, resources: [%[5]s]}}}",
		revision, strings.Join(resources, ", "), strings.Join(history, ", "), when, strings.Join(results, ", "))
}

type controllerBench struct {
	b       *testing.B
	cluster *stack.Cluster
}

func (c controllerBench) must(err error) {
	c.b.Helper()
	if err != nil {
		c.b.Fatal(err)
	}
}

// converge starts a controller, and returns it and its metrics' address once every Application is in step.
func (c controllerBench) converge() (*stack.Server, string) {
	address, err := process.FreeAddress()
	c.must(err)
	server, err := c.cluster.Start("controller", c.cluster.Command("driftrules", "controller", "--metrics-bind-address", address.String()))
	c.must(err)
	metrics := address.String() + "/metrics"
	c.must(c.cluster.Await("the controller to converge", func() error {
		page, err := fetchPage(metrics)
		if got := c.sum(page, `driftrules_applications\{state="managed"\}`); err == nil && got < fleetSize {
			return fmt.Errorf("%v Applications are managed", got)
		}
		return err
	}))
	return server, metrics
}

// writes is the API server's own count of requests to change an Application or an Event.
func (c controllerBench) writes() float64 {
	page, err := kubernetes.NewForConfigOrDie(c.cluster.Config).RESTClient().Get().AbsPath("/metrics").DoRaw(context.Background())
	c.must(err)
	return c.sum(string(page), `apiserver_request_total\{.*resource="(?:applications|events)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\}`)
}

// passes waits for the controller's queue to drain, and returns how often it has reconciled.
func (c controllerBench) passes(metrics string) float64 {
	var page string
	c.must(c.cluster.Await("the controller to idle", func() (err error) {
		if page, err = fetchPage(metrics); err == nil && c.sum(page, `(?:workqueue_depth|controller_runtime_active_workers)\{.*\}`) > 0 {
			return fmt.Errorf("it is busy")
		}
		return err
	}))
	return c.sum(page, `controller_runtime_reconcile_total\{.*\}`)
}

func (c controllerBench) peakMemory(server *stack.Server) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Pid()))
	c.must(err)
	return c.sum(string(status), "VmHWM:") * 1024 / 1e6
}

// sum adds up the numbers that follow a pattern at the start of a line.
func (c controllerBench) sum(text, pattern string) float64 {
	total := 0.0
	for _, match := range regexp.MustCompile(`(?m)^`+pattern+`\s+(\S+)`).FindAllStringSubmatch(text, -1) {
		number, err := strconv.ParseFloat(match[1], 64)
		c.must(err)
		total += number
	}
	return total
}
