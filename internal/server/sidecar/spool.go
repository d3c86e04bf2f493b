package sidecar

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render"
)

// spoolMemory is the most that a waiting request holds in the server.
const spoolMemory = 1 << 20

// spool holds an archive until a worker is free: in memory if it is small, and otherwise in a file.
type spool struct {
	dir    string
	limits settings.Limits

	mu     sync.Mutex // a read that was given up on may still write
	buffer []byte
	size   int64
	file   *os.File
	closed bool
}

func (s *spool) Write(chunk []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, os.ErrClosed
	}
	s.size += int64(len(chunk))
	if err := s.limits.ArchiveSize.Check(s.size); err != nil {
		return 0, err
	}
	s.buffer = append(s.buffer, chunk...)
	if int64(len(s.buffer)) > min(spoolMemory, s.limits.ArchiveMemory.Max) {
		return len(chunk), s.flush()
	}
	return len(chunk), nil
}

func (s *spool) flush() (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot store the repository in the sidecar's scratch folder: %w", err)
		}
	}()
	if s.file == nil {
		if err := os.MkdirAll(s.dir, 0o700); err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(s.dir, "archive-"); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

// location says where the complete archive is.
func (s *spool) location(appPath string) (render.Location, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	location := render.Location{Path: cmp.Or(appPath, ".")}
	if s.file == nil {
		location.Archive = s.buffer
		return location, nil
	}
	location.ArchiveFile = s.file.Name()
	return location, s.flush()
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // what stays is cleared at the next start
	}
}
