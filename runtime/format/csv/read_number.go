package csv

import (
	"strings"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// Int64s reads a column of 64-bit integers.
func (b *Batch) Int64s(field int) []int64 {
	values := b.ints[:len(b.rows)]
	for _, c := range settle(b, field, b.cleanInts(field, 19), values) {
		var err error
		values[c.row], err = b.syntax.Int64(c.text)
		b.Refuse(field, c.row, err)
	}
	return values
}

// Int32s reads a column of 32-bit integers.
func (b *Batch) Int32s(field int) []int32 {
	values := b.int32s[:len(b.rows)]
	odd := b.cleanInts(field, 9)
	for i, n := range b.ints[:len(values)] {
		values[i] = int32(n)
	}
	for _, c := range settle(b, field, odd, values) {
		var err error
		values[c.row], err = b.syntax.Int32(c.text)
		b.Refuse(field, c.row, err)
	}
	return values
}

// cleanInts reads up to maxDigits digits, after an optional minus, into b.ints.
func (b *Batch) cleanInts(field, maxDigits int) (odd int) {
	c, rows := b.column(field)
	for _, i := range b.shortNumbers(c, rows, 0, never) {
		start, end := c.unquote(c.raw(rows[i]))
		minus := swar.Bit(c.text.Byte(start) == '-')
		size := end - start - minus
		var n, invalid uint64
		switch {
		case uint(size-1) < 8:
			d := swar.LastDigits(c.text.Word(end-8), size)
			n = swar.JoinDigits(d)
			invalid = swar.NotDigits(d)
		case size > 0 && size <= maxDigits:
			low, middle := c.text.Word(end-8)^swar.Zeros, swar.LastDigits(c.text.Word(end-16), size-8)
			n = swar.JoinDigits(middle)*1e8 + swar.JoinDigits(low)
			invalid = swar.NotDigits(low) | swar.NotDigits(middle)
			if size > 16 {
				high := swar.LastDigits(c.text.Word(end-24), size-16)
				n += swar.JoinDigits(high) * 1e16
				invalid |= swar.NotDigits(high) | n>>63
			}
		default:
			invalid = 1
		}
		b.ints[i] = int64(n) ^ -int64(minus) + int64(minus)
		if invalid != 0 {
			odd = b.setAside(odd, int(i))
		}
	}
	return odd
}

// Float64s reads a column of floats.
func (b *Batch) Float64s(field int) []float64 {
	values := b.floats[:len(b.rows)]
	odd := b.cleanNumbers(field)
	for i, coef := range b.ints[:len(values)] {
		// Both operands are exact, so the quotient is correctly rounded.
		values[i] = float64(coef) / floatUnits[b.scales[uint8(i)]&7]
	}
	for _, c := range settle(b, field, odd, values) {
		var err error
		values[c.row], err = b.syntax.Float64(c.text)
		b.Refuse(field, c.row, err)
	}
	return values
}

var floatUnits = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// Decimals reads a column of decimals.
func (b *Batch) Decimals(field int) []decimal.Decimal {
	values := b.decimals[:len(b.rows)]
	odd := b.cleanNumbers(field)
	for i, coef := range b.ints[:len(values)] {
		values[i], _ = decimal.New(coef, int(b.scales[uint8(i)]&7)) // it refuses only a scale above 19
	}
	for _, c := range settle(b, field, odd, values) {
		var err error
		values[c.row], err = b.syntax.Decimal(c.text)
		b.Refuse(field, c.row, err)
	}
	return values
}

// cleanNumbers reads an optional minus, up to 8 digits, and up to 7 more after a decimal mark, into
// b.ints and b.scales.
func (b *Batch) cleanNumbers(field int) (odd int) {
	c, rows := b.column(field)
	if len(rows) == 0 {
		return 0
	}
	mark, unsure := b.likelyMark(field)
	marks := uint64(mark) * swar.Ones
	for _, i := range b.shortNumbers(c, rows, mark, unsure) {
		start, end := c.unquote(c.raw(rows[i]))
		if start == end {
			odd = b.setAside(odd, int(i))
			continue
		}
		minus := swar.Bit(c.text.Byte(start) == '-')
		size := end - start - minus
		last := c.text.Word(end - 8)
		found := swar.ZeroBytes(last^marks) & swar.KeepLast[min(size, 8)&15]
		// With two marks the scale is nonsense, but one of them is then taken for a digit and fails.
		scale := int(found>>7*0x0706050403020100>>56) & 7
		tail := scale + swar.Bit(found != 0)
		whole, fraction := swar.LastDigits(c.text.Word(end-tail-8), size-tail), swar.LastDigits(last, scale)
		coef := int64(swar.JoinDigits(whole)*pow10[scale] + swar.JoinDigits(fraction))
		b.ints[i] = coef ^ -int64(minus) + int64(minus)
		b.scales[i] = int64(scale)
		// A float keeps the sign of -0, which an integer cannot.
		if swar.NotDigits(whole)|swar.NotDigits(fraction) != 0 || uint(size-tail-1) >= 8 || scale == unsure || coef < int64(minus) {
			odd = b.setAside(odd, int(i))
		}
	}
	return odd
}

// shortNumbers lets the vector unit read what it can of a column, and returns the other rows.
// A mark of 0 allows only integers.
func (b *Batch) shortNumbers(c column, rows []int32, mark byte, unsure int) []uint8 {
	var read, odd int
	if len(rows) > 0 {
		// The first cell tells whether it is worth trying, and what to expect.
		start, end := c.raw(rows[0])
		if quoted := c.text.Byte(start) == '"'; end-start <= 8+swar.Bit(quoted) {
			read, odd = b.numbersVector(c, rows, mark, quoted, unsure)
		}
	}
	return b.odd[:odd+copy(b.odd[odd:], allRows[read:len(rows)])]
}

// never is a scale that no number has.
const never = -1

// likelyMark picks the decimal mark that a column is read fast with, which changes no result. At
// the scale unsure, that mark may as well separate thousands.
func (b *Batch) likelyMark(field int) (mark byte, unsure int) {
	if b.DecimalMark != 0 {
		return b.DecimalMark, never
	}
	if b.Comma == "," {
		return '.', never
	}
	for _, first := range b.rows[:min(4, len(b.rows))] {
		if strings.Contains(b.raw(int(first)+b.columns[field]), ",") {
			return ',', 3
		}
	}
	if b.Comma == ";" {
		return '.', 3
	}
	return '.', never
}

var pow10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
