package cli

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// BenchmarkPredictRepository times predict --repo against apps, on 300 Applications. The target is a ratio of 3.
func BenchmarkPredictRepository(b *testing.B) {
	dir := generatedRepository(b, 300)
	best := func(want string, args ...string) time.Duration {
		var times []time.Duration
		for range 3 {
			start := time.Now()
			output, err := exec.Command("driftrules", args...).CombinedOutput()
			if times = append(times, time.Since(start)); !bytes.Contains(output, []byte(want)) {
				b.Fatalf("%v: %v\n%s", args, err, output)
			}
		}
		return slices.Min(times)
	}
	for b.Loop() {
		ratio := float64(best("600 synced; 300 changes ignored", "predict", "--repo", dir)) / float64(best("app299", "apps", dir))
		b.ReportMetric(ratio, "times-apps")
	}
}
