package lex

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// Chunk is how many bytes the vector scanners take at a time.
const Chunk = 64

// A Scan is what indexing found in a stretch of text.
type Scan struct {
	Separators int  // bytes of delimiters, CRs and LFs outside quotes: the entries of the index
	Breaks     int  // CRs and LFs, quoted or not
	Plain      bool // it is ASCII, with no NUL
}

// Index writes the position of every separator of text, which starts at a record, to positions.
// The length of text is a multiple of chunk, and positions has room for chunk more than that.
func (d Dialect) Index(text []byte, positions []int32) Scan {
	if len(d.Comma) == 1 {
		if found, ok := indexVector(text, d.Comma[0], positions); ok {
			return found
		}
	}
	return d.IndexPortable(text, positions)
}

// IndexPortable is Index without vectors.
func (d Dialect) IndexPortable(text []byte, positions []int32) Scan {
	var n int
	var all uint64
	at, delimiters := swar.CursorAt(text), uint64(d.Comma[0])*swar.Ones
	quotedUntil := -1
	for i := 0; i < len(text); i += 8 {
		w := at.Word(i)
		all |= w | (w - swar.Ones)
		// Testing for the bytes 8 to 15 covers both CR and LF.
		for m := swar.ZeroBytes(w^delimiters) | swar.ZeroBytes(w^'"'*swar.Ones) | swar.ZeroBytes(w&^(7*swar.Ones)^8*swar.Ones); m != 0; m &= m - 1 {
			p := i + bits.TrailingZeros64(m)/8
			switch c := at.Byte(p); {
			case p <= quotedUntil:
			case IsBreak(c) || c == d.Comma[0] && len(d.Comma) == 1:
				positions[n] = int32(p)
				n++
			case c >= utf8.RuneSelf && strings.HasPrefix(swar.View(text[p:]), d.Comma):
				for j := range len(d.Comma) {
					positions[n] = int32(p + j)
					n++
				}
			case c == '"' && d.opens(swar.View(text), p):
				quotedUntil = d.ClosingQuote(swar.View(text), p+1)
				if quotedUntil < 0 {
					quotedUntil = len(text)
				}
			}
		}
	}
	breaks := strings.Count(swar.View(text), "\n") + strings.Count(swar.View(text), "\r")
	return Scan{Separators: n, Breaks: breaks, Plain: all&swar.Highs == 0}
}
