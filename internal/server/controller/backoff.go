package controller

import (
	"time"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

const (
	firstBackoff   = 5 * time.Second
	longestBackoff = time.Hour
	// forgiveAfter is how long a write must stand for earlier reverts to be forgotten.
	forgiveAfter = 2 * longestBackoff
)

// A backoff keeps us from fighting whoever reverts an Application. The first revert is mended at once, since a
// person may have saved a stale copy. Each further one waits twice as long as the last.
type backoff struct {
	record  string
	written time.Time
	reverts int
	// until is zero unless a revert is being waited out.
	until time.Time
}

// wait returns how long to hold a change back.
func (b *backoff) wait(change managed.Change, now time.Time) time.Duration {
	if change.Record != b.record || !change.Adds() {
		return 0
	}
	if b.until.IsZero() {
		if now.Sub(b.written) > forgiveAfter {
			b.reverts = 0
		}
		b.until = now.Add(delayAfter(b.reverts))
		b.reverts++
	}
	return max(0, b.until.Sub(now))
}

func delayAfter(reverts int) time.Duration {
	if reverts == 0 {
		return 0
	}
	const mostDoublings = 20 // past the longest back-off, and far from overflowing
	return min(firstBackoff<<min(reverts-1, mostDoublings), longestBackoff)
}

func (b *backoff) wrote(change managed.Change, now time.Time) {
	if change.Record != b.record {
		b.reverts = 0
	}
	b.record, b.written, b.until = change.Record, now, time.Time{}
}
