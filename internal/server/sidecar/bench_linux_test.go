//go:build e2e

package sidecar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftrules/driftrules/e2e/programs"
	"github.com/driftrules/driftrules/internal/testutil"
)

// A benchApp is packed ahead of time: no plugin can shorten the repo-server's own packing.
type benchApp struct {
	name    string
	helm    bool
	request request
}

// BenchmarkSidecar compares GenerateManifest with the stock argocd-cmp-server running real helm and kustomize.
func BenchmarkSidecar(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "cmp-server")
	if output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/cmp-server").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	start := func(b *testing.B, env ...string) *sidecar {
		cmd := exec.Command(binary, "--config-dir-path", repositoryRoot)
		cmd.Env = env
		s := startServer(b, cmd)
		s.awaitRest(b)
		return s
	}
	apps := benchApps(b)
	stock := map[bool]*sidecar{
		true:  startStock(b, "helm", "template", "shop", ".", "--namespace=demo", "--kube-version=1.31", "--include-crds"),
		false: startStock(b, "kustomize", "build", "."),
	}
	b.Run("latency", func(b *testing.B) { benchLatency(b, start(b), stock, apps) })
	b.Run("16 at once", func(b *testing.B) { benchThroughput(b, start(b), stock, apps) })
	b.Run("memory", func(b *testing.B) { benchMemory(b, start(b, "DRIFTRULES_WORKERS=2"), apps) })
}

func startStock(b *testing.B, program string, args ...string) *sidecar {
	argocd, err := programs.Find("argocd")
	must(b, err)
	program, err = programs.Find(program)
	must(b, err)
	config := files{"plugin.yaml": fmt.Sprintf("{kind: %s, metadata: {name: driftrules}, spec: {generate: {command: [%q], args: [%s]}}}",
		configKind, program, `"`+strings.Join(args, `", "`)+`"`)}
	cmd := exec.Command(argocd, "--config-dir-path", config.Write(b), "--loglevel", "error")
	cmd.Env = []string{"ARGOCD_BINARY_NAME=argocd-cmp-server"}
	return startServer(b, cmd)
}

func (s *sidecar) timed(b *testing.B, r request) ([]string, time.Duration) {
	start := time.Now()
	manifests, err := s.generate(b.Context(), r)
	must(b, err)
	return manifests, time.Since(start)
}

func benchLatency(b *testing.B, server *sidecar, stock map[bool]*sidecar, apps []benchApp) {
	const rounds = 9
	var logSum float64
	for _, app := range apps {
		var stockTimes, ourTimes []time.Duration
		for range rounds {
			want, stockTime := stock[app.helm].timed(b, app.request)
			got, serverTime := server.timed(b, app.request)
			if stockTimes == nil {
				wantSameObjects(b, strings.Join(want, "\n"), strings.Join(got, "\n"))
			}
			stockTimes, ourTimes = append(stockTimes, stockTime), append(ourTimes, serverTime)
		}
		slices.Sort(stockTimes)
		slices.Sort(ourTimes)
		stockTime, sidecarTime := stockTimes[rounds/2].Seconds(), ourTimes[rounds/2].Seconds()
		fmt.Printf("  %-28s stock %7.1f ms, sidecar %6.1f ms: %5.1f times faster (target 1.5)\n", app.name, stockTime*1000,
			sidecarTime*1000, stockTime/sidecarTime)
		logSum += math.Log(stockTime / sidecarTime)
	}
	mean := math.Exp(logSum / float64(len(apps)))
	fmt.Printf("  geometric mean: %.1f times faster (target 5)\n", mean)
	b.ReportMetric(mean, "times-faster")
}

// sixteenAtOnce sends each app the given number of times, and returns how long that took.
func sixteenAtOnce(apps []benchApp, times int, send func(app int)) time.Duration {
	queue := make(chan int)
	start := time.Now()
	var senders sync.WaitGroup
	for range 16 {
		senders.Go(func() {
			for app := range queue {
				send(app)
			}
		})
	}
	for i := range times * len(apps) {
		queue <- i % len(apps)
	}
	close(queue)
	senders.Wait()
	return time.Since(start)
}

func benchThroughput(b *testing.B, server *sidecar, stock map[bool]*sidecar, apps []benchApp) {
	const times = 16
	perSecond := func(server func(benchApp) *sidecar) float64 {
		alone := make([][]string, len(apps))
		for i, app := range apps {
			alone[i], _ = server(app).timed(b, app.request)
		}
		return float64(times*len(apps)) / sixteenAtOnce(apps, times, func(i int) {
			if got, err := server(apps[i]).generate(b.Context(), apps[i].request); err != nil || !slices.Equal(got, alone[i]) {
				b.Errorf("%s: the answer differs from the one given alone: %v", apps[i].name, err)
			}
		}).Seconds()
	}
	sidecarRate := perSecond(func(benchApp) *sidecar { return server })
	stockRate := perSecond(func(app benchApp) *sidecar { return stock[app.helm] })
	fmt.Printf("  16 at once: stock %.1f, sidecar %.1f requests a second: %.1f times the throughput (target 3)\n", stockRate,
		sidecarRate, sidecarRate/stockRate)
	b.ReportMetric(sidecarRate/stockRate, "times-throughput")
}

func benchMemory(b *testing.B, server *sidecar, apps []benchApp) {
	after := func(apps []benchApp, times int) float64 {
		sixteenAtOnce(apps, times, func(i int) {
			if _, err := server.generate(b.Context(), apps[i].request); err != nil {
				b.Error(err)
			}
		})
		server.awaitRest(b)
		return testutil.Megabytes(b, server.Pid())
	}
	started := testutil.Megabytes(b, server.Pid())
	tiny := []benchApp{apps[0], apps[2]}
	after(apps, 2)
	warm := after(tiny, 250)
	used := after(tiny, 2500)
	fmt.Printf("  PSS of the server and two idle workers: %.0f MB at start, %.0f MB warm (target 200), %.0f MB after 5,000 more "+
		"requests: %.2f times\n", started, warm, used, used/warm)
	b.ReportMetric(used, "MB-PSS")
	b.ReportMetric(used/warm, "growth")
}

// awaitRest returns once the server's workers have used no CPU for a while.
func (s *sidecar) awaitRest(b *testing.B) {
	const userTime, systemTime = 11, 12
	var last string
	await(b, "the workers to rest", func() bool {
		time.Sleep(2 * time.Second)
		previous := last
		last = ""
		for _, pid := range children(s.Pid()) {
			last += fmt.Sprint(stat(pid)[userTime : systemTime+1])
		}
		return last == previous
	})
}

const workload = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
spec:
  replicas: 2
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      containers:
        - name: app
          image: example.com/app:1.0
          ports: [{containerPort: 8080}]
          env: [{name: MODE, value: production}]
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 128Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
spec:
  selector: {app: NAME}
  ports: [{port: 80, targetPort: 8080}]
`

// benchApps each have a rules file, which our server applies and the stock one does not.
func benchApps(b *testing.B) []benchApp {
	app := func(name string, f files) benchApp {
		f["app/driftrules.yaml"] = "version: 1\nrules: [{target: {kind: StatefulSet, name: absent}, paths: [spec.replicas]}]"
		_, isChart := f["app/Chart.yaml"]
		return benchApp{name, isChart, pack(b, f.Write(b), "app")}
	}
	kustomization := func(workloads int) files {
		f := files{"app/kustomization.yaml": "namespace: demo\nresources:\n"}
		for i := range workloads {
			name := fmt.Sprint("service-", i)
			f["app/"+name+".yaml"] = strings.ReplaceAll(workload, "NAME", name)
			f["app/kustomization.yaml"] += "- " + name + ".yaml\n"
		}
		return f
	}
	monorepo, random := kustomization(1), rand.New(rand.NewPCG(1, 2))
	for i := range 12_000 {
		monorepo[fmt.Sprintf("teams/%d/%d.yaml", i/40, i)] = strings.ReplaceAll(workload, "NAME", fmt.Sprintf("%x", random.Uint64()))
	}
	return []benchApp{
		app("tiny chart", files{"app/Chart.yaml": testutil.Chart,
			"app/templates/it.yaml": strings.ReplaceAll(workload, "NAME", `"{{ .Release.Name }}"`)}),
		app("large chart", largeChart(b)),
		app("tiny kustomization", kustomization(1)),
		app("30-object kustomization", kustomization(15)),
		app("small app in 12,000 files", monorepo),
	}
}

// largeChart has the shape of an operator's: Argo CD's own CRDs, over a megabyte of them, and eight real subcharts.
func largeChart(b *testing.B) files {
	module := testutil.ArgoCDModule(b)
	f := files{"app/Chart.yaml": testutil.Chart + "dependencies:\n"}
	add := func(pattern, dir string) {
		names, err := filepath.Glob(filepath.Join(module, pattern))
		must(b, err)
		for _, name := range names {
			content, err := os.ReadFile(name)
			must(b, err)
			f[dir+filepath.Base(name)] = string(content)
		}
	}
	add("manifests/crds/*-crd.yaml", "app/templates/")
	add("util/helm/testdata/redis/*.yaml", "app/charts/redis/")
	add("util/helm/testdata/redis/templates/*", "app/charts/redis/templates/")
	for i := range 8 {
		f["app/Chart.yaml"] += fmt.Sprintf("- {name: redis, version: '*', alias: redis%d}\n", i)
		f["app/values.yaml"] += fmt.Sprintf("redis%d: {password: fixed}\n", i)
	}
	return f
}
