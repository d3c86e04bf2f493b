// Package worker runs jobs in a pool of child processes, one job at a time in each.
//
// It is for code that cannot be cancelled and can crash beyond recover's reach. A worker that runs out of time or
// memory is killed with everything that it started, and replaced. Workers contain crashes; they are no sandbox.
package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// spareLifetime is how long a worker beyond the warm ones waits for another job.
const spareLifetime = 20 * time.Second

var errClosed = errors.New("the renderer is shutting down")

// Config describes a pool.
type Config struct {
	// Size is the most workers that run at once.
	Size int
	// Warm is how many workers are started and prepared ahead of any job, and kept. The rest come and go with the load.
	Warm int
	// Memory caps the resident memory of a worker and its children.
	Memory settings.Limit
	// Timeout ends a job with TimeoutCause. It starts with the job's turn.
	Timeout      time.Duration
	TimeoutCause error
	// Env is a worker's whole environment. Without one it runs no programs.
	Env []string
	// Scratch is the directory that holds each worker's own temporary directory.
	Scratch string
}

// Pool hands jobs to workers, which are copies of this program that call Serve with the same types.
type Pool[Job, Result any] struct {
	config Config
	turns  chan struct{}

	mu     sync.Mutex
	all    map[*process]struct{}
	idle   []*process // the last is the most recently used
	closed bool
	alive  sync.WaitGroup
}

// NewPool starts the warm workers. One that fails to start is tried again, and reported, when a job needs it.
func NewPool[Job, Result any](config Config) *Pool[Job, Result] {
	config.Warm = min(config.Warm, config.Size)
	p := &Pool[Job, Result]{config: config, turns: make(chan struct{}, config.Size), all: map[*process]struct{}{}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replenish()
	return p
}

// Do waits its turn, then runs job in a worker. If ctx ends first, the error is its cause.
func (p *Pool[Job, Result]) Do(ctx context.Context, job Job) (Result, error) {
	var none Result
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, p.config.Timeout, p.config.TimeoutCause)
	defer cancel()
	for attempt := 0; ; attempt++ {
		w, err := p.take()
		if err != nil {
			return none, err
		}
		var answer reply[Result]
		err = w.call(ctx, job, &answer)
		if err == nil && !answer.Retire {
			p.put(w)
		} else {
			p.discard(w)
		}
		if err == nil && answer.Error != "" {
			return none, errors.New(answer.Error)
		}
		// A worker that died while idle is no fault of this job.
		if !errors.Is(err, errNotDelivered) || attempt == p.config.Size {
			return answer.Result, err
		}
	}
}

// Close kills every worker, and returns when they and their files are gone.
func (p *Pool[Job, Result]) Close() {
	p.mu.Lock()
	p.closed = true
	for w := range p.all {
		w.kill()
	}
	p.mu.Unlock()
	p.alive.Wait()
}

func (p *Pool[Job, Result]) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		w.expiry.Stop()
		return w, nil
	}
	return p.start(false)
}

func (p *Pool[Job, Result]) put(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	w.expiry.Reset(spareLifetime)
}

func (p *Pool[Job, Result]) discard(w *process) {
	w.kill()
	<-w.gone
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.all, w)
	p.replenish()
}

func (p *Pool[Job, Result]) expire(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, w); i >= 0 && len(p.all) > p.config.Warm {
		p.idle = slices.Delete(p.idle, i, i+1)
		delete(p.all, w)
		w.kill()
	}
}

// replenish puts new workers at the far end of the idle ones, since they take a while to be ready. The caller holds mu.
func (p *Pool[Job, Result]) replenish() {
	for !p.closed && len(p.all) < p.config.Warm {
		w, err := p.start(true)
		if err != nil {
			return
		}
		p.idle = slices.Insert(p.idle, 0, w)
		w.expiry.Reset(spareLifetime)
	}
}

// start adds a worker. The caller holds mu.
func (p *Pool[Job, Result]) start(warm bool) (*process, error) {
	w, err := startProcess(p.config, warm)
	if err != nil {
		return nil, err
	}
	w.expiry = time.AfterFunc(spareLifetime, func() { p.expire(w) })
	w.expiry.Stop()
	p.all[w] = struct{}{}
	p.alive.Go(w.reap)
	return w, nil
}
