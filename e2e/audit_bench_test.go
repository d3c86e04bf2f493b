//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/application"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/testutil"
)

const auditedApplication = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME}
spec:
  project: default
  source: {repoURL: "file://REPO", path: .}
  destination: {server: "https://kubernetes.default.svc", namespace: NAME}
  syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  ignoreDifferences:
    - {group: apps, kind: Deployment, jsonPointers: [/spec/replicas], jqPathExpressions: ['.spec.template.spec.containers[].resources']}
    - {kind: Service, jsonPointers: [/metadata/annotations/string1/string2]}
`

// BenchmarkAudit times audit of 1,000 Applications against the same requests at the same rate, whose answers are dropped.
// The targets are a ratio of 1.3 and 300 MB. Each Application has 20 objects, three entries and a hidden change, and
// every fifth has visible drift too.
func BenchmarkAudit(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("peak memory is read from /proc")
	}
	for b.Loop() {
		argoCD, err := stack.StartArgoCD()
		testutil.Must(b, err)
		b.Cleanup(argoCD.Close)
		auditBench{b, argoCD}.run()
	}
}

type auditBench struct {
	b *testing.B
	*stack.ArgoCD
}

func (a auditBench) run() {
	cmd, output := a.Command("driftrules", "audit", "-l", "copy", "-o", "html"), &strings.Builder{}
	cmd.Stdout, cmd.Stderr = output, output
	a.copyApplications(a.deployOriginals())

	start := time.Now()
	testutil.Must(a.b, a.bareReads(a.b.Context()))
	baseline := time.Since(start)

	start = time.Now()
	peak, err := testutil.PeakMegabytes(a.b, cmd)
	elapsed := time.Since(start)
	if rows := strings.Count(output.String(), `data-hidden="1"`); err != nil || rows != fleetSize {
		a.b.Fatalf("%d Applications have their hidden change (%v): %.2000s", rows, err, output)
	}
	a.b.ReportMetric(0, "ns/op")
	a.b.ReportMetric(baseline.Seconds(), "bare-s")
	a.b.ReportMetric(elapsed.Seconds(), "audit-s")
	a.b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "audit-cpu-s")
	a.b.ReportMetric(elapsed.Seconds()/baseline.Seconds(), "x-bare")
	a.b.ReportMetric(peak, "peak-MB")
	a.b.ReportMetric(float64(output.Len())/1e6, "page-MB")
}

func (a auditBench) exec(program string, args ...string) string {
	output, err := stack.Output(a.Command(program, args...))
	testutil.Must(a.b, err)
	return output
}

// deployOriginals has Argo CD sync and compare two Applications, and returns their names in the proportion of the copies.
func (a auditBench) deployOriginals() []string {
	repo, manifests := filepath.Join(a.Dir, "repo"), ""
	for i := range 10 {
		manifest := []string{webDeployment + "---" + webService, settingsConfigMap + "---" + webService}[i%2]
		manifests += strings.NewReplacer("name: web", fmt.Sprint("name: web-", i), "name: settings", fmt.Sprint("name: settings-", i)).
			Replace(manifest) + "---"
	}
	a.exec("git", "init", "--quiet", repo)
	testutil.Must(a.b, os.WriteFile(filepath.Join(repo, "all.yaml"), []byte(manifests+"\n"), 0o644))
	a.exec("git", "-C", repo, "add", "--all")
	a.exec("git", "-C", repo, "-c", "user.name=e2e", "-c", "user.email=e2e@example.com", "commit", "--quiet", "--message=Start")
	for name, colour := range map[string]string{"synced": "blue", "drifted": "red"} {
		path := filepath.Join(a.Dir, name+".yaml")
		testutil.Must(a.b, os.WriteFile(path, []byte(strings.NewReplacer("NAME", name, "REPO", repo).Replace(auditedApplication)), 0o644))
		a.exec("kubectl", "create", "--filename", path)
		a.exec("kubectl", "wait", "application", name, "--for=jsonpath={.status.operationState.phase}=Succeeded", "--timeout=3m")
		a.exec("kubectl", "scale", "--namespace", name, "deployment/web-0", "--replicas=7")
		a.exec("kubectl", "patch", "--namespace", name, "configmap/settings-1", "--patch", `{"data": {"colour": "`+colour+`"}}`)
		testutil.Must(a.b, a.Await("Argo CD to see the changes", func() error {
			a.exec("argocd", "app", "get", name, "--refresh")
			diff, _ := a.Command("driftrules", "diff", "--app", name).Output() // it exits with 1 for drift
			if !strings.Contains(string(diff), "live 7") || strings.Contains(string(diff), ": drifted") != (name == "drifted") {
				return fmt.Errorf("got %s", diff)
			}
			return nil
		}))
	}
	return []string{"drifted", "synced", "synced", "synced", "synced"}
}

// copyApplications copies the originals and their comparisons in Redis. The real API server serves the copies, and the
// application controller, which would need many minutes for them, passes over them.
func (a auditBench) copyApplications(originals []string) {
	ctx, cache := a.b.Context(), redis.NewClient(&redis.Options{Addr: a.Redis.String()})
	defer cache.Close()
	apps := a.Client.Resource(stack.Applications).Namespace(stack.Namespace)
	for first, name := range originals {
		original, err := apps.Get(ctx, name, metav1.GetOptions{})
		testutil.Must(a.b, err)
		keys, err := cache.Keys(ctx, "app|managed-resources|"+name+"|*").Result()
		if err != nil || len(keys) != 1 {
			a.b.Fatalf("Redis has the comparisons %q of %s: %v", keys, name, err)
		}
		testutil.Must(a.b, fleet{apps, fleetSize / len(originals)}.each(func(suffix string) error {
			app, copyName := original.DeepCopy(), fmt.Sprintf("copy-%d-%s", first, suffix)
			app.Object["metadata"] = map[string]any{"name": copyName}
			app.SetLabels(map[string]string{"copy": "true"})
			app.SetAnnotations(map[string]string{"argocd.argoproj.io/skip-reconcile": "true"})
			_, err := apps.Create(ctx, app, metav1.CreateOptions{})
			return errors.Join(err, cache.Copy(ctx, keys[0], strings.Replace(keys[0], name, copyName, 1), 0, false).Err())
		}))
	}
	testutil.Must(a.b, a.Await("Argo CD to list the copies", func() error {
		var list struct{ Items []json.RawMessage }
		if err := a.Get("/api/v1/applications?selector=copy&fields=items.metadata.name", &list); err != nil || len(list.Items) < fleetSize {
			return errors.Join(err, fmt.Errorf("it lists %d", len(list.Items)))
		}
		return nil
	}))
}

func (a auditBench) bareReads(ctx context.Context) error {
	client, err := apiclient.NewClient(&apiclient.ClientOptions{
		ServerAddr: a.Address, PlainText: true, AuthToken: a.Token, ConfigPath: filepath.Join(a.Dir, "no-config"),
	})
	if err != nil {
		return err
	}
	closer, api, err := client.NewApplicationClient()
	if err != nil {
		return err
	}
	defer closer.Close()
	list, err := api.List(ctx, &application.ApplicationQuery{Selector: new("copy")})
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(live.ParallelReads)
	limiter := rate.NewLimiter(live.DefaultRate, 1)
	for _, app := range list.Items {
		group.Go(func() error {
			err1 := limiter.Wait(ctx)
			_, err2 := api.ManagedResources(ctx, &application.ResourcesQuery{ApplicationName: &app.Name})
			err3 := limiter.Wait(ctx)
			_, err4 := api.Get(ctx, &application.ApplicationQuery{Name: &app.Name})
			return errors.Join(err1, err2, err3, err4)
		})
	}
	return group.Wait()
}
