//go:build linux || darwin

package gitops

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// takeIdentity gives a new file the owner and the extended attributes of the one at path, among which Linux keeps
// access lists. It reports whether the new file can then replace the old one with nothing lost.
func takeIdentity(file *os.File, path string, info fs.FileInfo) bool {
	old, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return true
	}
	if old.Nlink > 1 {
		return false
	}
	// Some file systems refuse every chown, even one that changes nothing.
	var now unix.Stat_t
	if err := unix.Stat(file.Name(), &now); err != nil || now.Uid != old.Uid || now.Gid != old.Gid {
		if file.Chown(int(old.Uid), int(old.Gid)) != nil {
			return false
		}
	}
	names := readAttribute(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		value := readAttribute(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
		// The system labels a new file by itself, and lets few users change that.
		isSystems := strings.HasPrefix(name, "security.") || strings.HasPrefix(name, "com.apple.")
		if unix.Setxattr(file.Name(), name, value, 0) != nil && !isSystems {
			return false
		}
	}
	return true
}

// readAttribute returns nil on a file system without extended attributes.
func readAttribute(read func(into []byte) (int, error)) []byte {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil
	}
	data := make([]byte, size)
	if size, err = read(data); err != nil {
		return nil
	}
	return data[:size]
}

// shareDirectory takes a shared lock on a directory, which ends with the process at the latest. If nobody else holds
// one, it first calls alone.
func shareDirectory(path string, alone func()) (unlock func()) {
	dir, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	if unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		alone()
	}
	// Where there are no locks nobody is ever alone, and nothing is removed.
	_ = unix.Flock(int(dir.Fd()), unix.LOCK_SH|unix.LOCK_NB)
	return func() { dir.Close() }
}
