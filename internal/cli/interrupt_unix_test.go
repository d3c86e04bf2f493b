//go:build unix

package cli

import (
	"bytes"
	"os/exec"
	"syscall"
	"testing"
)

// Each command is blocked on an input that never ends, where no context reaches it.
func TestSignalEndsACommand(t *testing.T) {
	const live = "../../examples/drift/live.yaml"
	for signal, args := range map[syscall.Signal][]string{
		syscall.SIGINT:  {"suggest", "-", "--live", live},
		syscall.SIGTERM: {"compare", live, "-"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			var stderr bytes.Buffer
			cmd := exec.CommandContext(t.Context(), "driftrules", args...)
			cmd.Stderr = &stderr
			stdin, _ := cmd.StdinPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// More than a pipe holds: once it is written, the command is under way.
			if _, err := stdin.Write(bytes.Repeat([]byte("#\n"), 1<<18)); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || stderr.String() != "driftrules: interrupted\n" {
				t.Errorf("%v, and on standard error %q", err, &stderr)
			}
		})
	}
}
