package cli

import (
	"os/exec"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
)

// BenchmarkResolveMemory measures apps on 1,000 generated Applications, with its workers.
func BenchmarkResolveMemory(b *testing.B) {
	peak, err := testutil.PeakMegabytes(b, exec.Command("driftrules", "apps", generatedRepository(b, 1000, unforeseeable)))
	testutil.Must(b, err)
	b.ReportMetric(peak, "MB-peak")
}
