//go:build !linux

package worker

// residentMemory has no /proc to read here, so the worker's own watch is the only one.
func residentMemory(int, bool) int64 { return 0 }

func volunteerForOOMKiller() {}
