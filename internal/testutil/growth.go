package testutil

import (
	"math"
	"runtime"
	"testing"
	"time"
)

// A quick job gets more rounds, since noise weighs more on it.
const (
	minRounds = 3
	minTime   = 5 * time.Second
)

// ReportGrowth measures a job at a size and at ten times that, and reports the ratios of time and of bytes allocated.
// prepare builds the input for a size, and returns the job, which must be repeatable.
func ReportGrowth(b *testing.B, size int, prepare func(size int) (job func())) {
	b.Helper()
	small, large := prepare(size), prepare(10*size)
	small() // pays for what is initialised once
	// Ten small jobs run as long as one large one, and so meet as much noise and as many collections.
	tenSmall := func() {
		for range 10 {
			small()
		}
	}
	smallCost, largeCost := cost{seconds: math.Inf(1)}, cost{seconds: math.Inf(1)}
	for round, start := 0, b.Elapsed(); round < minRounds || b.Elapsed()-start < minTime; round++ {
		smallCost.measure(b, tenSmall)
		largeCost.measure(b, large)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(largeCost.seconds*1000, "ms-at-10x")
	b.ReportMetric(10*largeCost.seconds/smallCost.seconds, "x-time")
	b.ReportMetric(10*largeCost.bytes/smallCost.bytes, "x-memory")
}

// A cost is that of the fastest round, which is the least disturbed.
type cost struct{ seconds, bytes float64 }

func (c *cost) measure(b *testing.B, job func()) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := b.Elapsed()
	job()
	c.seconds = min(c.seconds, (b.Elapsed() - start).Seconds())
	runtime.ReadMemStats(&after)
	c.bytes = float64(after.TotalAlloc - before.TotalAlloc)
}
