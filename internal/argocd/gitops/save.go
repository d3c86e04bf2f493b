package gitops

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/natefinch/atomic"
)

// A Change is a file's bytes as they were read, and as they are to be.
type Change struct {
	Path     string
	Old, New []byte
}

// maxLocks keeps a run within the limit on open files. One that loses an unlocked temporary file changes no file.
const maxLocks = 100

var errChanged = errors.New("it has changed since it was read; run the command again")

var saving sync.Mutex

// StopSaving waits for a Save that is under way, and holds back every later one. It is for a process that is about to exit.
func StopSaving() { saving.Lock() }

// Save writes all of the changes or none, and never over what someone else has saved since a file was read.
//
// Each file keeps its mode, owner, extended attributes and links. It is replaced atomically, unless only writing
// into it can keep those.
func Save(changes []Change) error {
	saving.Lock()
	defer saving.Unlock()
	return save(changes, func(string) {})
}

// Create writes a file that must not exist yet.
func Create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

// save calls replaced after each file, so that a test can come between two.
func save(changes []Change, replaced func(path string)) error {
	locked := map[string]bool{}
	var pending []replacement
	defer func() {
		for _, r := range pending {
			r.discard()
		}
	}()
	for _, change := range changes {
		path, err := RealPath(change.Path)
		if err != nil {
			return err
		}
		if dir := filepath.Dir(path); !locked[dir] {
			locked[dir] = true
			if unlock := lockAndClean(dir); len(locked) > maxLocks {
				unlock()
			} else {
				defer unlock()
			}
		}
		r, err := prepare(Change{path, change.Old, change.New})
		if pending = append(pending, r); err != nil {
			return fmt.Errorf("%s cannot be written, so no file was changed: %w", change.Path, err)
		}
	}
	for i, r := range pending {
		if err := r.commit(); err != nil {
			if failed := errors.Join(r.repair(err), undo(pending[:i])); failed != nil {
				return fmt.Errorf("%s cannot be written: %w; these files stay changed: %w", changes[i].Path, err, failed)
			}
			return fmt.Errorf("%s cannot be written, so no file was changed: %w", changes[i].Path, err)
		}
		replaced(changes[i].Path)
	}
	return nil
}

func undo(done []replacement) error {
	var errs []error
	for _, r := range done {
		back, err := prepare(Change{r.Path, r.New, r.Old})
		if err == nil {
			err = back.commit()
		}
		if back.discard(); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", r.Path, err))
		}
	}
	return errors.Join(errs...)
}

// A replacement is a change that is ready to be made.
type replacement struct {
	Change
	// temporary names a file with the new bytes. Without one, they are written into the file itself.
	temporary string
}

func prepare(change Change) (replacement, error) {
	r := replacement{Change: change}
	info, err := os.Stat(r.Path)
	if err != nil {
		return r, err
	}
	if !info.Mode().IsRegular() {
		return r, errors.New("it is not a regular file")
	}
	if err := r.checkUnchanged(); err != nil {
		return r, err
	}
	file, err := os.CreateTemp(filepath.Dir(r.Path), ".driftrules-*")
	if err != nil {
		return r, err
	}
	r.temporary = file.Name()
	// The bytes are written in either case, since that finds a full disk before the file is touched.
	_, err = file.Write(r.New)
	canReplace := takeIdentity(file, r.Path, info)
	if err := errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil || canReplace {
		return r, err
	}
	r.discard()
	if file, err = os.OpenFile(r.Path, os.O_WRONLY, 0); err != nil {
		return r, fmt.Errorf("a new file would lose its owner or its hard links, and %w", err)
	}
	return replacement{Change: change}, file.Close()
}

// checkUnchanged accepts the new bytes too, which another hard link or another run may have brought.
func (r replacement) checkUnchanged() error {
	now, err := os.ReadFile(r.Path)
	if err == nil && !bytes.Equal(now, r.Old) && !bytes.Equal(now, r.New) {
		return errChanged
	}
	return err
}

func (r replacement) commit() error {
	if err := r.checkUnchanged(); err != nil {
		return err
	}
	if r.temporary != "" {
		return atomic.ReplaceFile(r.temporary, r.Path)
	}
	return writeInto(r.Path, r.New)
}

// errHalfWritten marks a failure after which a file may hold a part of its new bytes.
var errHalfWritten = errors.New("writing into the file has failed")

func writeInto(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Truncate(int64(len(data))), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("%w: %w", errHalfWritten, err)
	}
	return nil
}

// repair puts the old bytes back into a file that a failed commit has damaged.
func (r replacement) repair(failure error) error {
	if !errors.Is(failure, errHalfWritten) {
		return nil
	}
	return writeInto(r.Path, r.Old)
}

func (r replacement) discard() {
	if r.temporary != "" {
		os.Remove(r.temporary)
	}
}

var temporaryName = regexp.MustCompile(`^\.driftrules-\d+$`)

func isTemporary(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && temporaryName.MatchString(entry.Name())
}

// lockAndClean announces a run that is saving in a directory. If it is the only one, the temporary files there are
// those of a run that was killed, and are removed.
func lockAndClean(dir string) (unlock func()) {
	return shareDirectory(dir, func() {
		entries, _ := os.ReadDir(dir) // what cannot be removed does no harm
		for _, entry := range entries {
			if isTemporary(entry) {
				os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	})
}

// RemoveTemporary removes the files that a killed Save has left under a directory, or beside a file.
func RemoveTemporary(path string) {
	root, _ := RealPath(path)
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && name != root && slices.Contains(toolDirs, entry.Name()):
			return fs.SkipDir
		case isTemporary(entry), name == root && !entry.IsDir():
			lockAndClean(filepath.Dir(name))()
		}
		return nil
	})
}
