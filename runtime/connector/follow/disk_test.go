//go:build unix

package follow

import (
	"io/fs"
	"sync/atomic"
	"syscall"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A watchedDisk is the real one. It counts its open files, and can act as a network file system
// that has lost its handles.
type watchedDisk struct {
	disk.FS
	open  atomic.Int64
	epoch atomic.Int64 // a file that was opened in an earlier one is stale
	stale atomic.Bool  // so is every name
}

func (r *rig) watchDisk() *watchedDisk {
	d := &watchedDisk{FS: disk.OS}
	r.Disk = d
	return d
}

func (d *watchedDisk) call(name string) error {
	if d.stale.Load() {
		return &fs.PathError{Op: "stat", Path: name, Err: syscall.ESTALE}
	}
	return nil
}

func (d *watchedDisk) Stat(name string) (fs.FileInfo, error) {
	if err := d.call(name); err != nil {
		return nil, err
	}
	return d.FS.Stat(name)
}

func (d *watchedDisk) Lstat(name string) (fs.FileInfo, error) {
	if err := d.call(name); err != nil {
		return nil, err
	}
	return d.FS.Lstat(name)
}

func (d *watchedDisk) OpenFile(name string, flag int, perm fs.FileMode) (disk.File, error) {
	if err := d.call(name); err != nil {
		return nil, err
	}
	f, err := d.FS.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	d.open.Add(1)
	return &watchedFile{f, d, d.epoch.Load()}, nil
}

type watchedFile struct {
	disk.File
	d     *watchedDisk
	epoch int64
}

func (f *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.epoch != f.d.epoch.Load() {
		return 0, syscall.ESTALE
	}
	return f.File.ReadAt(p, offset)
}

func (f *watchedFile) Close() error {
	f.d.open.Add(-1)
	return f.File.Close()
}
