package json

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// Each method reads the commonest spelling of a value itself, and leaves the others to Values, so
// that there is one set of rules.

// words returns the 16 bytes of text from i on, which the caller knows to be there.
func words(text string, i int) (lo, hi uint64) {
	b := (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))
	return binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:])
}

// scalarLayout has one value, with no parts.
var scalarLayout = &layout{Shape: &Shape{}, inner: []*layout{nil}}

// one puts the value at i alone on the tape, and returns where it ends.
func (c *Cursor) one(i int) (_ Values, end int) {
	v := value{kind: contested}
	if end = lost; i < len(c.text) {
		if found := c.locate(c.space(i), nil, maxDepth/2); found.after() >= 0 {
			v, end = found, found.after()
		}
	}
	c.values = append(c.values[:0], v)
	return Values{c.tape, scalarLayout, 0}, end
}

// HasString is that of Values. It passes a value that is null, and no other.
func (c *Cursor) HasString(i int) (next int, present bool) {
	if len(c.nullValues) == 0 {
		switch first := c.at(i); {
		case first == 'n' && strings.HasPrefix(c.text[i:], "null"):
			return i + len("null"), false
		case first > ' ':
			return i, true
		}
	}
	if v, end := c.one(i); !v.HasString(0) {
		return end, false
	}
	return i, true
}

// Has is HasString for the other types.
func (c *Cursor) Has(i int) (next int, present bool) {
	if first, second := c.at(i), c.at(i+1); first > '"' || first == '"' && second > '"' && second < utf8.RuneSelf {
		return c.HasString(i)
	}
	if v, end := c.one(i); !v.Has(0) {
		return end, false
	}
	return i, true
}

// plain returns the content of the string at i, if it has no escapes.
func (c *Cursor) plain(i int) (content string, next int, ok bool) {
	text := c.text
	if uint(i) >= uint(len(text)) || text[i] != '"' {
		return "", i, false
	}
	end := i + 1
	for ; end+16 <= len(text); end += 16 {
		lo, hi := words(text, end)
		if n := firstSpecial(lo, hi); n < 16 {
			end += n
			return text[i+1 : end], end + 1, text[end] == '"'
		}
	}
	end = nextSpecial(text, end)
	return text[i+1 : end], end + 1, c.at(end) == '"'
}

// String reads a string.
func (c *Cursor) String(i int) (string, int) {
	if text := c.text; i+17 <= len(text) && text[i] == '"' { // plain, for the short ones
		lo, hi := words(text, i+1)
		if end := i + 1 + firstSpecial(lo, hi); end < len(text) && text[end] == '"' {
			return text[i+1 : end], end + 1
		}
	}
	return c.anyString(i)
}

// firstSpecial returns the offset of the first special byte of two words, or 16. It has no branch, as lengths vary.
func firstSpecial(lo, hi uint64) int {
	n := bits.TrailingZeros64(specials(lo))
	return (n + bits.TrailingZeros64(specials(hi))&-(n>>6)) >> 3
}

func (c *Cursor) anyString(i int) (string, int) {
	if content, next, ok := c.plain(i); ok {
		return content, next
	}
	v, end := c.one(i)
	return v.String(0), end
}

// Bytes reads bytes.
func (c *Cursor) Bytes(i int) (string, int) {
	v, end := c.one(i)
	return v.Bytes(0), end
}

// NextWord reads a word of the enum that parse reads.
func NextWord[E ~string](c *Cursor, i int, parse func(string) (E, error)) (E, int) {
	if content, next, ok := c.plain(i); ok {
		if word, err := parse(content); err == nil {
			return word, next
		}
	}
	v, end := c.one(i)
	return Word(v, 0, parse), end
}

// Bool reads a bool.
func (c *Cursor) Bool(i int) (bool, int) {
	if rest := c.text[min(i, len(c.text)):]; strings.HasPrefix(rest, "true") {
		return true, i + len("true")
	} else if strings.HasPrefix(rest, "false") {
		return false, i + len("false")
	}
	v, end := c.one(i)
	return v.Bool(0), end
}

// Int64 reads an int64.
func (c *Cursor) Int64(i int) (int64, int) {
	if i+16 <= len(c.text) {
		lo, hi := words(c.text, i)
		number, n := leadingDigits(lo)
		if n == 8 {
			rest, more := leadingDigits(hi)
			number, n = number*tens[more]+rest, n+more
		}
		// JSON has no leading zeros, and a fraction or an exponent may follow.
		if n > 0 && n < 16 && (byte(lo) != '0' || n == 1) && c.text[i+n] != '.' && c.text[i+n]|0x20 != 'e' {
			return int64(number), i + n
		}
	}
	text, syntax, i := c.cell(i)
	parsed, err := syntax.Int64(text)
	return parsed, unlessFailed(i, err)
}

var tens = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits returns the number that the bytes of w start with, and its length.
func leadingDigits(w uint64) (number uint64, n int) {
	w ^= '0' * ones
	n = bits.TrailingZeros64((w+(0x80-10)*ones|w)&highs) >> 3
	w <<= 64 - 8*uint(n)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, n
}

// Int32 reads an int32.
func (c *Cursor) Int32(i int) (int32, int) {
	number, next := c.Int64(i)
	if int64(int32(number)) != number {
		return 0, lost
	}
	return int32(number), next
}

// cell is that of Values.
func (c *Cursor) cell(i int) (text string, syntax *cell.Syntax, next int) {
	if first := c.at(i); first-'0' <= 9 {
		if end := c.number(i); end >= 0 {
			return c.text[i:end], &c.inNumber, end
		}
		return "", &c.inNumber, lost
	}
	if content, next, ok := c.plain(i); ok {
		return strings.TrimSpace(content), &c.inString, next
	}
	v, end := c.one(i)
	text, syntax = v.cell(0)
	return text, syntax, end
}

func unlessFailed(i int, err error) int {
	if err != nil {
		return lost
	}
	return i
}

// Float64 reads a float64.
func (c *Cursor) Float64(i int) (float64, int) {
	text, syntax, i := c.cell(i)
	parsed, err := syntax.Float64(text)
	return parsed, unlessFailed(i, err)
}

// Decimal reads a decimal.
func (c *Cursor) Decimal(i int) (decimal.Decimal, int) {
	text, syntax, i := c.cell(i)
	parsed, err := syntax.Decimal(text)
	return parsed, unlessFailed(i, err)
}

// Date reads a date. The layout is the field's format, or empty.
func (c *Cursor) Date(i int, layout string) (time.Time, int) {
	text, syntax, i := c.cell(i)
	parsed, err := syntax.Date(text, layout)
	return parsed, unlessFailed(i, err)
}

// Timestamp reads a timestamp. The layout is the field's format, or empty.
func (c *Cursor) Timestamp(i int, layout string) (time.Time, int) {
	text, syntax, i := c.cell(i)
	parsed, err := syntax.Timestamp(text, layout)
	return parsed, unlessFailed(i, err)
}

// SortEntries sorts the entries of the map that ends at i.
func SortEntries[K cmp.Ordered, V any](pairs []state.Pair[K, V], i int) int {
	if repeatedKey(pairs) >= 0 {
		return lost
	}
	return i
}
