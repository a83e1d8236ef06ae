package runtime

import "time"

// leapsToMove is how many records in a row must leap before their partition's time follows. It is
// arbitrary: more than a burst of misdated rows, and few enough to hold in memory.
const leapsToMove = 16

// timeRules is how the records of a source move event time.
type timeRules struct {
	maxDelay time.Duration
	maxAhead time.Duration // Never turns off leaps and the clock
	live     bool
}

// isCurrent reports whether a live record is within max_ahead of the clock.
func (r *timeRules) isCurrent(record stamped, clock instant) bool {
	return r.live && record.time >= clock.minus(r.maxAhead)
}

// A watermark is how far one partition has come in event time. On bounded input it follows from
// the partition's records alone.
type watermark struct {
	latest  stamped // the partition's time; records more than max_delay before it are late
	leaps   int64   // how many records in a row have leapt; a first record counts until there is a second
	nearest stamped // the earliest of those

	// granted is a time that a live partition need not hold back, though no record has proved it.
	granted instant
	// behindClock counts the records that were not ahead of the clock.
	behindClock int64
}

// A stamped is the time of a record, and its line or offset plus one.
type stamped struct {
	time instant
	next int64
}

// A verdict is what a watermark makes of a record.
type verdict uint8

const (
	onTime verdict = iota
	isLate
	aheadOfClock // it waits for the clock, and moves nothing
	inTheFuture  // it is too far ahead of the clock to be believed
)

// floor returns the time before which a record is late.
func (w *watermark) floor(rules *timeRules) instant { return w.latest.time.minus(rules.maxDelay) }

// reached returns the time up to which the partition lets the run go.
func (w *watermark) reached(rules *timeRules) instant {
	return max(w.latest.time, w.granted).minus(rules.maxDelay)
}

// ceiling returns the last time that, if it is not late, would do no more than raise latest.
func (w *watermark) ceiling(rules *timeRules, clock instant) instant {
	switch {
	case rules.maxAhead == Never:
		return never
	case w.leaps > 0 || w.latest.time == beforeTime:
		return beforeTime
	}
	return min(w.latest.time.plus(rules.maxAhead), clock)
}

// observe takes in the partition's next record.
func (w *watermark) observe(record stamped, rules *timeRules, clock instant) verdict {
	checked := rules.maxAhead != Never
	if checked && rules.live && record.time > clock {
		if record.time > clock.plus(rules.maxAhead) {
			return inTheFuture
		}
		return aheadOfClock
	}
	if w.latest.time == beforeTime && w.leaps > 0 {
		w.latest = w.nearest
		if w.nearest.time > record.time.plus(rules.maxAhead) {
			w.latest = record
		}
		w.leaps = 0
	}
	leapt := w.latest.time == beforeTime || record.time > w.latest.time.plus(rules.maxAhead)
	if checked && leapt && rules.isCurrent(record, clock) {
		// One such record amid a backlog is a writer that stamped it with the clock. Two are the present.
		if w.leaps > 0 && rules.isCurrent(w.nearest, clock) {
			w.latest, leapt = w.nearest, false
		}
		w.leaps = 0
	}
	if checked && leapt {
		w.leap(record)
		return onTime
	}
	w.leaps = 0
	if record.time < w.floor(rules) {
		return isLate
	}
	if record.time > w.latest.time {
		w.latest = record
	}
	return onTime
}

func (w *watermark) leap(record stamped) {
	if w.leaps == 0 || record.time < w.nearest.time {
		w.nearest = record
	}
	w.leaps++
	if w.leaps == leapsToMove {
		w.latest, w.leaps = w.nearest, 0
	}
}

// caughtUp is for a live partition that has no more for now. Neither its first record nor a leap to
// the present need wait for a second.
func (w *watermark) caughtUp(rules *timeRules, clock instant) {
	switch {
	case w.leaps == 0:
	case rules.isCurrent(w.nearest, clock):
		w.latest, w.leaps = w.nearest, 0
	case w.latest.time == beforeTime:
		w.granted = max(w.granted, w.nearest.time)
	}
}
