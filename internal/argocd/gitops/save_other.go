//go:build !linux && !darwin

package gitops

import (
	"io/fs"
	"os"
)

// takeIdentity has nothing to do where a new file inherits its access from its directory.
func takeIdentity(*os.File, string, fs.FileInfo) bool { return true }

// shareDirectory cannot tell whether another run is saving. One that loses its temporary files changes no file.
func shareDirectory(_ string, alone func()) (unlock func()) {
	alone()
	return func() {}
}
