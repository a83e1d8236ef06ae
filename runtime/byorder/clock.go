package byorder

import (
	"errors"
	"fmt"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/cell"
)

// A clock is the last two times that a column showed.
type clock struct {
	column         string
	latest, before tick
}

// A tick is a time, and how many rows in a row had it. It is zero before a column's first.
type tick struct {
	at   time.Time
	rows int64
}

func (c *clock) show(at time.Time) {
	if !at.Equal(c.latest.at) {
		c.before, c.latest = c.latest, tick{at: at}
	}
	c.latest.rows++
}

var errTied = errors.New("more rows have it than had the hour before, with no step back to show where the second reading starts; " +
	"write the times with their offset, or set repeated_hour to first or last")

// choose returns the earliest reading of t that is not a step back from the row before.
// A step of up to maxDelay is ordinary disorder, unless the other reading is at least as near.
func (c *clock) choose(t time.Time, maxDelay time.Duration) (time.Time, error) {
	first, last := cell.Readings(t)
	if first.Equal(last) {
		return first, nil
	}
	shift, back := last.Sub(first), c.latest.at.Sub(first)
	// An hourly series never steps back. It shows the same time for twice as many rows.
	overruns := back == 0 && first.Sub(c.before.at) == shift && c.latest.rows >= c.before.rows
	switch {
	case overruns && c.before.rows == 1:
		return last, nil
	case overruns:
		return t, errTied
	case back <= maxDelay && back < shift/2:
		return first, nil
	case back-shift <= maxDelay:
		return last, nil
	}
	return t, fmt.Errorf("both readings are before the %s of an earlier row, so order does not settle it; "+
		"raise event_time.max_delay, or set repeated_hour to first or last", c.latest.at.Format(time.RFC3339Nano))
}
