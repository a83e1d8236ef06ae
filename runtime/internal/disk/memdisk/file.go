package memdisk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A file is an open file, or a lock.
type file struct {
	view   view
	name   string
	flag   int
	inode  *inode
	offset int64
	locks  bool
	closed bool
}

func (f *file) do(op string, operation func() error) error {
	return f.view.do(op, f.name, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		return operation()
	})
}

func (f *file) writable() bool { return f.flag&(os.O_WRONLY|os.O_RDWR) != 0 }

func (f *file) Read(p []byte) (n int, err error) {
	err = f.do("read", func() (err error) {
		n, err = f.read(p, f.offset)
		f.offset += int64(n)
		return err
	})
	if err == nil && n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.do("read", func() (err error) {
		n, err = f.read(p, offset)
		return err
	})
	if err == nil && n < len(p) {
		return n, io.EOF
	}
	return n, err
}

func (f *file) read(p []byte, offset int64) (int, error) {
	switch {
	case f.inode.mode.IsDir():
		return 0, syscall.EISDIR
	case f.flag&os.O_WRONLY != 0:
		return 0, syscall.EBADF
	case offset < 0:
		return 0, syscall.EINVAL
	case !f.writable():
		if err := f.view.process.read(); err != nil {
			return 0, err
		}
	}
	data := f.inode.data
	return copy(p, data[min(offset, int64(len(data))):]), nil
}

func (f *file) Write(p []byte) (n int, err error) {
	err = f.do("write", func() error {
		if !f.writable() {
			return syscall.EBADF
		}
		if len(p) == 0 {
			return nil
		}
		if process := f.view.process; process != nil {
			if err := process.await(process.stuck[f.view.disk.absolute(f.name)]); err != nil {
				return err
			}
		}
		err := f.view.process.change()
		if n = len(p); err != nil {
			n = f.view.disk.random.IntN(len(p) + 1)
		}
		f.write(p[:n])
		return err
	})
	return n, err
}

func (f *file) write(p []byte) {
	if len(p) == 0 {
		return
	}
	if f.flag&os.O_APPEND != 0 {
		f.offset = int64(len(f.inode.data))
	}
	f.inode.edit(edit{int(f.offset), p}, f.view.durable())
	f.offset += int64(len(p))
}

func (f *file) Stat() (found fs.FileInfo, err error) {
	err = f.do("stat", func() error {
		found = f.inode.info(filepath.Base(f.name))
		return nil
	})
	return found, err
}

func (f *file) Sync() error { return f.do("sync", func() error { return f.view.sync(f.inode) }) }

func (f *file) Truncate(size int64) error {
	return f.do("truncate", func() error {
		if !f.writable() || size < 0 {
			return syscall.EINVAL
		}
		return f.view.truncate(f.inode, size)
	})
}

func (f *file) Close() error {
	return f.do("close", func() error {
		defer f.release()
		if f.locks {
			_ = f.view.remove(f.name) // one that stays does no harm
		}
		return nil
	})
}

func (f *file) release() {
	if f.closed {
		return
	}
	f.closed = true
	if f.locks {
		f.inode.locked = false
	}
	if f.view.process != nil {
		delete(f.view.process.files, f)
	}
	f.inode.opens--
	f.view.disk.freeIfUnused(f.inode)
}
