// Package swar handles eight bytes of text at once, as a little-endian word: SIMD within a register.
package swar

import (
	"encoding/binary"
	"unsafe"
)

// Words that have the same value in every byte.
const (
	Ones  = 0x0101010101010101
	Highs = 0x80 * Ones
	Zeros = '0' * Ones
)

// A Cursor points into memory that its holder has already measured, and so checks no bounds.
type Cursor struct{ P unsafe.Pointer }

// CursorAt points at the start of b.
func CursorAt(b []byte) Cursor { return Cursor{unsafe.Pointer(unsafe.SliceData(b))} }

// CursorAtString points at the start of s.
func CursorAtString(s string) Cursor { return Cursor{unsafe.Pointer(unsafe.StringData(s))} }

// CursorAtIndex points at the start of s.
func CursorAtIndex(s []int32) Cursor { return Cursor{unsafe.Pointer(unsafe.SliceData(s))} }

// Index returns the i-th int32.
func (c Cursor) Index(i int) int { return int(*(*int32)(unsafe.Add(c.P, 4*i))) }

// Byte returns the byte at offset i.
func (c Cursor) Byte(i int) byte { return *(*byte)(unsafe.Add(c.P, i)) }

// Half returns the four bytes at offset i.
func (c Cursor) Half(i int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(c.P, i))[:])
}

// Word returns the eight bytes at offset i.
func (c Cursor) Word(i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(c.P, i))[:])
}

// SetByte writes one byte at offset i.
func (c Cursor) SetByte(i int, b byte) { *(*byte)(unsafe.Add(c.P, i)) = b }

// SetHalf writes four bytes at offset i.
func (c Cursor) SetHalf(i int, h uint32) {
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(c.P, i))[:], h)
}

// SetWord writes eight bytes at offset i.
func (c Cursor) SetWord(i int, w uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(c.P, i))[:], w)
}

// View returns b as a string that is valid until b changes.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ZeroBytes sets the high bit of exactly those bytes of w that are zero.
func ZeroBytes(w uint64) uint64 { return ^((w&^Highs + 0x7F*Ones) | w) & Highs }

// LastDigits returns the values of the last n characters of w, for n from 0 to 15, after zeros.
func LastDigits(w uint64, n int) uint64 { return (w ^ Zeros) & KeepLast[n&15] }

// KeepLast has the masks for the last n characters of a word.
var KeepLast = func() (masks [16]uint64) {
	for n := range masks {
		masks[n] = ^(^uint64(0) >> (8 * n))
	}
	return masks
}()

// NotDigits is zero if every byte of d is below 10.
func NotDigits(d uint64) uint64 { return (d + 0x76*Ones | d) & Highs }

// JoinDigits returns the number that the eight digit values in d spell.
func JoinDigits(d uint64) uint64 {
	d = (d * (1 + 10<<8) >> 8) & 0x00FF00FF00FF00FF
	d = (d * (1 + 100<<16) >> 16) & 0x0000FFFF0000FFFF
	return d * (1 + 10000<<32) >> 32
}

// Bit is 1 for true. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
