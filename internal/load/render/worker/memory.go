package worker

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// memoryInterval is short enough to stop a runaway within a few percent of its cap.
	memoryInterval  = 20 * time.Millisecond
	exitOutOfMemory = 3

	// maxStack stops endless recursion long before Go's own gigabyte.
	maxStack = 128 << 20
	// gcPercent trades memory during a job for speed. An idle worker gives it back.
	gcPercent = 200
)

func tuneMemory(limit int64) {
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(limit / 10 * 9) // so that garbage alone never reaches the cap
	volunteerForOOMKiller()
}

// watchMemory ends this worker if the runtime passes the limit, or if most of it is in use even after a collection.
// From there a runaway would creep to the cap through many seconds of collecting.
func watchMemory(limit int64) (stop func()) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
	}
	bytes := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	ticker, stopped := time.NewTicker(memoryInterval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			metrics.Read(samples)
			if held, inUse := bytes(0)-bytes(1), bytes(2)+bytes(3); held > limit || inUse > limit/4*3 {
				os.Exit(exitOutOfMemory)
			}
		}
	}()
	return func() { close(stopped) }
}
