package runtime

import (
	"fmt"
	"math"
	"time"
)

// An instant is nanoseconds since 1970, shifted so that its zero comes before all time.
type instant uint64

const (
	beforeTime instant = 0
	never      instant = math.MaxUint64
	unixEpoch  instant = 1 << 63

	firstSecond = -9214560000 // 1678-01-01
	lastSecond  = 9214646400  // 2262-01-01
)

// instantOf reports false for a time that an instant cannot hold.
func instantOf(t time.Time) (instant, bool) {
	seconds := t.Unix()
	return unixEpoch + instant(seconds*1e9+int64(t.Nanosecond())), firstSecond <= seconds && seconds < lastSecond
}

func outOfRange(t time.Time) error {
	return fmt.Errorf("%s is outside the years 1678 to 2261, which event time and timers can hold", t.Format(time.RFC3339))
}

func wallClock() instant { return unixEpoch + instant(time.Now().UnixNano()) }

func (i instant) time() time.Time {
	if i == beforeTime {
		return time.Time{}
	}
	return time.Unix(0, int64(i-unixEpoch)).UTC()
}

func (i instant) String() string { return i.time().Format(time.RFC3339Nano) }

func (i instant) plus(d time.Duration) instant { return i + min(instant(d), never-1-i) }

func (i instant) minus(d time.Duration) instant { return i - min(instant(d), i) }

// A position places a step in the one order that every run follows.
type position struct {
	time instant
	// place is a partition's number above its line. Partitions are numbered from 1 in tie order.
	place uint64
	// own is the time of a late record, which decides its windows, or else 0. It has no part in the order.
	own instant
}

const (
	lineBits = 44
	lastLine = 1<<lineBits - 1

	beforeRecords = 0              // the place of processing timers
	afterRecords  = math.MaxUint64 // the place of event timers and of the end of input
)

var lastPosition = position{time: never, place: afterRecords}

func (p position) before(q position) bool {
	return p.time < q.time || p.time == q.time && p.place < q.place
}

func (p position) ties(q position) bool { return p.time == q.time && p.place == q.place }
