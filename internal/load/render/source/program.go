package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Run runs a program in dir and returns its output. It stays in the worker's process group, and dies with it.
func (in Input) Run(dir, program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cache := filepath.Join(in.Scratch, "helm-cache")
	cmd.Env = append(os.Environ(), "HELM_CACHE_HOME="+cache, "HELM_REPOSITORY_CACHE="+cache, "HELM_CONTENT_CACHE="+cache)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	limit := in.Settings.Limits.OutputSize
	output, err := io.ReadAll(io.LimitReader(stdout, limit.Max+1))
	if err = errors.Join(err, limit.Check(int64(len(output)))); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // err is the cause
		return nil, err
	}
	if err := cmd.Wait(); err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", filepath.Base(program), args[0], err, strings.TrimSpace(stderr.String()))
	}
	return output, nil
}

// WriteScratch writes a file under the scratch directory, and returns its path.
func (in Input) WriteScratch(name string, data []byte) (string, error) {
	file := filepath.Join(in.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, os.WriteFile(file, data, 0o600)
}
