//go:build !unix

package follow

import "io/fs"

func inode(fs.FileInfo) uint64 { return 0 }

func unlinked(fs.FileInfo) bool { return false }
