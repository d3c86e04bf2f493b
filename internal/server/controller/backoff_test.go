package controller

import (
	"slices"
	"testing"
	"time"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

func TestBackoff(t *testing.T) {
	var b backoff
	now := time.Now()
	write := func(change managed.Change) time.Duration {
		wait := b.wait(change, now)
		if left := b.wait(change, now.Add(wait/2)); left != wait/2 {
			t.Errorf("halfway through %s, %s are left", wait, left)
		}
		now = now.Add(wait)
		b.wrote(change, now)
		return wait
	}
	mend := managed.Change{Record: "first", Added: 1}
	var waits []time.Duration
	for range 100 {
		waits = append(waits, write(mend))
	}
	if want := []time.Duration{0, 0, 5 * time.Second, 10 * time.Second, 20 * time.Second}; !slices.Equal(waits[:5], want) || waits[99] != time.Hour {
		t.Errorf("the waits are %v", waits)
	}
	if wait := write(managed.Change{Record: "first"}); wait != 0 {
		t.Errorf("moving our entries waits %s", wait)
	}
	now = now.Add(3 * time.Hour)
	if first, second := write(mend), write(mend); first != 0 || second != firstBackoff {
		t.Errorf("after a quiet spell the waits are %s and %s", first, second)
	}
	if wait := write(managed.Change{Record: "second", Added: 1}); wait != 0 {
		t.Errorf("new rules wait %s", wait)
	}
}
