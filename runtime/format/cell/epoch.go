package cell

import (
	"errors"
	"strconv"
	"strings"
)

// The formats that count from 1970. All others are Go layouts.
const (
	unixSeconds = "unix"
	unixMillis  = "unix_ms"
	unixMicros  = "unix_us"
	unixNanos   = "unix_ns"
)

var errEpochRange = errors.New("it is outside the years 0000 to 9999; " +
	"format unix counts seconds, unix_ms milliseconds, unix_us microseconds and unix_ns nanoseconds")

// IsEpoch reports whether a field's format makes its times numbers that count from 1970.
func IsEpoch(format string) bool {
	return format == unixSeconds || format == unixMillis || format == unixMicros || format == unixNanos
}

// readEpoch reads a count, which may have a fraction, of units since 1970. A unit is a second with
// its point moved by places.
func (x Syntax) readEpoch(s string, places int) (reading, error) {
	var seconds, nanos int64
	// Each case divides by a constant, which is several times faster than by a variable.
	switch units, ok := plainInt(s); {
	case !ok:
		var err error
		if seconds, nanos, err = x.splitEpoch(s, places); err != nil {
			return reading{}, err
		}
	case places == 0:
		seconds = units
	case places == 3:
		seconds = units / 1e3
		nanos = units % 1e3 * 1e6
	case places == 6:
		seconds = units / 1e6
		nanos = units % 1e6 * 1e3
	default:
		seconds = units / 1e9
		nanos = units % 1e9
	}
	if nanos < 0 {
		seconds--
		nanos += 1e9
	}
	if seconds < firstSecond || seconds > lastSecond {
		return reading{}, errEpochRange
	}
	return reading{wall: seconds, nanos: int32(nanos), hasOffset: true}, nil
}

// splitEpoch returns the whole seconds in s, and the rest in nanoseconds.
func (x Syntax) splitEpoch(s string, places int) (seconds, nanos int64, err error) {
	n, err := x.numeral(s, true)
	// An exponent that reaches past the digits means that a spreadsheet has dropped some.
	if err != nil || n.exponent < 0 || n.exponent > len(n.fraction) {
		return 0, 0, errors.New("the field's format asks for a number, with all its digits")
	}
	digits := strings.Repeat("0", places+1) + n.whole + n.fraction
	point := 1 + len(n.whole) + n.exponent
	if seconds, err = strconv.ParseInt(digits[:point], 10, 64); err != nil {
		return 0, 0, errEpochRange
	}
	fraction, ok := billionths(digits[point:])
	if !ok {
		return 0, 0, errTooFine
	}
	if n.sign != "" {
		return -seconds, -int64(fraction), nil
	}
	return seconds, int64(fraction), nil
}

// appendEpoch appends the sum of units and billionths of one.
func appendEpoch(dst []byte, units, billionths int64) []byte {
	if units < 0 && billionths > 0 {
		dst = append(dst, '-')
		units = -units - 1
		billionths = 1e9 - billionths
	}
	return appendFraction(AppendInt(dst, units), uint64(billionths))
}

// appendNanos appends a count of nanoseconds, which fits an int64 only from 1678 to 2262.
func appendNanos(dst []byte, seconds, nanos int64) []byte {
	if seconds == 0 || seconds == -1 {
		return AppendInt(dst, seconds*1e9+nanos)
	}
	if seconds < 0 && nanos > 0 {
		seconds++
		nanos = 1e9 - nanos
	}
	return appendPadded(AppendInt(dst, seconds), uint64(nanos), 9)
}
