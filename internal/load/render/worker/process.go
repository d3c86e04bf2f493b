package worker

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

var errNotDelivered = errors.New("the render worker ended before it got the job")

// process is the pool's end of a worker.
type process struct {
	cmd          *exec.Cmd
	memory       settings.Limit
	runsPrograms bool // looking for its children costs far more than reading its own memory
	scratch      string
	pipe         *os.File
	jobs         *gob.Encoder
	replies      *gob.Decoder
	crash        crashLog
	expiry       *time.Timer
	gone         chan struct{} // closed once the process, its children and its files are gone
}

func startProcess(config Config, warm bool) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("starting a render worker: %w", err)
	}
	w := &process{
		cmd:          exec.Command(self, workerArg),
		memory:       config.Memory,
		runsPrograms: config.Env != nil,
		scratch:      filepath.Join(config.Scratch, "driftrules-"+rand.Text()),
		gone:         make(chan struct{}),
	}
	w.cmd.Env = slices.Concat(config.Env, []string{
		scratchVariable + "=" + w.scratch, "TMP=" + w.scratch, // the second is its name on Windows
		fmt.Sprint(memoryVariable, "=", w.memory.Max), fmt.Sprint(warmVariable, "=", warm),
	})
	w.cmd.Stderr = &w.crash
	w.cmd.SysProcAttr = ownGroup()
	w.cmd.WaitDelay = time.Second // a child of the worker may hold its stderr
	if err := w.start(); err != nil {
		_ = w.pipe.Close()
		return nil, fmt.Errorf("starting a render worker: %w", err)
	}
	return w, nil
}

// start makes its own pipe for replies, because Wait would close that of exec.Cmd under one that is still being read.
func (w *process) start() error {
	replies, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	jobs, err := w.cmd.StdinPipe()
	w.cmd.Stdout, w.pipe = stdout, replies
	w.jobs, w.replies = gob.NewEncoder(jobs), gob.NewDecoder(replies)
	if err != nil {
		return err
	}
	return w.cmd.Start()
}

// reap waits for the worker to end, then removes what it left.
func (w *process) reap() {
	_ = w.cmd.Wait() // cmd.ProcessState has the cause
	killGroup(w.cmd.Process)
	_ = w.pipe.Close()
	_ = os.RemoveAll(w.scratch) // nobody is left to tell
	close(w.gone)
}

func (w *process) kill() {
	select {
	case <-w.gone: // its id may belong to another process by now
	default:
		killGroup(w.cmd.Process)
	}
}

// call runs one job. After an error the worker is dead.
func (w *process) call(ctx context.Context, job, answer any) error {
	done := make(chan error, 1)
	go func() { done <- w.exchange(job, answer) }()
	abort := func(cause error) error {
		w.kill()
		<-done
		return cause
	}
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return abort(context.Cause(ctx))
		case <-ticker.C:
			if err := w.memory.Check(residentMemory(w.cmd.Process.Pid, w.runsPrograms)); err != nil {
				return abort(err)
			}
		}
	}
}

func (w *process) exchange(job, answer any) error {
	var receipt bool
	if w.jobs.Encode(job) != nil || w.replies.Decode(&receipt) != nil {
		return fmt.Errorf("%w: %s", errNotDelivered, w.causeOfDeath())
	}
	if w.replies.Decode(answer) == nil {
		return nil
	}
	cause := w.causeOfDeath()
	if w.cmd.ProcessState.ExitCode() == exitOutOfMemory || cause == "out of memory" {
		return w.memory.Exceeded()
	}
	if cause == "stack overflow" {
		cause += "; look for a template, schema, function or YAML alias that refers to itself"
	}
	return fmt.Errorf("the render worker crashed: %s", cause)
}

func (w *process) causeOfDeath() string {
	w.kill()
	<-w.gone
	if w.crash.cause != "" {
		return w.crash.cause
	}
	return w.cmd.ProcessState.String()
}

var fatalError = regexp.MustCompile(`(?m)^fatal error: (?:runtime: )?([a-z ]+)$`)

// crashLog keeps the Go runtime's reason for a crash. The rest of a worker's stderr can quote an app's secrets.
type crashLog struct {
	line  []byte
	cause string
}

func (c *crashLog) Write(p []byte) (int, error) {
	const longestLine = 200
	text := append(c.line, p...) //nolint:gocritic // c.line is replaced below
	end := bytes.LastIndexByte(text, '\n') + 1
	if match := fatalError.FindSubmatch(text[:end]); match != nil {
		c.cause = string(match[1])
	}
	c.line = bytes.Clone(text[end:min(len(text), end+longestLine)])
	return len(p), nil
}
