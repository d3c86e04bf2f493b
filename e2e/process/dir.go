//go:build unix

package process

import (
	"errors"
	"os"
)

// TempDir makes a folder that is removed by remove, or else when this process ends.
// Its path is short enough to hold Unix sockets, which that of testing.T.TempDir may not be.
func TempDir() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", "driftrules-e2e-")
	if err != nil {
		return "", nil, err
	}
	// Processes that are still being killed can write behind the first attempt.
	dog, err := startWatchdog(`for _ in 1 2 3 4 5; do rm -rf "$1" && break; done`, dir)
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, dog.release, nil
}
