package sidecar

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	grpcretry "github.com/grpc-ecosystem/go-grpc-middleware/retry"

	"github.com/driftrules/driftrules/internal/testutil"
)

var (
	helmLoop    = testutil.Template("{{ $n := until 100000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}")
	jsonnetLoop = files{"a.jsonnet": "local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(100)"}
)

// children returns the ids of a process's children, leaving out those that have ended.
func children(pid int) []int {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	var ids []int
	for _, file := range stats {
		id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if fields := stat(id); running(id) && len(fields) > 1 && fields[1] == strconv.Itoa(pid) {
			ids = append(ids, id)
		}
	}
	return ids
}

// stat returns the fields of /proc/PID/stat from the state on.
func stat(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
}

func running(pid int) bool {
	fields := stat(pid)
	return len(fields) > 0 && fields[0] != "Z"
}

// worker returns the only worker, once there is one.
func (s *sidecar) worker(t *testing.T) (pid int) {
	t.Helper()
	await(t, "exactly one worker", func() bool {
		workers := children(s.Pid())
		if len(workers) == 1 {
			pid = workers[0]
		}
		return pid != 0
	})
	return pid
}

func (s *sidecar) wantNoScratch(t *testing.T) {
	t.Helper()
	await(t, "the scratch folder to empty", func() bool {
		return filepath.WalkDir(s.scratch, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				return fs.ErrExist
			}
			return err
		}) == nil
	})
}

func (s *sidecar) wantReplaced(t *testing.T, worker int) {
	t.Helper()
	await(t, "the worker to end", func() bool { return !running(worker) })
	s.wantHealthy(t)
	s.wantNoScratch(t)
}

// background sends a request, and returns where its error will arrive.
func (s *sidecar) background(ctx context.Context, r request) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := s.generate(ctx, r)
		done <- err
	}()
	return done
}

// startSpilling starts a sidecar whose workers keep a file in the scratch folder for as long as they have a job.
func startSpilling(t *testing.T, env ...string) *sidecar {
	t.Helper()
	return startSidecar(t, append(env, "DRIFTRULES_MAX_ARCHIVE_MEMORY=1")...)
}

func (s *sidecar) awaitBusy(t *testing.T) {
	t.Helper()
	await(t, "a busy worker", func() bool {
		spills, _ := filepath.Glob(filepath.Join(s.scratch, "*/*/spill-*"))
		return len(spills) > 0
	})
}

func aliasBomb() string {
	text := "\n    a0: &a0 [x, x, x, x, x, x, x, x, x]"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("\n    a%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

func TestAppsThatCrashALibrary(t *testing.T) {
	testutil.NeedsTrueMemory(t)
	t.Parallel()
	s := startSpilling(t, "DRIFTRULES_WORKERS=1", "DRIFTRULES_MAX_WORKER_MEMORY=300Mi")
	const memory, recursion = "DRIFTRULES_MAX_WORKER_MEMORY", "stack overflow"
	inlinePatch, err := json.Marshal(map[string]any{"resources": []string{"it.yaml"},
		"patches": []any{map[string]string{"patch": configMap("it", "&a [*a]")}}})
	must(t, err)
	for name, test := range map[string]struct {
		app  files
		want []string // which of the stack and the heap fills first is the library's affair
	}{
		"a cyclic dict": {testutil.Template(`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`), []string{recursion}},
		"a cyclic schema": {files{"Chart.yaml": testutil.Chart, "values.schema.json": `{"allOf": [{"$ref": "#"}]}`},
			[]string{recursion, memory}},
		"tailstrict": {files{"a.jsonnet": "local f(n) = f(n + 1) tailstrict; f(0)"}, []string{recursion, memory}},
		"a cyclic inline node": {files{"kustomization.yaml": string(inlinePatch), "it.yaml": configMap("it", "x")},
			[]string{recursion, memory}},
		"recursive tpl":   {testutil.Template(`{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}`), []string{memory}},
		"string doubling": {testutil.Template(`{{ $s := "x" }}{{ range until 50 }}{{ $s = print $s $s }}{{ end }}`), []string{memory}},
		"a huge range":    {files{"a.jsonnet": "std.range(0, 100000000)"}, []string{memory}},
	} {
		t.Run(name, func(t *testing.T) {
			worker := s.worker(t)
			_, err := s.generate(t.Context(), packFiles(t, test.app))
			if err == nil || !slices.ContainsFunc(test.want, func(cause string) bool { return strings.Contains(err.Error(), cause) }) {
				t.Errorf("got %v, want one of %q", err, test.want)
			}
			s.wantReplaced(t, worker)
		})
	}
}

// TestAliasesAreRefusedUnexpanded has the default limits. These apps never reach a library, so they cost no worker.
func TestAliasesAreRefusedUnexpanded(t *testing.T) {
	t.Parallel()
	s := startSidecar(t, "DRIFTRULES_WORKERS=1", "DRIFTRULES_MAX_WORKER_MEMORY=300Mi")
	worker := s.worker(t)
	for want, value := range map[string]string{
		"contains itself":            "&a [*a]",
		"DRIFTRULES_MAX_ALIAS_NODES": aliasBomb(),
		"DRIFTRULES_MAX_ALIAS_SIZE":  "[&a " + strings.Repeat("x", 1<<20) + strings.Repeat(", *a", 900) + "]",
	} {
		text := configMap("it", value)
		for _, app := range []files{
			{"it.yaml": text}, {"driftrules.yaml": text}, {"kustomization.yaml": text}, {".argocd-source.yaml": text},
			{"Chart.yaml": testutil.Chart, "values.yaml": text}, testutil.Template(text), testutil.Kustomization(text),
		} {
			_, err := s.generate(t.Context(), packFiles(t, app))
			wantError(t, err, want)
		}
	}
	s.wantHealthy(t)
	if s.worker(t) != worker {
		t.Error("the worker was replaced")
	}
}

func TestAnAppsSchemaStaysItsOwn(t *testing.T) {
	t.Parallel()
	s := startSidecar(t, "DRIFTRULES_WORKERS=1")
	s.wantHealthy(t)
	worker := s.worker(t)
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: %s}]}}"
	got, err := s.generate(t.Context(), packFiles(t, files{
		"kustomization.yaml": "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\nopenapi: {path: schema.json}",
		"schema.json":        `{"definitions": {}}`,
		"pod.yaml":           fmt.Sprintf(pod, "a"),
		"patch.yaml":         fmt.Sprintf(pod, "b"),
	}))
	// This schema has no merge keys, so kustomize replaces the list.
	if want := `"containers":[{"name":"b"}]`; err != nil || len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
	s.wantReplaced(t, worker)
}

func TestEndlessApps(t *testing.T) {
	t.Parallel()
	s := startSpilling(t, "DRIFTRULES_WORKERS=1")
	// occupy returns once the worker is running the app.
	occupy := func(ctx context.Context, t *testing.T, app files) (int, <-chan error) {
		worker := s.worker(t)
		done := s.background(ctx, packFiles(t, app))
		s.awaitBusy(t)
		return worker, done
	}
	t.Run("the deadline passes", func(t *testing.T) {
		for _, app := range []files{helmLoop, jsonnetLoop} {
			worker, request := s.worker(t), packFiles(t, app)
			// On a slow machine the deadline can pass before the worker has the app.
			await(t, "a deadline to end the worker", func() bool {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				_, err := s.generate(ctx, request)
				wantError(t, err, "DeadlineExceeded")
				return !running(worker)
			})
			s.wantReplaced(t, worker)
		}
	})
	t.Run("the request is cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		worker, done := occupy(ctx, t, helmLoop)
		cancel()
		wantError(t, <-done, "Canceled")
		s.wantReplaced(t, worker)
	})
	t.Run("the worker is killed", func(t *testing.T) {
		worker, done := occupy(t.Context(), t, helmLoop)
		must(t, syscall.Kill(worker, syscall.SIGKILL))
		wantError(t, <-done, "the render worker crashed: signal: killed")
		s.wantReplaced(t, worker)
	})
	t.Run("an idle worker is killed", func(t *testing.T) {
		worker := s.worker(t)
		must(t, syscall.Kill(worker, syscall.SIGKILL))
		s.wantReplaced(t, worker)
	})
	t.Run("the server is killed", func(t *testing.T) {
		worker, _ := occupy(t.Context(), t, helmLoop)
		s.Kill()
		await(t, "the worker to end", func() bool { return !running(worker) })
	})
}

func TestAProgramDiesWithItsWorker(t *testing.T) {
	t.Parallel()
	testutil.Need(t, "helm")
	s := startSidecar(t, "DRIFTRULES_WORKERS=1", "DRIFTRULES_HELM=helm", "PATH="+os.Getenv("PATH"))
	worker := s.worker(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := s.background(ctx, packFiles(t, helmLoop))
	var programs []int
	await(t, "helm", func() bool {
		programs = children(worker)
		return len(programs) > 0
	})
	cancel()
	wantError(t, <-done, "Canceled")
	await(t, "helm to end", func() bool { return !slices.ContainsFunc(programs, running) })
	s.wantReplaced(t, worker)
}

func TestDamagedRequests(t *testing.T) {
	t.Parallel()
	s := startSpilling(t)
	whole := func() request { return packFiles(t, files{"it.yaml": configMap("it", "x"), "noise": noise(10_000)}) }
	truncated, wrongSum, cutShort, escaping := whole(), whole(), whole(), whole()
	wrongSum[0].GetMetadata().Checksum = strings.Repeat("0", 64)
	cutShort[0].GetMetadata().Checksum = fmt.Sprintf("%x", sha256.Sum256(cutShort[1].GetFile().Chunk))
	escaping[0].GetMetadata().AppRelPath = "../elsewhere"
	for want, r := range map[string]request{
		"does not start with its metadata": whole()[1:],
		"checksum: 2048 of":                truncated[:3],
		"does not match its checksum":      wrongSum,
		"unexpected EOF":                   cutShort[:2],
		"a second header":                  append(whole(), whole()...),
		"leads outside":                    escaping,
	} {
		_, err := s.generate(t.Context(), r)
		wantError(t, err, want)
	}
	s.wantHealthy(t)
	s.wantNoScratch(t)
}

func TestAStalledSenderIsDropped(t *testing.T) {
	t.Parallel()
	s := startSpilling(t, "DRIFTRULES_TIMEOUT=200ms")
	stream, err := s.client.GenerateManifest(t.Context(), grpcretry.Disable())
	must(t, err)
	_ = packFiles(t, files{"a": ""}).sendTo(stream) // on a slow machine it is dropped sooner still
	wantError(t, stream.RecvMsg(&apiclient.ManifestResponse{}), "limit of 200ms (DRIFTRULES_TIMEOUT)")
	s.wantNoScratch(t)
}

func TestAFullScratchFolder(t *testing.T) {
	t.Parallel()
	s := startSidecar(t, diskQuota+"=true", "DRIFTRULES_MAX_ARCHIVE_MEMORY=100Ki")
	for want, content := range map[string]string{"cannot store the repository": noise(2 << 20),
		"unpacking the repository": strings.Repeat("0", 1<<20)} {
		_, err := s.generate(t.Context(), packFiles(t, files{"big": content}))
		wantError(t, err, want, syscall.EFBIG.Error())
	}
	s.wantHealthy(t)
	s.wantNoScratch(t)
}

func TestASlowAppHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := startSpilling(t, "DRIFTRULES_WORKERS=2")
	ctx, cancel := context.WithCancel(t.Context())
	slow := s.background(ctx, packFiles(t, helmLoop))
	s.awaitBusy(t)
	var requests sync.WaitGroup
	for i := range 16 {
		name := fmt.Sprint("app-", i)
		app := packFiles(t, testutil.Template(configMap("{{ .Release.Name }}", "x")), "ARGOCD_APP_NAME="+name)
		requests.Go(func() {
			if got, err := s.generate(t.Context(), app); err != nil || len(got) != 1 || !strings.Contains(got[0], `"`+name+`"`) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		})
	}
	requests.Wait()
	cancel()
	wantError(t, <-slow, "Canceled")
}

func TestTheQueueIsBounded(t *testing.T) {
	t.Parallel()
	s := startSpilling(t, "DRIFTRULES_WORKERS=1", "DRIFTRULES_MAX_QUEUE=1")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.background(ctx, packFiles(t, helmLoop))
	s.awaitBusy(t)
	app := packFiles(t, files{"it.yaml": configMap("it", "x")})
	one, other := s.background(t.Context(), app), s.background(t.Context(), app)
	var refusal error
	select {
	case refusal = <-one:
	case refusal = <-other:
		other = one
	}
	wantError(t, refusal, "ResourceExhausted", "DRIFTRULES_MAX_QUEUE")
	cancel()
	must(t, <-other)
}

func TestStoppingFinishesTheRequestsInProgress(t *testing.T) {
	t.Parallel()
	s := startSpilling(t)
	app := packFiles(t, files{"it.yaml": configMap("it", "x")})
	stream, err := s.client.GenerateManifest(t.Context(), grpcretry.Disable())
	must(t, err)
	must(t, app.sendTo(stream))
	await(t, "the archive", func() bool {
		archives, _ := filepath.Glob(filepath.Join(s.scratch, "*/archive-*"))
		return len(archives) > 0
	})
	workers := children(s.Pid())
	must(t, syscall.Kill(s.Pid(), syscall.SIGTERM))
	await(t, "the stop to begin", func() bool { return strings.Contains(s.log.String(), "stopping") })
	if response, err := stream.CloseAndRecv(); err != nil || len(response.Manifests) != 1 {
		t.Errorf("got %v, %v", response, err)
	}
	must(t, s.Wait())
	if left, _ := os.ReadDir(s.scratch); len(left) > 0 || slices.ContainsFunc(workers, running) {
		t.Errorf("files %v or workers %v are left over", left, workers)
	}
}
