//go:build !amd64 || purego

package csv

import "github.com/streamgen-dev/streamgen/runtime/format"

func indexVector([]byte, byte, []int32) (scan, bool) { return scan{}, false }

func cutVector(string, byte) format.Extent { return format.Extent{} }

func (*Batch) numbersVector(column, []int32, byte, bool, int) (read, odd int) { return 0, 0 }
