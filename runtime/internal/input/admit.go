package input

import (
	"slices"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/eventtime"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// admission is the Reader's part that epochs pass in order, but outside its turn.
type admission struct {
	arrivals flow.Local[arrival]
	timed    []*Source
	clock    *eventtime.Clock
	stamping order.Gate // guards clock
	taking   order.Gate // guards what is held back
	shown    atomic.Uint64
}

// Admit turns the block of e into the records that come next in the order of the run. If journal
// is not nil, it gets all that Replay will need.
func (r *Reader) Admit(e *flow.Epoch, journal *wire.Writer) {
	a := r.arrivals.Of(e)
	if a.block != nil {
		a.block.decode(e, a.partition)
	}
	if len(r.timed) > 0 {
		r.stamping.Wait(e.Number)
		r.advance(e, a)
		r.stamping.Pass()
	}
	if a.block != nil {
		a.block.admit(e, a.partition)
	}
	if journal != nil {
		r.PutEntry(e, journal)
	}
	r.release(e)
	r.failAtReject(e)
}

// advance tells the clock what e has brought, and e what follows from that.
func (r *Reader) advance(e *flow.Epoch, a *arrival) {
	c := r.clock
	for _, p := range a.added {
		if p.source.Node.Timed {
			c.Cast(&p.Partition, p.firstRole, false, e.Now)
		}
	}
	e.From = c.Now()
	if p := a.partition; p != nil && p.source.Node.Timed {
		if a.block != nil {
			a.block.stamp(e, p)
		}
		c.Cast(&p.Partition, a.role, a.caughtUp, e.Now)
		a.mark = p.Mark
	}
	expectMore := false
	for i, s := range r.Sources {
		expectMore = expectMore || s.Node.Timed && s.isService() && !e.Sources[i].HasEnded()
	}
	e.Alarm.WakeAt(c.Advance(e.Now, expectMore))
	e.Alarm.Wake() // another partition may now be the one to read
	r.showTime(e)
	a.lastLate = c.LastLate
}

func (r *Reader) showTime(e *flow.Epoch) {
	c := r.clock
	e.Horizon, e.Until, e.Latest = c.Horizon, c.Horizon.Time, c.Latest
	r.shown.Store(uint64(c.Now()))
}

// release puts the records that the epoch's horizon has reached on their streams.
func (r *Reader) release(e *flow.Epoch) {
	if len(r.timed) > 0 {
		r.taking.Wait(e.Number)
		for _, s := range r.timed {
			s.take(e)
		}
		r.taking.Pass()
	}
	for _, s := range r.timed {
		s.release(e)
	}
	for _, s := range r.Sources {
		s.publish(e)
	}
}

// Issue makes e the next epoch, with no block.
func (r *Reader) Issue(e *flow.Epoch) { r.issue(e, arrival{}) }

// Resume is Issue and Admit for an epoch that a checkpoint holds, which has been admitted already.
func (r *Reader) Resume(e *flow.Epoch) {
	r.Issue(e)
	r.stamping.Pass()
	r.taking.Pass()
}

// HeldBack returns how many records wait for event time.
func (r *Reader) HeldBack() (records int64) {
	for _, s := range r.timed {
		records += s.heldBack()
	}
	return records
}

// ResumeClock rebuilds what a checkpoint leaves out. It starts event time again if the sources do, or
// if it is far ahead of the wall clock, which would make every record late until then.
func (r *Reader) ResumeClock() {
	wall, credible, goesOn := order.WallClock(), order.BeforeTime, false
	for _, s := range r.timed {
		goesOn = goesOn || !s.broadcastOnly && !r.options.Drops(s.Node.UID)
		if s.Traits.Live {
			credible = max(credible, wall.Plus(s.rules.MaxAhead))
			s.forgetMarksAfter(wall.Plus(s.rules.MaxAhead))
		}
	}
	c := r.clock
	now, lastLate := c.Now(), c.LastLate
	if c.Capped && now > credible {
		r.options.Log.Warn("the checkpoint's event time is in the future, so it starts again from the next records", "time", now.Time())
		goesOn = false
	}
	if !goesOn && slices.ContainsFunc(r.timed, func(s *Source) bool { return !s.broadcastOnly }) {
		now, lastLate = order.BeforeTime, order.BeforeTime
	}
	// The horizon has no place, as partitions have new numbers.
	c.Set(eventtime.Reading{Horizon: order.Position{Time: now}, Latest: now, LastLate: lastLate})
	for _, s := range r.timed {
		r.recallHeld(s, wall)
	}
	r.shown.Store(uint64(now))
}

func (s *Source) forgetMarksAfter(limit order.Instant) {
	for name, saved := range s.saved {
		if latest, _ := saved.mark.Latest(); latest > limit {
			s.saved[name] = savedPartition{position: saved.position}
		}
	}
}

func (r *Reader) recallHeld(s *Source, wall order.Instant) {
	reading := r.registry.reading(s)
	for at := range s.held() {
		name := r.registry.at(at.Partition()).name
		var current *eventtime.Partition
		if p := reading[name]; p != nil {
			current = &p.Partition
		}
		r.clock.Recall(at, wall, s.Traits.Live, s.saved[name].mark, current)
	}
}
