//go:build !purego

package csv

import (
	"unsafe"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
)

// numbersVector reads numbers of up to 8 characters, or 7 if quoted, into b.ints and b.scales. It returns
// how many rows it looked at, and how many of those it set aside.
func (b *Batch) numbersVector(c column, rows []int32, mark byte, quoted bool, unsure int) (read, odd int) {
	if !lex.HasVectors {
		return 0, 0
	}
	rows = rows[:len(rows)&^3]
	return len(rows), numbersAVX2(c.text.P, c.seps.P, rows, mark, quoted, unsure, &b.ints, &b.scales, &b.odd)
}

//go:noescape
func numbersAVX2(text, seps unsafe.Pointer, rows []int32, mark byte, quoted bool, unsure int,
	coefs, scales *[batchSize]int64, odd *[batchSize]uint8) int
