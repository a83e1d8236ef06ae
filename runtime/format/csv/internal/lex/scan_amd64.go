//go:build !purego

package lex

import (
	"golang.org/x/sys/cpu"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

// The vector scanners tell inside from outside by the parity of quotes. That is right until a quote
// that would open a cell is not at the very start of one, so there they give up.

// HasVectors says that the processor has what the assembly needs.
var HasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPCLMULQDQ && cpu.X86.HasPOPCNT

// indexVector is [Dialect.Index] unless it gives up.
func indexVector(text []byte, delimiter byte, positions []int32) (found Scan, ok bool) {
	if !HasVectors {
		return Scan{}, false
	}
	separators, breaks, high := indexAVX2(text, delimiter, positions[:len(text)+Chunk])
	return Scan{Separators: separators, Breaks: breaks, Plain: high == 0}, separators >= 0
}

// CutVector returns the extent of some of the whole records at the front of text. It leaves
// out any that spans lines.
func CutVector(text string, delimiter byte) format.Extent {
	if !HasVectors {
		return format.Extent{}
	}
	scanned, end, lines := cutAVX2(text[:len(text)&^(Chunk-1)], delimiter)
	lines -= CountLines(text[end:scanned])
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
