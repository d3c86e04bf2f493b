//go:build e2e

package scenario

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/driftrules/driftrules/e2e/process"
	"github.com/driftrules/driftrules/e2e/stack"
)

// Result is what a command printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit code %d\nstdout:\n%s\nstderr:\n%s", r.Code, r.Stdout, r.Stderr)
}

// Command returns a command for Run or Start, with the scenario's folder and kubeconfig.
// The program may be driftrules, argocd or kubectl, among others. To override a variable, append to Env.
func (s *Scenario) Command(program string, args ...string) *exec.Cmd {
	cmd := s.Stack.Command(program)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, s.Expand(arg))
	}
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Env, "KUBECONFIG="+s.Kubeconfig)
	return cmd
}

// Run runs cmd, and accepts any exit code.
func (s *Scenario) Run(cmd *exec.Cmd) Result {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := process.Run(cmd); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Exits runs a program that must exit with code.
func (s *Scenario) Exits(code int, program string, args ...string) Result {
	s.t.Helper()
	result := s.Run(s.Command(program, args...))
	if result.Code != code {
		s.t.Fatalf("%s %s: want exit code %d, got %s", program, strings.Join(args, " "), code, result)
	}
	return result
}

// Output runs a program that must succeed, and returns its standard output.
func (s *Scenario) Output(program string, args ...string) string {
	s.t.Helper()
	return s.Exits(0, program, args...).Stdout
}

// Start starts a process that is killed when the test ends, and whose log is shown if the test fails.
func (s *Scenario) Start(name string, cmd *exec.Cmd) *stack.Server {
	s.t.Helper()
	server, err := s.Stack.Start(name, cmd)
	s.must(err)
	s.own(server)
	return server
}

// ReplaceSidecar runs cmd instead of cmp-server until the test ends.
func (s *Scenario) ReplaceSidecar(cmd *exec.Cmd) *stack.Server {
	s.t.Helper()
	s.mustBeAlone()
	server, err := s.Stack.ReplaceSidecar(cmd)
	s.must(err)
	s.own(server)
	return server
}

func (s *Scenario) own(server *stack.Server) {
	s.t.Cleanup(func() {
		server.Kill()
		if s.t.Failed() {
			s.t.Logf("%s:\n%s", server.Name, server.Tail(""))
		}
	})
}
