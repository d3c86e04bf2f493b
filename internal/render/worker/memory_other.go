//go:build !linux

package worker

import (
	"os"
	"runtime/metrics"
	"time"
)

// residentMemory has no /proc to read here, so each worker watches itself.
func residentMemory(int) int64 { return 0 }

// guardMemory ends this worker when the Go runtime holds more than limit bytes.
func guardMemory(limit int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	go func() {
		for range time.Tick(memoryInterval) {
			metrics.Read(samples)
			if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
				os.Exit(exitOutOfMemory)
			}
		}
	}()
}
