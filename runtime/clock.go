package runtime

import (
	"container/heap"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// idleTick is how often event time moves under advance_when_idle.
	idleTick = 100 * time.Millisecond
	// lateResultsWait is how long a live run gathers late records into one result, if time stands still.
	lateResultsWait = 5 * time.Second
)

// The clock works out how far event time has come, from what each timed partition has produced.
type clock struct {
	sources  []source // the timed ones
	stamping gate
	taking   gate

	capped      bool // event time may not pass the wall clock
	goesOnAlone bool // advance_when_idle

	holding    lineup
	roles      [roleCount]int // how many partitions have each
	early      minHeap[earlyRecord]
	idleSince  instant // the wall clock when every partition had gone idle, or 0
	idleFrom   instant // event time then
	lastLateAt instant // the last instant at which a late record was passed on

	lateInstant, lateDue instant // an instant with late records, and the wall clock at which it ends

	horizon position
	now     instant
	latest  instant // the greatest timestamp so far, but for those in early
	shown   atomic.Uint64
}

// An earlyRecord is one that came ahead of the wall clock.
type earlyRecord struct {
	time        instant
	partition   *partition // nil if it can grant none any time
	behindClock int64      // of the partition's watermark then
}

func (a earlyRecord) Precedes(b earlyRecord) bool { return a.time < b.time }

// configure is called once the sources know whether they are live.
func (c *clock) configure() {
	c.holding.positionOf = func(p *partition) (position, bool) {
		return position{time: p.mark.reached(&p.feed.timeRules), place: p.place | lastLine}, p.role == holdsTime
	}
	for _, s := range c.sources {
		f := s.common()
		c.capped = c.capped || f.live && !f.broadcastOnly && f.maxAhead != Never
		c.goesOnAlone = c.goesOnAlone || f.advanceWhenIdle
	}
}

// admit turns the epoch's block into the records that come next in the order of the run.
func (c *clock) admit(e *epoch) {
	b := e.arrival.block
	if b != nil {
		b.decode(e)
	}
	if len(c.sources) > 0 {
		c.stamping.wait(e.number)
		c.advance(e)
		c.stamping.pass()
	}
	if b != nil {
		b.admit(e)
	}
	e.run.journal.describe(e)
	c.release(e)
}

// release puts the records that the epoch's horizon has reached on their streams.
func (c *clock) release(e *epoch) {
	if len(c.sources) == 0 {
		return
	}
	c.taking.wait(e.number)
	for _, s := range c.sources {
		s.hold(e)
	}
	c.taking.pass()
	for _, s := range c.sources {
		s.release(e)
	}
}

func (c *clock) advance(e *epoch) {
	a := &e.arrival
	for _, p := range a.added {
		if p.feed.timed {
			c.cast(p, p.firstRole)
		}
	}
	e.from = c.now
	if a.block != nil {
		a.block.stamp(e)
	}
	if p := a.partition; p != nil && p.feed.timed {
		if a.caughtUp && p.feed.live {
			p.mark.caughtUp(&p.feed.timeRules, e.now)
		}
		c.cast(p, a.role)
		c.publish(e, p)
		a.mark = p.mark
	}
	c.admitEarly(e, e.now)
	if horizon := c.reach(e); c.horizon.before(horizon) {
		c.horizon = horizon
	}
	if c.horizon.time == never {
		c.admitEarly(e, never)
	} else {
		c.latest = max(c.latest, c.horizon.time)
	}
	e.horizon, e.until, e.latest, e.lastLateAt = c.horizon, c.horizon.time, c.latest, c.lastLateAt
	c.settle()
}

// settle works out event time from the horizon.
func (c *clock) settle() {
	c.now = min(c.horizon.time, c.latest)
	c.shown.Store(uint64(c.now))
}

func (c *clock) cast(p *partition, r role) {
	if p.role == r {
		return
	}
	c.roles[p.role]--
	c.roles[r]++
	p.role = r
	c.holding.join(p)
}

// publish tells the feeder how far p has come, since another partition may now be the one to read.
func (c *clock) publish(e *epoch, p *partition) {
	p.reached.Store(uint64(p.mark.reached(&p.feed.timeRules)))
	e.run.feeder.wake()
}

// note takes in the time of a record that is held back.
func (c *clock) note(at, wall instant, p *partition) {
	if !c.capped || at <= wall {
		c.latest = max(c.latest, at)
		return
	}
	record := earlyRecord{time: at}
	if p != nil && p.feed.live {
		record.partition, record.behindClock = p, p.mark.behindClock
	}
	heap.Push(&c.early, record)
}

// admitEarly takes in the records that the wall clock has reached. One that is still among the last
// of its partition moves that partition's time: the writer's clock is fast.
func (c *clock) admitEarly(e *epoch, wall instant) {
	for len(c.early) > 0 && c.early[0].time <= wall {
		record := c.early[0]
		heap.Pop(&c.early)
		c.latest = max(c.latest, record.time)
		if p := record.partition; p != nil && p.mark.behindClock == record.behindClock {
			p.mark.granted = max(p.mark.granted, record.time)
			c.publish(e, p)
		}
	}
	if len(c.early) > 0 {
		e.run.feeder.wakeAt(c.early[0].time)
	}
}

// reach returns the last position that no partition can still precede.
func (c *clock) reach(e *epoch) position {
	holder, reached := c.holding.first()
	idleSince := c.idleSince
	c.idleSince = 0
	switch {
	case c.roles[catchingUp] > 0:
		return position{}
	case holder != nil && holder.feed.live && reached.time <= c.now && c.lateResultsAreDue(e):
		reached = position{time: c.now + 1, place: afterRecords}
	case holder != nil && holder.waits && reached.time < c.now:
		// Time has gone on without it, and it may stay behind for long. Late records need not wait for its own.
		reached = position{time: c.now, place: afterRecords}
	case holder != nil:
	case c.roles[isIdle] > 0:
		reached = position{time: c.whileIdle(e, idleSince), place: afterRecords}
	case slices.ContainsFunc(c.sources, func(s source) bool { return s.common().awaitsPartitions(e) }):
		return position{}
	default:
		return lastPosition
	}
	if c.capped {
		reached.time = min(reached.time, e.now)
	}
	return reached
}

// lateResultsAreDue reports whether to end an instant that has late records, whose windows emit only
// then. Input that stays behind would never end it.
func (c *clock) lateResultsAreDue(e *epoch) bool {
	if c.lastLateAt == beforeTime || c.lastLateAt < c.now {
		return false
	}
	if c.lateInstant != c.now {
		c.lateInstant, c.lateDue = c.now, e.now.plus(lateResultsWait)
	}
	if e.now < c.lateDue {
		e.run.feeder.wakeAt(c.lateDue)
	}
	return e.now >= c.lateDue
}

// whileIdle returns how far event time goes when no partition holds it back. That is past every
// record, and past an instant with late records, whose windows emit at its end.
func (c *clock) whileIdle(e *epoch, since instant) instant {
	to := c.latest
	if c.lastLateAt != beforeTime {
		to = max(to, c.lastLateAt+1)
	}
	if !c.goesOnAlone || to == beforeTime {
		return to
	}
	if since == 0 {
		since, c.idleFrom = e.now, to
	}
	c.idleSince = since
	e.run.feeder.wakeAt(e.now.plus(idleTick))
	return max(to, c.idleFrom.plus(time.Duration(max(e.now, since)-since)))
}

// resume rebuilds what a checkpoint leaves out. It starts event time again if the sources do, or if
// it is far ahead of the wall clock, which would make every record late until then.
func (c *clock) resume(r *run) {
	wall, credible, goesOn := wallClock(), beforeTime, false
	for _, s := range c.sources {
		f := s.common()
		goesOn = goesOn || !f.broadcastOnly && !r.options.drops(f.node.UID)
		if !f.live {
			continue
		}
		credible = max(credible, wall.plus(f.maxAhead))
		for name, saved := range f.saved {
			if saved.mark.latest.time > wall.plus(f.maxAhead) {
				f.saved[name] = savedPartition{position: saved.position}
			}
		}
	}
	if c.capped && c.now > credible {
		r.log.Warn("the checkpoint's event time is in the future, so it starts again from the next records", "time", c.now.time())
		goesOn = false
	}
	if !goesOn && slices.ContainsFunc(c.sources, func(s source) bool { return !s.common().broadcastOnly }) {
		c.now, c.lastLateAt = beforeTime, beforeTime
	}
	c.horizon, c.latest = position{time: c.now}, c.now // no place, as partitions have new numbers
	for _, s := range c.sources {
		c.resumeHeld(r, s, wall)
	}
	c.settle()
}

// resumeHeld takes in the times of a source's held records. Those that were ahead of the clock and
// last in their partition will move its time, as they would have in the last run.
func (c *clock) resumeHeld(r *run, s source, wall instant) {
	f := s.common()
	reading := r.feeder.reading(f)
	for at := range s.held() {
		p := r.feeder.at(at.place)
		mark := f.saved[p.name].mark
		last := mark.leaps == 0 && at.time > mark.latest.time && int64(at.place&lastLine) >= mark.latest.next
		if c.capped && f.live && last && at.own == beforeTime {
			heap.Push(&c.early, earlyRecord{time: at.time, partition: reading[p.name]})
		} else {
			c.note(at.time, wall, nil)
		}
	}
}
