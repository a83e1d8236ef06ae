//go:build unix

package follow

import (
	"io/fs"
	"syscall"
)

// inode returns the number that a file keeps when it is renamed, or 0 if it has none.
func inode(info fs.FileInfo) uint64 {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return s.Ino
	}
	return 0
}

// unlinked reports whether an open file is known to have no name left.
func unlinked(info fs.FileInfo) bool {
	s, ok := info.Sys().(*syscall.Stat_t)
	return ok && s.Nlink == 0
}
