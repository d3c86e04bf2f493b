//go:build e2e

// Package scenario is the vocabulary of the end-to-end tests: deploy, drift, write a rule, sync, and see what Argo CD says.
//
// A method that cannot do its job fails the test. One whose name starts with Want waits until what it wants is true.
// In every file, argument and object name, $NS stands for the scenario's namespace and $REPO for its Git repository.
package scenario

import (
	"flag"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/driftrules/driftrules/e2e/stack"
)

var running atomic.Pointer[stack.ArgoCD]

// sharedStack starts with the first scenario, so that listing the tests or running only benchmarks costs nothing.
var sharedStack = sync.OnceValues(func() (*stack.ArgoCD, error) {
	argoCD, err := stack.StartArgoCD()
	running.Store(argoCD)
	return argoCD, err
})

// Main runs the tests on one stack, and returns their exit code.
func Main(m *testing.M) int {
	// Scenarios mostly wait, so more can run than there are cores. The command line is parsed later, and wins.
	_ = flag.Set("test.parallel", "4") // the testing package has defined this flag
	code := m.Run()
	if argoCD := running.Load(); argoCD != nil {
		argoCD.Close()
	}
	return code
}
