package worker

import (
	"encoding/gob"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"
)

const (
	workerArg = "--render-worker"

	scratchVariable = "TMPDIR"
	memoryVariable  = "DRIFTRULES_WORKER_CAP"
	warmVariable    = "DRIFTRULES_WORKER_WARM"

	// restAfter is when an idle worker gives its free memory back.
	restAfter = time.Second
)

// Handler is what a worker does.
type Handler[Job, Result any] struct {
	// Prepare runs in the background of a warm worker, to load what jobs would otherwise wait for.
	Prepare func()
	// Run does a job. It may make the directory scratch, which is removed afterwards.
	Run func(job Job, scratch string) Result
	// MustRetire reports whether the last job left state behind that could change the result of another.
	MustRetire func() bool
}

type reply[Result any] struct {
	Result Result
	Error  string // empty unless the job panicked
	Retire bool
}

// Serve does the pool's jobs and exits, if a pool started this process. Otherwise it returns at once.
func Serve[Job, Result any](handler Handler[Job, Result]) {
	memory, err := strconv.ParseInt(os.Getenv(memoryVariable), 10, 64)
	if len(os.Args) != 2 || os.Args[1] != workerArg || err != nil {
		return
	}
	scratch := os.Getenv(scratchVariable)
	tuneMemory(memory)

	replies := gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a library that prints must not garble a reply
	jobs := make(chan Job)
	go receive(jobs, scratch)

	rest := time.AfterFunc(restAfter, debug.FreeOSMemory)
	if os.Getenv(warmVariable) == "true" {
		go func() {
			handler.Prepare()
			rest.Reset(restAfter)
		}()
	}
	for job := range jobs {
		rest.Stop()
		// The receipt tells the pool that a crash from here on is this job's doing.
		if replies.Encode(true) != nil || replies.Encode(handler.answer(job, scratch, memory)) != nil {
			quit(scratch)
		}
		rest.Reset(restAfter)
	}
}

// receive keeps reading during a job, so that even an endless one ends when the pool's process does.
func receive[Job any](jobs chan<- Job, scratch string) {
	decoder := gob.NewDecoder(os.Stdin)
	for {
		var job Job
		if decoder.Decode(&job) != nil {
			quit(scratch)
		}
		jobs <- job
	}
}

func quit(scratch string) {
	_ = os.RemoveAll(scratch) // nobody is left to tell
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		killGroup(self)
	}
	os.Exit(1)
}

func (h Handler[Job, Result]) answer(job Job, scratch string, memory int64) (answer reply[Result]) {
	stop := watchMemory(memory)
	defer stop()
	defer func() {
		if cause := recover(); cause != nil {
			answer = reply[Result]{Error: "the renderer failed on this input", Retire: true}
			if fault, ok := cause.(runtime.Error); ok { // a library's own panic can quote an app's secrets
				answer.Error += ": " + fault.Error()
			}
		}
		if os.RemoveAll(scratch) != nil || h.MustRetire() {
			answer.Retire = true
		}
	}()
	return reply[Result]{Result: h.Run(job, scratch)}
}
