package byorder

import (
	"errors"
	"fmt"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
)

const (
	// slight is a step back too short to be a clock change, unless rows are about that change apart.
	slight = 5 * time.Minute
	// leap is how far a time must lie from both its neighbors to be taken for a wrong date.
	leap = 3 * time.Hour
)

// A clock is the last three times that a column showed.
type clock struct {
	column                  string
	latest, before, earlier tick
	behind                  bool // a row since latest was far behind it, so rows may run backwards
}

// A tick is a time, and how many rows in a row had it. It is zero before a column's first.
type tick struct {
	at   time.Time
	rows int64
}

// read returns the reading of t that the rows so far call for, and moves the clock on.
func (c *clock) read(t time.Time, maxDelay time.Duration) (time.Time, error) {
	first, last := cell.Readings(t)
	if c.misdated(first, last) {
		c.latest, c.before, c.earlier = c.before, c.earlier, tick{}
	}
	if first.Equal(last) {
		c.show(first)
		return first, nil
	}
	at, err := c.choose(first, last, maxDelay)
	if err == nil && !at.Before(c.latest.at) { // disorder counts from the newest row
		c.show(at)
	}
	return at, err
}

func (c *clock) show(at time.Time) {
	if !at.Equal(c.latest.at) {
		c.earlier, c.before, c.latest = c.before, c.latest, tick{at: at}
		c.behind = false
	}
	c.latest.rows++
}

// misdated reports whether the latest time was a leap, from which the next row comes back.
func (c *clock) misdated(first, last time.Time) bool {
	switch ahead := c.latest.at.Sub(first); {
	case ahead > leap && c.before.rows == 0:
		return !first.Equal(last) // otherwise the next row may be the wrong one
	case ahead > leap:
		return c.latest.at.Sub(c.before.at) > leap && c.before.at.Sub(last) < leap
	case ahead < -leap:
		return c.before.at.Sub(c.latest.at) > leap && c.before.at.Sub(last) < slight
	}
	return false
}

var errTied = errors.New("more rows have it than had the hour before, with no step back to show where the second reading starts; " +
	"write the times with their offset, or set repeated_hour to first or last")

// choose returns the earliest reading that is not a step back from the latest time.
// A step of up to maxDelay is ordinary disorder, unless the other reading is at least as near.
func (c *clock) choose(first, last time.Time, maxDelay time.Duration) (time.Time, error) {
	shift, back := last.Sub(first), c.latest.at.Sub(first)
	// An hourly series never steps back. It shows the same time for twice as many rows.
	overruns := back == 0 && first.Sub(c.before.at) == shift && c.latest.rows >= c.before.rows
	switch {
	case overruns && c.before.rows == 1:
		return last, nil
	case overruns:
		return first, errTied
	case back <= maxDelay && back < shift/2:
		return first, nil
	case back < shift/2:
		return c.chooseByPace(first, last)
	case back-shift <= maxDelay, back-shift < slight && !c.behind:
		return last, nil
	}
	c.behind = true
	return first, fmt.Errorf("both readings are before the %s of an earlier row, so order does not settle it; "+
		"raise event_time.max_delay, or set repeated_hour to first or last", c.latest.at.Format(time.RFC3339Nano))
}

// chooseByPace judges a short step back. It is disorder, or a clock change after a long gap between rows.
func (c *clock) chooseByPace(first, last time.Time) (time.Time, error) {
	shift, back := last.Sub(first), c.latest.at.Sub(first)
	known, pace := c.before.rows > 0, c.latest.at.Sub(c.before.at).Abs()
	sparse, dense := known && pace >= shift/2, known && pace < slight
	hourly := (pace-shift).Abs() < slight && c.before.rows == 1 && c.latest.rows == 1
	switch {
	case back < slight && !sparse:
		return first, nil
	case hourly, back >= slight && !dense:
		return last, nil
	}
	return first, fmt.Errorf("it is either %s out of order or the first row for %s, so order does not settle it; "+
		"raise event_time.max_delay if rows are out of order, or write the times with their offset", back, shift-back)
}
