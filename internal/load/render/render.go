// Package render turns an app's directory into Kubernetes objects, as Argo CD does natively.
//
// Helm, Kustomize and Jsonnet run as libraries. None of them can be cancelled, and an app can crash or corrupt each,
// so they run in worker processes: copies of this program, which must call RunIfWorker as it starts.
package render

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/worker"
	"github.com/driftrules/driftrules/pkg/rules"
)

// RunIfWorker does not return if this process was started as a worker. Call it first in main, and in TestMain.
func RunIfWorker() {
	worker.Serve(worker.Handler[job, outcome]{Prepare: kustomize.LoadSchema, Run: job.run, MustRetire: kustomize.SchemaChanged})
}

// A Renderer renders apps, several at once, in workers that it reuses. Close it when done.
type Renderer struct {
	// Fetcher gets what apps need from the network. Without one, git and helm do that if the settings allow it.
	// Set it before the first render.
	Fetcher Fetcher

	inSidecar bool
	settings  settings.Settings
	pool      *worker.Pool[job, outcome]
}

// New returns a Renderer that starts workers as it needs them.
func New(s settings.Settings) (*Renderer, error) { return NewWarm(s, 0, os.TempDir()) }

// NewWarm returns the sidecar's Renderer, which keeps some workers ready, and their temporary files under scratch.
func NewWarm(s settings.Settings, warm int, scratch string) (*Renderer, error) {
	var err error
	if s.Helm, err = findProgram(settings.HelmName, s.Helm); err != nil {
		return nil, err
	}
	if s.Kustomize, err = findProgram(settings.KustomizeName, s.Kustomize); err != nil {
		return nil, err
	}
	config := worker.Config{Size: int(s.Workers.Max), Warm: warm, Memory: s.Limits.WorkerMemory}
	config.Timeout, config.TimeoutCause = s.Timeout, TimeoutCause(s)
	if config.Scratch, err = filepath.Abs(scratch); err != nil {
		return nil, err
	}
	if s.AllowRemote || s.Helm != "" || s.Kustomize != "" {
		// The programs need their PATH, proxies and credentials. Git must not clone from this machine.
		config.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=https:http:ssh:git", "GIT_TERMINAL_PROMPT=0")
	}
	return &Renderer{inSidecar: warm > 0, settings: s, pool: worker.NewPool[job, outcome](config)}, nil
}

func findProgram(setting, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	return filepath.Abs(path)
}

// Close stops the workers.
func (r *Renderer) Close() { r.pool.Close() }

// Result is a rendered app.
type Result struct {
	Type Tool
	// Manifests holds one object each, as JSON.
	Manifests []string
	// Origins holds the file that declares each manifest, by slash path from the Location's root, or "" if there is none
	// there: a plain file, a template, a Kustomize resource, or the kustomization that generates it. It needs Request.Trace.
	Origins []string
	// Read lists the files under the root whose content the render used, sorted. It needs Request.Trace.
	Read []string
	// DiffersFrom is that of the [Trace].
	DiffersFrom time.Time
	// Diagnostics are the warnings and notes of the rules.
	Diagnostics rules.Diagnostics
}

// Objects decodes the manifests.
func (r Result) Objects() ([]*unstructured.Unstructured, error) {
	objects := make([]*unstructured.Unstructured, len(r.Manifests))
	for i, text := range r.Manifests {
		objects[i] = &unstructured.Unstructured{}
		if err := utiljson.Unmarshal([]byte(text), &objects[i].Object); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Directory returns the objects of the app in dir, with no rules applied. Locate says which repository it is in.
func (r *Renderer) Directory(ctx context.Context, dir string, request Request) ([]*unstructured.Unstructured, error) {
	objects, _, err := r.directory(ctx, dir, request, nil)
	return objects, err
}

// Traced is Directory with other content in some files, and says how the objects came about.
func (r *Renderer) Traced(ctx context.Context, dir string, request Request, edited Edited) ([]*unstructured.Unstructured, Trace, error) {
	request.Trace = true
	return r.directory(ctx, dir, request, edited)
}

func (r *Renderer) directory(ctx context.Context, dir string, request Request, edited Edited) ([]*unstructured.Unstructured, Trace, error) {
	location, err := Locate(dir, r.settings.Limits)
	if err != nil {
		return nil, Trace{}, err
	}
	result, err := r.Generate(ctx, location.With(edited), request, RulesFiles{})
	if err != nil {
		return nil, Trace{}, err
	}
	objects, err := result.Objects()
	return objects, result.Trace(location), err
}

// TimeoutCause is the error for an app that passes the operator's time limit.
func TimeoutCause(s settings.Settings) error {
	return timeoutError(fmt.Sprintf("rendering took longer than the limit of %s (%s)", s.Timeout, settings.TimeoutName))
}

type timeoutError string

func (e timeoutError) Error() string { return string(e) }
func (timeoutError) Unwrap() error   { return context.DeadlineExceeded }

// Generate renders an app and applies rules to it, if there are any: what the sidecar returns.
// It may be called from many goroutines. An app that cannot be rendered gives an *Error, unless it kills its worker.
func (r *Renderer) Generate(ctx context.Context, location Location, request Request, files RulesFiles) (Result, error) {
	j := job{Location: location, Rules: files, Settings: r.settings, InSidecar: r.inSidecar}
	j.Downloads.Possible = r.Fetcher != nil || !r.inSidecar && !r.settings.AllowRemote
	var err error
	if j.Request, err = json.Marshal(request); err != nil {
		return Result{}, err
	}
	return r.runFetching(ctx, j)
}

func (r *Renderer) run(ctx context.Context, j job) (Result, error) {
	answer, err := r.pool.Do(ctx, j)
	if answer.Failure != nil {
		err = answer.Failure
	}
	if err = cmp.Or(err, answer.Result.Diagnostics.Err()); err != nil {
		return Result{}, err
	}
	return answer.Result, nil
}
