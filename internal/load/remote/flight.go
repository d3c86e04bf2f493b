package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

type flight[T any] struct {
	done      chan struct{}
	value     T
	err       error
	abandoned bool
}

// once does the work for a key once, for all callers. If the caller that does it gives up, the next one takes over.
func once[T any](ctx context.Context, c *Cache, key string, work func() (T, error)) (none T, _ error) {
	for ctx.Err() == nil {
		stored, running := c.flights.LoadOrStore(key, &flight[T]{done: make(chan struct{})})
		f := stored.(*flight[T])
		if !running {
			f.value, f.err = work()
			if f.abandoned = f.err != nil && ctx.Err() != nil; f.abandoned {
				c.flights.Delete(key)
			}
			close(f.done)
		}
		select {
		case <-f.done:
			if !f.abandoned {
				return f.value, f.err
			}
		case <-ctx.Done():
		}
	}
	return none, context.Cause(ctx)
}

const (
	attempts        = 3
	downloadTimeout = 10 * time.Minute
)

var errTooSlow = fmt.Errorf("the download took more than %v", downloadTimeout)

// A finalError would only come again.
type finalError struct{ error }

func (f finalError) Unwrap() error { return f.error }

// download makes attempts at one transfer, when its turn has come. An attempt must not call download itself.
func (c *Cache) download(ctx context.Context, attempt func(ctx context.Context) error) error {
	select {
	case c.downloads <- struct{}{}:
		defer func() { <-c.downloads }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, downloadTimeout, errTooSlow)
	defer cancel()
	for n, pause := 1, c.pause; ; n, pause = n+1, 4*pause {
		err := attempt(ctx)
		if err == nil || n == attempts || errors.As(err, &finalError{}) || errors.Is(err, settings.ErrLimit) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
