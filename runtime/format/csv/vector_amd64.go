//go:build !purego

package csv

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// The vector scanners tell inside from outside by the parity of quotes. That is right until a quote
// that would open a cell is not at the very start of one, so there they give up.

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPCLMULQDQ && cpu.X86.HasPOPCNT

// indexVector is [dialect.index] unless it gives up.
func indexVector(text []byte, delimiter byte, positions []int32) (found scan, ok bool) {
	if !hasVectors {
		return scan{}, false
	}
	separators, breaks, high := indexAVX2(text, delimiter, positions[:len(text)+chunk])
	return scan{separators: separators, breaks: breaks, plain: high == 0}, separators >= 0
}

// cutVector returns the extent of some of the whole records at the front of text. It leaves
// out any that spans lines.
func cutVector(text string, delimiter byte) format.Extent {
	if !hasVectors {
		return format.Extent{}
	}
	scanned, end, lines := cutAVX2(text[:len(text)&^(chunk-1)], delimiter)
	lines -= countLines(text[end:scanned])
	if end > 0 && end < len(text) && text[end-1] == '\r' && text[end] == '\n' {
		end++
	}
	return format.Extent{Bytes: end, Lines: lines}
}

// indexAVX2 returns -1 separators if it gives up.
//
//go:noescape
func indexAVX2(text []byte, delimiter byte, positions []int32) (separators, breaks, high int)

// cutAVX2 also gives up at a CR or LF within quotes. It returns how far it got, and for that stretch
// the position after the last CR or LF and the number of line endings.
//
//go:noescape
func cutAVX2(text string, delimiter byte) (scanned, end, lines int)

// numbersVector reads numbers of up to 8 characters, or 7 if quoted, into b.ints and b.scales. It returns
// how many rows it looked at, and how many of those it set aside.
func (b *Batch) numbersVector(c column, rows []int32, mark byte, quoted bool, unsure int) (read, odd int) {
	if !hasVectors {
		return 0, 0
	}
	rows = rows[:len(rows)&^3]
	return len(rows), numbersAVX2(c.text.p, c.seps.p, rows, mark, quoted, unsure, &b.ints, &b.scales, &b.odd)
}

//go:noescape
func numbersAVX2(text, seps unsafe.Pointer, rows []int32, mark byte, quoted bool, unsure int,
	coefs, scales *[batchSize]int64, odd *[batchSize]uint8) int
