//go:build !amd64 || purego

package csv

func (*Batch) numbersVector(column, []int32, byte, bool, int) (read, odd int) { return 0, 0 }
