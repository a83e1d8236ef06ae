//go:build !unix

package memdisk

func (*info) Sys() any { return nil }
