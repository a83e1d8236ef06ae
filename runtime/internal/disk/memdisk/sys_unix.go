//go:build unix

package memdisk

import "syscall"

func (i *info) Sys() any {
	s := &syscall.Stat_t{Ino: i.number}
	if i.named {
		s.Nlink = 1
	}
	return s
}
