package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// residentMemory returns the bytes that a process holds, perhaps with its descendants, or 0 if it has ended.
// Pages of the program's own file are left out: every worker shares them.
func residentMemory(pid int, withChildren bool) int64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0
	}
	var size, resident, shared int64
	if _, err := fmt.Sscan(string(statm), &size, &resident, &shared); err != nil {
		return 0
	}
	total := (resident - shared) * int64(os.Getpagesize())
	if !withChildren {
		return total
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is well formed
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread that has ended has none
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				total += residentMemory(child, true)
			}
		}
	}
	return total
}

// volunteerForOOMKiller asks the kernel to kill this worker, and not the server, should the container run out of memory.
func volunteerForOOMKiller() {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // a sandboxed kernel may refuse
}
