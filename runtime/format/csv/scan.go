package csv

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// chunk is how many bytes the vector scanners take at a time.
const chunk = 64

// A scan is what indexing found in a stretch of text.
type scan struct {
	separators int  // bytes of delimiters, CRs and LFs outside quotes: the entries of the index
	breaks     int  // CRs and LFs, quoted or not
	plain      bool // it is ASCII, with no NUL
}

// index writes the position of every separator of text, which starts at a record, to positions.
// The length of text is a multiple of chunk, and positions has room for chunk more than that.
func (d dialect) index(text []byte, positions []int32) scan {
	if len(d.delimiter) == 1 {
		if found, ok := indexVector(text, d.delimiter[0], positions); ok {
			return found
		}
	}
	return d.indexPortable(text, positions)
}

func (d dialect) indexPortable(text []byte, positions []int32) scan {
	var n int
	var all uint64
	at, delimiters := cursorAt(text), uint64(d.delimiter[0])*ones
	quotedUntil := -1
	for i := 0; i < len(text); i += 8 {
		w := at.word(i)
		all |= w | (w - ones)
		// Testing for the bytes 8 to 15 covers both CR and LF.
		for m := zeroBytes(w^delimiters) | zeroBytes(w^'"'*ones) | zeroBytes(w&^(7*ones)^8*ones); m != 0; m &= m - 1 {
			p := i + bits.TrailingZeros64(m)/8
			switch c := at.byte(p); {
			case p <= quotedUntil:
			case isBreak(c) || c == d.delimiter[0] && len(d.delimiter) == 1:
				positions[n] = int32(p)
				n++
			case c >= utf8.RuneSelf && strings.HasPrefix(view(text[p:]), d.delimiter):
				for j := range len(d.delimiter) {
					positions[n] = int32(p + j)
					n++
				}
			case c == '"' && d.opens(view(text), p):
				if quotedUntil = d.closingQuote(view(text), p+1); quotedUntil < 0 {
					quotedUntil = len(text)
				}
			}
		}
	}
	breaks := strings.Count(view(text), "\n") + strings.Count(view(text), "\r")
	return scan{separators: n, breaks: breaks, plain: all&highs == 0}
}
