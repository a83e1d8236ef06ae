package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/govalues/decimal"
)

// safeDigits is how many digits always fit an int64.
const safeDigits = 18

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// Int32 reads a whole number that fits 32 bits.
func (x Syntax) Int32(s string) (int32, error) {
	if n, ok := plainInt(s); ok && n == int64(int32(n)) {
		return int32(n), nil
	}
	n, err := x.spelledInt(s, 32)
	if err != nil {
		return 0, refuse(s, "an int32", err)
	}
	return int32(n), nil
}

// Int64 reads a whole number that fits 64 bits.
func (x Syntax) Int64(s string) (int64, error) {
	if n, ok := plainInt(s); ok {
		return n, nil
	}
	n, err := x.spelledInt(s, 64)
	if err != nil {
		return 0, refuse(s, "an int64", err)
	}
	return n, nil
}

// Float64 reads the float nearest to a number, or NaN or an infinity.
func (x Syntax) Float64(s string) (float64, error) {
	// Both operands are exact, so the quotient is correctly rounded.
	if coef, scale, ok := x.plainNumber(s); ok && coef < 1<<53 {
		f := float64(coef) / float64(int64(powersOfTen[scale]))
		if s[0] == '-' {
			f = -f
		}
		return f, nil
	}
	f, err := x.spelledFloat(s)
	if err != nil {
		return 0, refuse(s, "a float64", err)
	}
	return f, nil
}

// Decimal reads a number exactly, with the scale it is written in.
func (x Syntax) Decimal(s string) (decimal.Decimal, error) {
	if coef, scale, ok := x.plainNumber(s); ok {
		if s[0] == '-' {
			coef = -coef
		}
		return decimal.New(coef, scale)
	}
	d, err := x.spelledDecimal(s)
	if err != nil {
		return decimal.Decimal{}, refuse(s, "a decimal", err)
	}
	return d, nil
}

// plainInt reads digits with an optional minus.
func plainInt(s string) (int64, bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || len(s) > safeDigits+1 {
		return 0, false
	}
	var n uint64
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	if negative {
		return -int64(n), n <= 1<<63
	}
	return int64(n), n < 1<<63
}

// plainNumber reads digits with an optional minus and decimal mark. It leaves the sign to the caller.
func (x Syntax) plainNumber(s string) (coef int64, scale int, ok bool) {
	if s != "" && s[0] == '-' {
		s = s[1:]
	}
	if s == "" || len(s) > safeDigits {
		return 0, 0, false
	}
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			coef = coef*10 + int64(digit)
			continue
		}
		if scale != 0 {
			return 0, 0, false
		}
		scale = len(s) - i - 1
		if scale == 0 || !x.surelyDecimalMark(s[i], scale) {
			return 0, 0, false
		}
	}
	return coef, scale, true
}

// surelyDecimalMark reports whether c, a number's only mark, cannot be one that groups thousands.
func (x Syntax) surelyDecimalMark(c byte, digitsAfter int) bool {
	switch {
	case x.DecimalMark != 0:
		return c == x.DecimalMark
	case digitsAfter == 3:
		return c == '.' && x.Delimiter != ';'
	}
	return c == '.' || c == ','
}

func (x Syntax) spelledInt(s string, bits int) (int64, error) {
	n, err := x.numeral(s, true)
	if err != nil {
		return 0, err
	}
	digits, exponent := strings.TrimLeft(n.whole+n.fraction, "0"), n.exponent-len(n.fraction)
	for exponent < 0 && strings.HasSuffix(digits, "0") {
		digits = digits[:len(digits)-1]
		exponent++
	}
	// Spreadsheets turn to exponents at this length, and keep six digits.
	const shortenedFrom = 12
	switch {
	case digits == "":
		return 0, nil
	case exponent < 0:
		return 0, errors.New("it has a fraction")
	case exponent > 0 && len(digits)+exponent >= shortenedFrom:
		return 0, errors.New("its last digits are missing, as when a spreadsheet shortens a long number")
	}
	v, err := strconv.ParseInt(n.sign+digits+strings.Repeat("0", exponent), 10, bits)
	if err != nil {
		largest := int64(math.MaxInt64) >> (64 - bits)
		return 0, fmt.Errorf("it is outside %d to %d", -largest-1, largest)
	}
	return v, nil
}

func (x Syntax) spelledFloat(s string) (float64, error) {
	// All seventeen digits, or an exponent, is how programs write floats: spare those the detour.
	if x.DecimalMark != ',' && x.Delimiter != ';' && len(s) < longestValue && !strings.ContainsAny(s, ",xX_") {
		if f, err := strconv.ParseFloat(s, 64); err == nil && f != 0 {
			return f, nil
		}
	}
	n, err := x.numeral(s, false)
	if err != nil {
		if f, wordErr := strconv.ParseFloat(plain(s), 64); wordErr == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return f, nil
		}
		return 0, err
	}
	digits := n.whole + n.fraction
	f, err := strconv.ParseFloat(n.sign+digits+"e"+strconv.Itoa(n.exponent-len(n.fraction)), 64)
	if err != nil || f == 0 && strings.Trim(digits, "0") != "" {
		return 0, errors.New("it is out of range")
	}
	return f, nil
}

func (x Syntax) spelledDecimal(s string) (decimal.Decimal, error) {
	n, err := x.numeral(s, false)
	if err != nil {
		return decimal.Decimal{}, err
	}
	digits, scale := strings.TrimLeft(n.whole+n.fraction, "0"), len(n.fraction)-n.exponent
	if digits == "" {
		return decimal.New(0, min(max(scale, 0), decimal.MaxScale))
	}
	// Databases pad to the column's scale. Dropping those zeros changes no value.
	for (len(digits) > decimal.MaxPrec || scale > decimal.MaxScale) && strings.HasSuffix(digits, "0") {
		digits = digits[:len(digits)-1]
		scale--
	}
	if len(digits)-min(scale, 0) > decimal.MaxPrec || scale > decimal.MaxScale {
		return decimal.Decimal{}, fmt.Errorf("it has more than %d digits and would have to be rounded", decimal.MaxPrec)
	}
	return decimal.Parse(n.sign + digits + "e" + strconv.Itoa(-scale))
}
