// Package order is what puts the work of a run in one order: instants and positions, the gates at
// which epochs queue, and the choice of the earliest failure.
package order

import (
	"fmt"
	"math"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// An Instant is nanoseconds since 1970, shifted so that its zero comes before all time.
type Instant uint64

// The instants that have names.
const (
	BeforeTime Instant = 0
	UnixEpoch  Instant = 1 << 63
	Never      Instant = math.MaxUint64
)

// The bounds of what an Instant holds, in Unix time.
const (
	FirstSecond = -9214560000 // 1678-01-01
	LastSecond  = 9214646400  // 2262-01-01
)

// InstantOf reports false for a time that an Instant cannot hold.
func InstantOf(t time.Time) (Instant, bool) {
	seconds := t.Unix()
	return UnixEpoch + Instant(seconds*1e9+int64(t.Nanosecond())), FirstSecond <= seconds && seconds < LastSecond
}

// OutOfRange is the error for a time that InstantOf refuses.
func OutOfRange(t time.Time) error {
	return fmt.Errorf("%s is outside the years 1678 to 2261, which event time and timers can hold", t.Format(time.RFC3339))
}

// WallClock returns the present.
func WallClock() Instant { return UnixEpoch + Instant(time.Now().UnixNano()) }

// Time returns i in UTC. BeforeTime is the zero time.
func (i Instant) Time() time.Time {
	if i == BeforeTime {
		return time.Time{}
	}
	return time.Unix(0, int64(i-UnixEpoch)).UTC()
}

func (i Instant) String() string { return i.Time().Format(time.RFC3339Nano) }

// Plus stops short of Never.
func (i Instant) Plus(d time.Duration) Instant { return i + min(Instant(d), Never-1-i) }

// Minus stops at BeforeTime.
func (i Instant) Minus(d time.Duration) Instant { return i - min(Instant(d), i) }

// The layouts of Put and PutOptional.
var (
	InstantLayout         = wire.Int64().Type
	OptionalInstantLayout = wire.Nullable(InstantLayout)
)

// Put writes i as nanoseconds since 1970.
func (i Instant) Put(w *wire.Writer) { w.Int64(int64(i - UnixEpoch)) }

// GetInstant reads what Put wrote.
func GetInstant(r *wire.Reader) Instant { return UnixEpoch + Instant(r.Int64()) }

// PutOptional writes BeforeTime as null, which is also how a checkpoint reads where it lacks a field.
func (i Instant) PutOptional(w *wire.Writer) {
	w.Bool(i != BeforeTime)
	if i != BeforeTime {
		i.Put(w)
	}
}

// GetOptionalInstant reads what PutOptional wrote.
func GetOptionalInstant(r *wire.Reader) Instant {
	if !r.Bool() {
		return BeforeTime
	}
	return GetInstant(r)
}
