//go:build unix

package process

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// family returns a shell with a child of its own. Both hold out open until they die.
func family(out *os.File) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "sleep 600 & echo started; wait")
	cmd.Stdout = out
	return cmd
}

// TestMain plays the interrupted test run when it is asked to.
func TestMain(m *testing.M) {
	if os.Getenv("PROCESS_TEST_PARENT") == "" {
		os.Exit(m.Run())
	}
	dir, _, err := TempDir()
	if err == nil {
		fmt.Println(dir)
		err = Run(family(os.Stdout))
	}
	fmt.Println(err)
	os.Exit(1)
}

func pipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	if err := r.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return bufio.NewReader(r), w
}

func readLine(t *testing.T, r *bufio.Reader) string {
	t.Helper()
	line, err := r.ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func TestKillReachesGrandchildren(t *testing.T) {
	r, w := pipe(t)
	p, err := Start(family(w))
	if err != nil {
		t.Fatal(err)
	}
	w.Close()
	readLine(t, r)
	if p.Exited() {
		t.Fatal("Exited before Kill")
	}
	p.Kill()
	if _, err := io.ReadAll(r); err != nil || !p.Exited() {
		t.Fatalf("a process is left: %v", err)
	}
}

func TestNothingOutlivesTheParent(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			r, w := pipe(t)
			parent := exec.Command(os.Args[0])
			parent.Env = append(os.Environ(), "PROCESS_TEST_PARENT=1")
			parent.Stdout = w
			p, err := Start(parent)
			if err != nil {
				t.Fatal(err)
			}
			w.Close()
			dir := readLine(t, r)
			if got := readLine(t, r); got != "started" {
				t.Fatalf("the parent said %q, then %q", dir, got)
			}

			if err := syscall.Kill(p.Pid(), signal); err != nil {
				t.Fatal(err)
			}
			if _, err := io.ReadAll(r); err != nil {
				t.Fatalf("a process is left: %v", err)
			}
			deadline := time.Now().Add(time.Minute)
			for now := range time.Tick(10 * time.Millisecond) {
				if _, err := os.Stat(dir); os.IsNotExist(err) {
					return
				}
				if now.After(deadline) {
					t.Fatalf("%s is left", dir)
				}
			}
		})
	}
}

func TestFreeAddressIsClaimed(t *testing.T) {
	address, err := FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	if claim, err := net.ListenPacket("udp", address.String()); err == nil {
		claim.Close()
		t.Errorf("another run could claim %s", address)
	}
}
