package testutil

import (
	"os/exec"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// Megabytes returns the memory of a process and its children as PSS, which counts a page that they share once.
func Megabytes(t testing.TB, pid int) (total float64) {
	t.Helper()
	processes, err := procfs.AllProcs()
	Must(t, err)
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && (stat.PID == pid || stat.PPID == pid) {
			memory, _ := process.ProcSMapsRollup() // one that has just ended has none
			total += float64(memory.Pss) / 1e6
		}
	}
	return total
}

// PeakMegabytes runs a command, and returns the most memory that it and its children were seen to hold.
func PeakMegabytes(t testing.TB, cmd *exec.Cmd) (peak float64, err error) {
	t.Helper()
	Must(t, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			return peak, err
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, Megabytes(t, cmd.Process.Pid))
		}
	}
}
