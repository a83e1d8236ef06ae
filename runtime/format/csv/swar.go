package csv

import (
	"encoding/binary"
	"unsafe"
)

// Eight bytes of text are handled at once as a little-endian word.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
	zeros = '0' * ones
)

// A cursor points into memory that its holder has already measured, and so checks no bounds.
type cursor struct{ p unsafe.Pointer }

func cursorAt(b []byte) cursor { return cursor{unsafe.Pointer(unsafe.SliceData(b))} }

func cursorAtString(s string) cursor { return cursor{unsafe.Pointer(unsafe.StringData(s))} }

func cursorAtIndex(s []int32) cursor { return cursor{unsafe.Pointer(unsafe.SliceData(s))} }

func (c cursor) index(i int) int { return int(*(*int32)(unsafe.Add(c.p, 4*i))) }

func (c cursor) byte(i int) byte { return *(*byte)(unsafe.Add(c.p, i)) }

func (c cursor) half(i int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(c.p, i))[:])
}

func (c cursor) word(i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(c.p, i))[:])
}

func (c cursor) setByte(i int, b byte) { *(*byte)(unsafe.Add(c.p, i)) = b }

func (c cursor) setHalf(i int, h uint32) {
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(c.p, i))[:], h)
}

func (c cursor) setWord(i int, w uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(c.p, i))[:], w)
}

// view returns b as a string that is valid until b changes.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// zeroBytes sets the high bit of exactly those bytes of w that are zero.
func zeroBytes(w uint64) uint64 { return ^((w&^highs + 0x7F*ones) | w) & highs }

// lastDigits returns the values of the last n characters of w, for n from 0 to 15, after zeros.
func lastDigits(w uint64, n int) uint64 { return (w ^ zeros) & keepLast[n&15] }

var keepLast = func() (masks [16]uint64) {
	for n := range masks {
		masks[n] = ^(^uint64(0) >> (8 * n))
	}
	return masks
}()

// notDigits is zero if every byte of d is below 10.
func notDigits(d uint64) uint64 { return (d + 0x76*ones | d) & highs }

// joinDigits returns the number that the eight digit values in d spell.
func joinDigits(d uint64) uint64 {
	d = (d * (1 + 10<<8) >> 8) & 0x00FF00FF00FF00FF
	d = (d * (1 + 100<<16) >> 16) & 0x0000FFFF0000FFFF
	return d * (1 + 10000<<32) >> 32
}

// bit is 1 for true. It compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

var pow10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
