package csv

import (
	"encoding/binary"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

const secondsPerDay = 24 * 60 * 60

// Dates reads a column of dates. The layout is the field's format.
func (b *Batch) Dates(field int, layout string) []time.Time {
	values := b.times[:len(b.rows)]
	var odd int
	if isISO(layout) {
		odd = b.cleanDates(field)
	} else {
		odd = b.setAllAside()
	}
	for _, c := range settle(b, field, odd, values) {
		var err error
		values[c.row], err = b.syntax.Date(c.text, layout)
		b.Refuse(field, c.row, err)
	}
	return values
}

// Timestamps reads a column of timestamps. The layout is the field's format.
func (b *Batch) Timestamps(field int, layout string) []time.Time {
	values := b.times[:len(b.rows)]
	var odd int
	if isISO(layout) {
		odd = b.cleanTimestamps(field)
	} else {
		odd = b.setAllAside()
	}
	for _, c := range settle(b, field, odd, values) {
		var err error
		values[c.row], err = b.syntax.Timestamp(c.text, layout)
		b.Refuse(field, c.row, err)
	}
	return values
}

// isISO reports whether a layout reads the default forms too.
func isISO(layout string) bool {
	switch layout {
	case "", time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano:
		return true
	}
	return false
}

func (b *Batch) setAllAside() int { return copy(b.odd[:], allRows[:len(b.rows)]) }

// cleanDates reads 2006-01-02 into b.times.
func (b *Batch) cleanDates(field int) (odd int) {
	c, rows := b.column(field)
	for i, first := range rows {
		start, end := c.unquote(c.raw(first))
		if end-start != len(time.DateOnly) {
			odd = b.setAside(odd, i)
			continue
		}
		key := c.text.Word(start)
		m := b.months.slot(key)
		if m.key != key {
			m.learn(key)
		}
		midnight, ok := m.midnight(c.text.Byte(start+8), c.text.Byte(start+9))
		b.times[uint8(i)] = time.Unix(midnight, 0).UTC()
		if !ok {
			odd = b.setAside(odd, i)
		}
	}
	return odd
}

// cleanTimestamps reads 2006-01-02T15:04:05Z into b.times. A space may stand for the T, a fraction
// may follow the seconds, and the Z may be left out if the source is in UTC.
func (b *Batch) cleanTimestamps(field int) (odd int) {
	c, rows := b.column(field)
	inUTC := b.Zone == nil || b.Zone == time.UTC
	for i := 0; i < len(rows); i++ {
		start, end := c.unquote(c.raw(rows[i]))
		zoned := c.text.Byte(end-1) == 'Z'
		nanos, ok := uint64(0), zoned || inUTC
		if digits := end - swar.Bit(zoned) - start - len(time.DateTime) - 1; uint(digits-1) < 9 {
			last := end - swar.Bit(zoned) - 8
			d, ninth := swar.LastDigits(c.text.Word(last), digits), swar.LastDigits(c.text.Word(last-8), (digits-1)>>3)
			nanos = (ninth>>56*1e8 + swar.JoinDigits(d)) * pow10[9-digits]
			ok = ok && swar.NotDigits(d)|swar.NotDigits(ninth) == 0 && c.text.Byte(start+len(time.DateTime)) == '.'
		} else if digits != -1 {
			ok = false
		}
		if separator := c.text.Byte(start + 10); !ok || separator != 'T' && separator != ' ' {
			odd = b.setAside(odd, i)
			continue
		}
		key := c.text.Word(start)
		m := b.months.slot(key)
		if m.key != key {
			m.learn(key)
		}
		midnight, ok := m.midnight(c.text.Byte(start+8), c.text.Byte(start+9))
		clock := c.text.Word(start+11) ^ zeroClock
		if !ok || notClock(clock) {
			odd = b.setAside(odd, i)
			continue
		}
		b.times[uint8(i)] = time.Unix(midnight+clockSeconds(clock), int64(nanos)).UTC()
		if i+1 < len(rows) && c.sameDay(rows[i], rows[i+1]) {
			i += c.restOfDay(rows[i:], b.times[i:], midnight)
		}
	}
	return odd
}

func (c column) sameDay(first, second int32) bool {
	a, _ := c.raw(first)
	b, _ := c.raw(second)
	return c.text.Word(a+3) == c.text.Word(b+3)
}

// restOfDay reads the timestamps that follow a clean one for as long as they differ from it only in
// the clock, as most do in a file that is in time order. It returns how many it read.
func (c column) restOfDay(rows []int32, times []time.Time, midnight int64) int {
	start, end := c.raw(rows[0])
	size := end - start
	if size > len(time.DateTime)+1 {
		return 0
	}
	// Together these cover all but the clock.
	head, tail := c.text.Word(start), c.text.Word(start+3)
	last := c.text.Byte(start + len(time.DateTime))
	times = times[:len(rows)]
	for i := 1; i < len(rows); i++ {
		start, end := c.raw(rows[i])
		clock := c.text.Word(start+11) ^ zeroClock
		if end-start != size || c.text.Word(start) != head || c.text.Word(start+3) != tail ||
			c.text.Byte(start+len(time.DateTime)) != last || notClock(clock) {
			return i - 1
		}
		times[i] = time.Unix(midnight+clockSeconds(clock), 0).UTC()
	}
	return len(rows) - 1
}

// A clock is the word "15:04:05" less zeroClock, so each byte is the value of a digit, or 0.
const zeroClock = '0' | '0'<<8 | ':'<<16 | '0'<<24 | '0'<<32 | ':'<<40 | '0'<<48 | '0'<<56

func notClock(clock uint64) bool {
	const highest = 2 | 9<<8 | 5<<24 | 9<<32 | 5<<48 | 9<<56
	return (clock+(0x7F*swar.Ones-highest)|clock)&swar.Highs != 0 || uint8(clock*10+clock>>8) > 23
}

func clockSeconds(clock uint64) int64 {
	pairs := clock*10 + clock>>8
	return int64(pairs&0xFF*3600 + pairs>>24&0xFF*60 + pairs>>48&0xFF)
}

// A month is what the calendar says of the text "2006-01-".
type month struct {
	key      uint64
	firstDay int32 // since 1970
	days     int32 // 0 if there is no such month
}

// A monthCache has a slot for each month of a century.
type monthCache [2048]month

func (c *monthCache) slot(key uint64) *month {
	return &c[(key>>16&15*120+key>>24&15*12+key>>40&15*10+key>>48&15)%uint64(len(c))]
}

func (m *month) learn(key uint64) {
	*m = month{key: key}
	const dashes = '-'<<32 | '-'<<56
	if d := key ^ swar.Zeros&^(0xFF<<32|0xFF<<56) ^ dashes; swar.NotDigits(d) != 0 || d&(0xFF<<32|0xFF<<56) != 0 {
		return
	}
	var digits [8]byte
	binary.LittleEndian.PutUint64(digits[:], key&(0x0F*swar.Ones))
	year := int(digits[0])*1000 + int(digits[1])*100 + int(digits[2])*10 + int(digits[3])
	number := time.Month(digits[5]*10 + digits[6])
	if number >= time.January && number <= time.December {
		m.firstDay = int32(time.Date(year, number, 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
		m.days = int32(time.Date(year, number+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
}

// midnight returns the Unix time at which the day with these two digits starts.
func (m *month) midnight(tens, units byte) (int64, bool) {
	day := int64(tens-'0')*10 + int64(units-'0') - 1
	return (int64(m.firstDay) + day) * secondsPerDay, units-'0' <= 9 && uint64(day) < uint64(m.days)
}
