package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"
)

// OS is the real file system.
var OS FS = system{}

type system struct{}

func (system) OpenFile(name string, flag int, perm fs.FileMode) (File, error) {
	f, err := openShared(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (system) Stat(name string) (fs.FileInfo, error)        { return os.Stat(name) }
func (system) Lstat(name string) (fs.FileInfo, error)       { return os.Lstat(name) }
func (system) ReadDir(name string) ([]fs.DirEntry, error)   { return os.ReadDir(name) }
func (system) MkdirAll(name string, perm fs.FileMode) error { return os.MkdirAll(name, perm) }
func (system) Rename(from, to string) error                 { return os.Rename(from, to) }
func (system) Remove(name string) error                     { return os.Remove(name) }
func (system) SameFile(a, b fs.FileInfo) bool               { return os.SameFile(a, b) }

func (system) SyncDir(name string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return unlessUnsupported(dir.Sync())
}

// unlessUnsupported forgives the file systems, such as CIFS and many of FUSE, that cannot sync a folder.
func unlessUnsupported(err error) error {
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func (system) Lock(name string) (io.Closer, error) {
	for {
		l, err := LockInPlace(name)
		if err != nil {
			return nil, err
		}
		// The run that held the file may have removed it since it was opened here.
		held, errHeld := l.Stat()
		named, err := os.Stat(name)
		if errHeld == nil && err == nil && os.SameFile(held, named) {
			return lock{l}, nil
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err := errors.Join(errHeld, err, l.Unlock()); err != nil {
			return nil, err
		}
	}
}

// LockInPlace locks a real file, which stays when the lock is closed.
func LockInPlace(name string) (*flock.Flock, error) {
	l := flock.New(name, flock.SetPermissions(0o644))
	locked, err := l.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	return l, err
}

type lock struct{ *flock.Flock }

// Close removes the file while it is still locked, but on Windows, which removes no file that is open.
// One that stays does no harm.
func (l lock) Close() error {
	if runtime.GOOS == "windows" {
		defer os.Remove(l.Path())
	} else {
		_ = os.Remove(l.Path())
	}
	return l.Unlock()
}
