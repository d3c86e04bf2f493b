//go:build e2e

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/e2e/programs"
	"github.com/driftrules/driftrules/internal/testutil"
)

var must = testutil.Must

// firstRelease is the commit whose start-up time is the baseline.
const firstRelease = "af1fec1"

// A cost is the time on the clock, and that which the processors spent. The second varies less on a busy machine.
type cost struct{ clock, cpu time.Duration }

func (c cost) String() string {
	return fmt.Sprintf("%v (CPU %v)", c.clock.Round(time.Millisecond), c.cpu.Round(time.Millisecond))
}

// run runs commands in a directory, as many at once as there are cores, and returns what each printed.
func run(b *testing.B, dir string, commands ...[]string) ([]string, cost) {
	outputs, cpu := make([]string, len(commands)), make([]time.Duration, len(commands))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := time.Now()
	for i, command := range commands {
		group.Go(func() error {
			var stderr bytes.Buffer
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Dir, cmd.Stderr = dir, &stderr
			output, err := cmd.Output()
			// predict exits with 1 when it finds drift, which these charts have.
			if err != nil && (command[1] != "predict" || cmd.ProcessState.ExitCode() != 1) {
				return fmt.Errorf("%v: %w\n%s", command, err, &stderr)
			}
			outputs[i], cpu[i] = string(output), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return nil
		})
	}
	must(b, group.Wait())
	total := cost{clock: time.Since(start)}
	for _, spent := range cpu {
		total.cpu += spent
	}
	return outputs, total
}

// medians runs the commands in turn, several times, and returns the median cost of each.
func medians(b *testing.B, rounds int, dir string, commands ...[]string) []cost {
	all, middle := make([][]cost, len(commands)), make([]cost, len(commands))
	for range rounds {
		for i, command := range commands {
			_, spent := run(b, dir, command)
			all[i] = append(all[i], spent)
		}
	}
	for i, costs := range all {
		slices.SortFunc(costs, func(a, b cost) int { return int(a.clock - b.clock) })
		middle[i] = costs[rounds/2]
	}
	return middle
}

func report(b *testing.B, unit string, of, to cost, target string) {
	ratio := of.clock.Seconds() / to.clock.Seconds()
	fmt.Printf("  %s: %v against %v: %.2f, by CPU %.2f (target %s)\n", unit, of, to, ratio, of.cpu.Seconds()/to.cpu.Seconds(), target)
	b.ReportMetric(ratio, unit)
}

func build(b *testing.B, dir string) string {
	binary := filepath.Join(b.TempDir(), "driftrules")
	run(b, dir, []string{"go", "build", "-o", binary, "."})
	return binary
}

// BenchmarkStartUp compares driftrules version with that of the first release.
func BenchmarkStartUp(b *testing.B) {
	source := b.TempDir()
	archive := filepath.Join(source, "source.tar")
	if output, err := exec.Command("git", "-C", "../..", "archive", "-o", archive, firstRelease).CombinedOutput(); err != nil {
		b.Skipf("this clone lacks the commit %s: %s", firstRelease, output)
	}
	run(b, source, []string{"tar", "-xf", archive})
	costs := medians(b, 21, ".", []string{build(b, "."), "version"}, []string{build(b, filepath.Join(source, "cmd/driftrules")), "version"})
	report(b, "times-first-release", costs[0], costs[1], "under 1.5")
}

// BenchmarkRepository resolves 200 Applications, against one helm template or kustomize build for each.
func BenchmarkRepository(b *testing.B) {
	driftrules := build(b, ".")
	root, commands := fleet(b)
	run(b, root, []string{driftrules, "compile", "--write", "."})

	printed, baseline := run(b, root, commands...)
	wantObjects := 0
	for _, output := range printed {
		wantObjects += len(testutil.Objects(b, output))
	}
	apps := []string{driftrules, "apps", "-o", "json"}
	listing, _ := run(b, root, apps)
	var listed struct {
		Applications []struct {
			Name, Entries string
			Objects       int
		}
	}
	must(b, json.Unmarshal([]byte(listing[0]), &listed))
	objects := 0
	for _, app := range listed.Applications {
		if objects += app.Objects; app.Entries != "current" && app.Name != "root" {
			b.Errorf("the entries of %s are %s", app.Name, app.Entries)
		}
	}
	if len(listed.Applications) != len(commands) || objects != wantObjects {
		b.Fatalf("got %d Applications with %d objects, want %d with %d", len(listed.Applications), objects, len(commands), wantObjects)
	}

	check, predict := []string{driftrules, "compile", "--write", ".", "--check"}, []string{driftrules, "predict", "--repo", "."}
	costs := medians(b, 5, root, apps, check, predict)
	report(b, "programs/apps", baseline, costs[0], "at least 4, goal 10")
	report(b, "check/apps", costs[1], costs[0], "at most 1.5")
	report(b, "predict/apps", costs[2], costs[0], "at most 3")
}

// fleet writes a repository, and returns it with the command that renders each of its Applications. A root chart makes 100
// releases of three charts, each with its own name and values. An ApplicationSet gives four overlays to 25 tenants.
func fleet(b *testing.B) (root string, commands [][]string) {
	helm, err := programs.Find("helm")
	must(b, err)
	kustomize, err := programs.Find("kustomize")
	must(b, err)
	archive, err := txtar.ParseFile("testdata/fleet.txtar")
	must(b, err)
	files := testutil.Files{"releases/values.yaml": "releases:\n"}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	for _, name := range []string{"web", "api", "cart", "search"} {
		files["base/"+name+".yaml"] = strings.ReplaceAll(files["base/NAME.yaml"], "NAME", name)
	}
	delete(files, "base/NAME.yaml")

	commands = [][]string{{helm, "template", "root", "releases"}}
	for i := range 100 {
		chart := []string{"web", "redis", "web", "minio"}[i%4]
		name := fmt.Sprint(chart, "-", i)
		values := fmt.Sprintf(`{"replicaCount": %d, "password": "p%d", "podAnnotations": {"team": "t%[2]d"}}`, 1+i%5, i)
		files["releases/values.yaml"] += fmt.Sprintf("- {name: %s, chart: %s, values: %s}\n", name, chart, values)
		commands = append(commands, []string{helm, "template", name, "charts/" + chart, "--namespace", name, "--include-crds",
			"--kube-version", "1.34", "--set-json", values})
	}
	var tenants []string
	for i := range 25 {
		tenants = append(tenants, fmt.Sprintf("{tenant: tenant-%d}", i))
		for _, overlay := range []string{"dev", "test", "staging", "prod"} {
			commands = append(commands, []string{kustomize, "build", "overlays/" + overlay})
		}
	}
	files["argocd/tenants.yaml"] = strings.Replace(files["argocd/tenants.yaml"], "TENANTS", "["+strings.Join(tenants, ", ")+"]", 1)

	root = files.Write(b)
	_, err = chartutil.Create("web", filepath.Join(root, "charts")) // what helm create makes
	must(b, err)
	for _, chart := range []string{"redis", "minio"} {
		original := filepath.Join(testutil.ArgoCDModule(b), "util/helm/testdata", chart)
		must(b, os.CopyFS(filepath.Join(root, "charts", chart), os.DirFS(original)))
	}
	return root, commands
}
