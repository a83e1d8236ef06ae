package runtime

import (
	"fmt"
	"time"
)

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
	EventTime TimeDomain = iota
	ProcessingTime
)

func (d TimeDomain) String() string {
	if d == EventTime {
		return "event time"
	}
	return "processing time"
}

const (
	maxRearms = 10_000
	// A key that has re-armed this often after the end of input runs ahead of the others, so that
	// one which never stops is found before every key has emitted maxRearms records.
	suspectRearms = 16
)

// A firing is a call of OnTimer or OnEnd that emitted something.
type firing[K comparable] struct {
	due instant
	key K
}

// RegisterTimer sets a timer among those of the current key.
func (k *Keys[K, S]) RegisterTimer(domain TimeDomain, timers *Timers, at time.Time) {
	when, ok := instantOf(at)
	if !ok {
		k.Fail(0, fmt.Errorf("a timer for %w", outOfRange(at)))
		return
	}
	if k.ended {
		return
	}
	k.firstSet = min(k.firstSet, when)
	timers.add(when)
	if domain == EventTime {
		k.arm(&k.event, timers, k.now)
	} else {
		k.arm(&k.processing, timers, k.epoch.now)
	}
}

// arm makes sure that q wakes the current key for the first of its timers, or now if that is past.
func (k *Keys[K, S]) arm(q *queue[K, S], timers *Timers, now instant) {
	due := max(timers.first, now)
	if timers.first == 0 || timers.armed != 0 && timers.armed <= due {
		return
	}
	timers.armed = due
	q.push(due, k.Current.Key, &k.table)
	if q != &k.processing {
		k.wake = min(k.wake, due)
	}
}

// enterEpoch does what the wall clock has made due, at the first visit of an epoch.
func (k *Keys[K, S]) enterEpoch() {
	e := k.epoch
	if k.lastEpoch == e.number {
		return
	}
	k.lastEpoch, k.now = e.number, e.from
	if !k.keyed.Timed {
		k.now = e.now
		k.sweep()
	}
	k.ringBefore(&k.processing, e.now+1, position{time: e.from, place: beforeRecords})
}

// advance moves event time to until: timers before it fire, and state that ends by it expires.
func (k *Keys[K, S]) advance(until instant) {
	if !k.keyed.Timed {
		return
	}
	k.ringBefore(&k.event, until, position{})
	if until != never && !k.Stopped {
		k.now = min(until, k.epoch.horizon.time)
		k.sweep()
	}
}

func (k *Keys[K, S]) drainProcessingTimers(end instant) {
	if k.keyed.Timed {
		k.now = end
	}
	k.ringBefore(&k.processing, never, position{time: end, place: afterRecords})
}

// ringBefore fires the timers of q before until, by time and then by key. Processing timers all
// belong to the step at; event timers make their own.
func (k *Keys[K, S]) ringBefore(q *queue[K, S], until instant, at position) {
	for due := q.due(); due < until && !k.Stopped; due = q.due() {
		if q == &k.event {
			at = position{time: due, place: afterRecords}
		}
		for _, key := range q.popAll(&k.table, &k.keyed.Key) {
			if k.Stopped || !at.before(k.epoch.limit) {
				return
			}
			if k.find(key) && q.timers(&k.Current.Value).armed == due {
				k.ring(q, due, at, until == never)
			}
		}
		if q == &k.event {
			k.pauseIfFull(due)
		}
	}
}

// ring fires the current key's timers that are due, with those that they set for no later.
func (k *Keys[K, S]) ring(q *queue[K, S], due instant, at position, draining bool) {
	timers, key := q.timers(&k.Current.Value), k.Current.Key
	timer, began, repeats := Timer{Domain: ProcessingTime, Final: draining}, at, 0
	for timers.first != 0 && !k.Stopped {
		if timers.first > due {
			if !draining || k.rearms[key] < suspectRearms {
				break
			}
			due = timers.first
		}
		if q == &k.event {
			k.now, k.lastFired, at = due, max(k.lastFired, due), position{time: due, place: afterRecords}
			timer = Timer{Domain: EventTime, Final: k.epoch.until == never && due >= k.epoch.latest}
		}
		k.expire()
		timer.At = timers.pop().time()
		k.firstSet = never
		k.fire(at, due, func() { k.onTimer(timer) })
		if k.firstSet == never || k.firstSet > due && !timer.Final {
			continue
		}
		if repeats++; timer.Final {
			if k.rearms == nil {
				k.rearms = map[K]int{}
			}
			k.rearms[key]++
			repeats = k.rearms[key]
		}
		if repeats >= maxRearms && (timer.Final || timers.first <= due) {
			k.failAt(began, 0, rearmError(timer))
		}
	}
	timers.armed = 0
	k.arm(q, timers, due)
	k.leave()
}

func rearmError(timer Timer) error {
	if timer.Final {
		return fmt.Errorf("a timer was set again %d times after input ended; stop when timer.Final is true", maxRearms)
	}
	return fmt.Errorf("OnTimer set a timer that was already due %d times in a row; set it for a later time", maxRearms)
}

// fire makes a call for the current key that no record caused, as a step of its own.
func (k *Keys[K, S]) fire(at position, due instant, call func()) {
	e, emitted := k.epoch, k.emitted()
	k.Step, k.Operator = ^e.addStep(at), 0
	k.firings = append(k.firings, firing[K]{due, k.Current.Key})
	if k.noticeBroadcast(k.version); !k.Stopped {
		call()
	}
	if k.emitted() == emitted && !k.Stopped {
		// Only what was emitted has to be put in order.
		e.positions, k.firings = e.positions[:len(e.positions)-1], k.firings[:len(k.firings)-1]
	}
}

func (s *Subtask) emitted() (records int) {
	for _, p := range s.ports {
		records += p.pending()
	}
	return records
}
