package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// A Need is something that a render takes from the network.
type Need = source.Need

// A Fetcher gets what a render needs, from the network or a cache. A worker never downloads anything for it.
type Fetcher interface {
	// Fetch returns the directory that holds a chart's Chart.yaml or a Git checkout, or the path of a file.
	// It is called from several goroutines at once.
	Fetch(ctx context.Context, need Need) (path string, err error)
}

// maxFetchRounds stops remote bases that name further ones without end.
const maxFetchRounds = 100

// runFetching runs a job, and again after each round of downloads, until it misses nothing that can be had.
func (r *Renderer) runFetching(ctx context.Context, j job) (Result, error) {
	j.Downloads.Paths = map[Need]string{}
	failures := map[Need]error{}
	for range maxFetchRounds {
		result, err := r.run(ctx, j)
		failure, ok := errors.AsType[*Error](err)
		if !ok || r.Fetcher == nil {
			return result, err
		}
		if len(failure.Needs) == 0 && errors.Is(err, ErrRemote) && j.Settings.AllowRemote && j.Downloads.Possible {
			j.Downloads = source.Downloads{} // only git and helm can do it
			continue
		}
		if !r.fetch(ctx, failure.Needs, j.Downloads.Paths, failures) {
			return result, fetchFailure(failure, failures)
		}
	}
	return Result{}, fmt.Errorf("the app's remote bases and files are nested more than %d deep", maxFetchRounds)
}

// fetch gets, all at once, the needs that have not been tried, and reports whether there were any.
func (r *Renderer) fetch(ctx context.Context, needs []Need, paths map[Need]string, failures map[Need]error) bool {
	needs = slices.DeleteFunc(slices.Clone(needs), func(need Need) bool { return failures[need] != nil })
	var mu sync.Mutex
	var fetches sync.WaitGroup
	for _, need := range needs {
		fetches.Go(func() {
			path, err := r.Fetcher.Fetch(ctx, need)
			mu.Lock()
			defer mu.Unlock()
			if paths[need] = path; err != nil {
				paths[need], failures[need] = "", err
			}
		})
	}
	fetches.Wait()
	return len(needs) > 0
}

// fetchFailure wraps both the job's error and the Fetcher's, and has the words of the second, which know the cause.
func fetchFailure(failure *Error, failures map[Need]error) error {
	if len(failure.Needs) == 0 {
		return failure
	}
	errs := make([]error, len(failure.Needs))
	for i, need := range failure.Needs {
		errs[i] = failures[need]
	}
	cause := errors.Join(errs...)
	failure.Cause, failure.Advice = "the app "+ErrRemote.Error(), ""
	return fmt.Errorf("%w: %w", failure, cause)
}
