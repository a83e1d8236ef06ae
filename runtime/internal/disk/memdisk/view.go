package memdisk

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A view is the disk.FS of a process or, with none, of everyone else.
type view struct {
	disk    *Disk
	process *Process
}

var _ disk.FS = view{}

// do runs an operation under the disk's lock.
func (v view) do(op, name string, operation func() error) error {
	v.disk.mu.Lock()
	defer v.disk.mu.Unlock()
	if err := v.process.operate(); err != nil {
		return pathError(op, name, err)
	}
	return pathError(op, name, operation())
}

func (v view) durable() bool { return v.process == nil }

func (v view) OpenFile(name string, flag int, perm fs.FileMode) (disk.File, error) {
	var f *file
	err := v.do("open", name, func() (err error) {
		f, err = v.open(name, flag, perm)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (v view) open(name string, flag int, perm fs.FileMode) (*file, error) {
	at, err := v.disk.locate(name)
	switch {
	case err != nil:
	case at.inode == nil && flag&os.O_CREATE == 0:
		err = syscall.ENOENT
	case at.inode == nil:
		at.inode, err = v.create(at, perm)
	case flag&os.O_EXCL != 0:
		err = syscall.EEXIST
	case at.inode.mode.IsDir() && flag != os.O_RDONLY:
		err = syscall.EISDIR
	case flag&os.O_TRUNC != 0:
		err = v.truncate(at.inode, 0)
	}
	if err != nil {
		return nil, err
	}
	f := &file{view: v, name: name, flag: flag, inode: at.inode}
	at.inode.opens++
	if v.process != nil {
		v.process.files[f] = true
	}
	return f, nil
}

func (v view) create(at place, mode fs.FileMode) (*inode, error) {
	if err := v.process.change(); err != nil {
		return nil, err
	}
	n := v.disk.newInode(mode)
	at.folder.rename(rename{at.name: n}, v.durable())
	return n, nil
}

func (v view) truncate(n *inode, size int64) error {
	if err := v.process.change(); err != nil {
		return err
	}
	n.edit(edit{offset: int(size)}, v.durable())
	return nil
}

func (v view) Stat(name string) (found fs.FileInfo, err error) {
	err = v.do("stat", name, func() error {
		n, err := v.disk.find(name)
		if err == nil {
			found = n.info(filepath.Base(name))
		}
		return err
	})
	return found, err
}

func (v view) Lstat(name string) (fs.FileInfo, error) { return v.Stat(name) }

func (v view) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = v.do("open", name, func() error {
		n, err := v.disk.find(name)
		if err != nil {
			return err
		}
		if !n.mode.IsDir() {
			return syscall.ENOTDIR
		}
		for _, child := range slices.Sorted(maps.Keys(n.names)) {
			entries = append(entries, fs.FileInfoToDirEntry(n.names[child].info(child)))
		}
		return nil
	})
	return entries, err
}

func (v view) MkdirAll(name string, perm fs.FileMode) error {
	return v.do("mkdir", name, func() error { return v.mkdirAll(v.disk.absolute(name), perm) })
}

func (v view) mkdirAll(path string, perm fs.FileMode) error {
	if parent := filepath.Dir(path); parent != path {
		if err := v.mkdirAll(parent, perm); err != nil {
			return err
		}
	}
	at, err := v.disk.locate(path)
	switch {
	case err != nil:
	case at.inode == nil:
		_, err = v.create(at, fs.ModeDir|perm)
	case !at.inode.mode.IsDir():
		err = syscall.ENOTDIR
	}
	return err
}

// Rename is durable at once if it goes from one folder to another.
func (v view) Rename(from, to string) error {
	return v.do("rename", from, func() error {
		old, err := v.disk.locate(from)
		if err != nil {
			return err
		}
		next, err := v.disk.locate(to)
		switch {
		case err != nil:
			return err
		case old.inode == nil:
			return syscall.ENOENT
		case old.inode == next.inode:
			return nil
		case next.inode != nil && next.inode.mode.IsDir():
			return syscall.EEXIST
		}
		if err := v.process.change(); err != nil {
			return err
		}
		if old.folder == next.folder {
			old.folder.rename(rename{old.name: nil, next.name: old.inode}, v.durable())
		} else {
			old.folder.rename(rename{old.name: nil}, true)
			next.folder.rename(rename{next.name: old.inode}, true)
		}
		v.unname(next.inode)
		return nil
	})
}

func (v view) Remove(name string) error {
	return v.do("remove", name, func() error { return v.remove(name) })
}

func (v view) remove(name string) error {
	at, err := v.disk.locate(name)
	switch {
	case err != nil:
		return err
	case at.inode == nil:
		return syscall.ENOENT
	case len(at.inode.names) > 0:
		return syscall.ENOTEMPTY
	}
	if err := v.process.change(); err != nil {
		return err
	}
	at.folder.rename(rename{at.name: nil}, v.durable())
	v.unname(at.inode)
	return nil
}

func (v view) unname(n *inode) {
	if n != nil {
		n.named = false
		v.disk.freeIfUnused(n)
	}
}

func (view) SameFile(a, b fs.FileInfo) bool {
	first, _ := a.(*info)
	second, _ := b.(*info)
	return first != nil && second != nil && first.number == second.number
}

func (v view) SyncDir(name string) error {
	return v.do("sync", name, func() error {
		n, err := v.disk.find(name)
		if err != nil {
			return err
		}
		return v.sync(n)
	})
}

func (v view) sync(n *inode) error {
	if err := v.process.change(); err != nil {
		return err
	}
	n.sync()
	return nil
}

func (v view) Lock(name string) (io.Closer, error) {
	var f *file
	err := v.do("lock", name, func() (err error) {
		if f, err = v.open(name, os.O_CREATE, 0o644); err != nil {
			return err
		}
		if f.inode.locked {
			f.release()
			return disk.ErrLocked
		}
		f.inode.locked, f.locks = true, true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}
