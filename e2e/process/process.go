//go:build unix

// Package process gives tests child processes, folders and ports that cannot outlive them.
//
// Deferred clean-up does not run when a test panics, times out or is killed. So each child, and each folder,
// has a watchdog: a shell that blocks on a pipe from this process, and acts when the kernel closes that pipe.
package process

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// Process is a running command and everything that it starts.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd in a process group that is killed when cmd ends, or when this process does.
func Start(cmd *exec.Cmd) (*Process, error) {
	dog, err := startWatchdog("kill -s KILL 0")
	if err != nil {
		return nil, err
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.SysProcAttr.Pgid = dog.cmd.Process.Pid
	// A grandchild that holds on to the output must not keep Wait from reaching the watchdog.
	cmd.WaitDelay = 30 * time.Second
	if err := cmd.Start(); err != nil {
		dog.release()
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		dog.release()
		close(p.done)
	}()
	return p, nil
}

// Run is Start followed by Wait.
func Run(cmd *exec.Cmd) error {
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Pid returns the id of the command's own process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Wait waits for the command to end, and returns what exec.Cmd.Wait did. It may be called more than once.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Exited reports whether the command has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop sends SIGTERM, as the kubelet would, and waits for the command to end.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has ended already
	return p.Wait()
}

// Kill ends the command and its group without warning, and waits for the command.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.done
}

type watchdog struct {
	cmd  *exec.Cmd
	pipe io.Closer
}

// startWatchdog runs script once the watchdog is released or this process ends.
// It leads a new process group, so that a signal meant for the test's group, such as Ctrl-C, passes it by.
func startWatchdog(script string, args ...string) (*watchdog, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", "read -r _; " + script, "watchdog"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting a watchdog: %w", err)
	}
	return &watchdog{cmd: cmd, pipe: pipe}, nil
}

func (w *watchdog) release() {
	_ = w.pipe.Close()
	_ = w.cmd.Wait() // a watchdog that kills its group reports its own death
}
