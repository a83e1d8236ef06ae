package runtime

import "time"

// A Timer is the reason for a call of OnTimer.
type Timer struct {
	At     time.Time // as it was registered, in UTC
	Domain TimeDomain
	Final  bool // input has ended, so a timer that repeats should stop
}

// A TimeDomain is the clock that a timer goes by.
type TimeDomain uint8

// The time domains.
const (
	EventTime      TimeDomain = iota // the timestamps of the records
	ProcessingTime                   // the wall clock
)

func (d TimeDomain) String() string {
	if d == EventTime {
		return "event time"
	}
	return "processing time"
}

// A Window is the event time that a result covers, in UTC. Start is inclusive and End exclusive.
// An aggregate with no window gets the zero Window.
type Window struct {
	Start, End time.Time
	// Late says that the window's time had passed, so the result is for late records alone and
	// adds to any earlier one.
	Late bool
}
