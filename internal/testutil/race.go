package testutil

import (
	"runtime/debug"
	"slices"
	"testing"
)

// NeedsTrueMemory skips a test under the race detector, whose own memory would take a worker past its limit too early.
func NeedsTrueMemory(t testing.TB) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector multiplies the memory that a worker holds; make test runs this")
	}
}
