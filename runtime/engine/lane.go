package engine

import (
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// A lane is one subtask's share of a round.
type lane[K comparable] struct {
	chain *chain[K]
	round *round[K]
	index int // of its subtask
	*Subtask

	rows   []int32 // that are left
	hashes []uint64
	next   call[K] // none of its calls to come precedes it
	done   bool
	failed *fault[K]
	inCall bool          // its subtask is suspended
	worked time.Duration // in this slice

	// A lane that is ahead gets no more bytes until the cut has reached where it last got some.
	bytes      int
	refilledAt call[K]

	out     *emission[K] // the round's, or private while lanes run side by side
	private emission[K]
	current call[K] // if that is not a row
	mark    int     // what the subtask had spent when that began
}

// addLane reuses the memory of an earlier round's lane.
func (c *chain[K]) addLane(r *round[K], subtask int, rows []int32, hashes []uint64) {
	r.lanes = slices.Grow(r.lanes, len(c.subtasks)-len(r.lanes))[:len(r.lanes)+1] // suspended calls point into it
	l := &r.lanes[len(r.lanes)-1]
	*l = lane[K]{chain: c, round: r, index: subtask, Subtask: c.subtasks[subtask], rows: rows, hashes: hashes, private: l.private}
}

// started is a base for time.Since, which costs half as much as time.Now.
var started = time.Now()

// runLane has the lane's subtask, which no one else is using, work until it has emitted so many
// bytes, its time is up, or the lane is done.
func (c *chain[K]) runLane(e *flow.Epoch, p *progress[K], l *lane[K], bytes int) {
	s := l.Subtask
	if s.halted && !l.inCall {
		l.done = true
		return
	}
	s.epoch, s.via, s.work = e, l.round.via, l
	for i, port := range s.leaving {
		port.bind(l.out.every[i])
	}
	slack := max(bytes, e.Quota/64)
	if l.round.slices == 0 && !p.spreads {
		slack = e.Quota // only one lane can overdraw, and a later epoch's suspended call holds up checkpoints
	}
	switch {
	case s.halted:
	case l.inCall: // it pauses when that ends, which is a chance for a checkpoint
		s.grant(0, bytes+slack+l.round.overdraft, p.deadline)
	case l.round.lastOpen != nil:
		s.grant(1, bytes+slack, p.deadline)
	default:
		s.grant(bytes, slack, p.deadline)
	}
	before := s.spent
	if l.inCall && s.Call < 0 {
		l.beginCall(l.current)
	}
	began := time.Since(started)
	s.resume()
	l.worked += time.Since(started) - began
	if s.suspended || s.failure.err != nil { // a panic has skipped the end of its call
		l.endCall()
	}
	l.bytes -= s.spent - before
	for i, port := range s.leaving {
		port.unbind(l.out.every[i])
	}
	c.flushReads(s)
	c.noteOutcome(e, l)
	for _, port := range s.outputs {
		port.flushCount()
		if !s.suspended {
			port.release()
		}
	}
}

// do runs in the subtask's coroutine.
func (l *lane[K]) do() {
	r := l.round
	if r.limit != order.Last {
		n, _ := slices.BinarySearch(l.rows, int32(l.epoch.CountBefore(r.via, r.limit)))
		l.rows = l.rows[:n]
	}
	if r.kind == elementRound {
		l.chain.applyElements(l)
	} else {
		l.chain.work(l)
	}
}

func (c *chain[K]) noteOutcome(e *flow.Epoch, l *lane[K]) {
	s := l.Subtask
	if l.inCall != s.suspended {
		l.inCall = s.suspended
		if l.inCall {
			e.OpenCalls.Add(1)
		} else {
			e.OpenCalls.Add(-1)
		}
	}
	switch failure := s.failure; {
	case failure.err != nil:
		e.OpenCalls.Add(1) // for good: its state is half changed
		s.failure.err = nil
		l.failed = &fault[K]{call: l.current, at: failure.at}
		if failure.call >= 0 {
			l.failed.call = l.round.rowCall(e, failure.call)
		}
		l.failed.err = c.explain(e, l, failure)
		l.done = true
	case s.halted:
		l.done = true
	case !l.done && s.Call >= 0:
		l.next = l.round.rowCall(e, s.Call)
	}
}

// beginCall makes a call that no row stands for the current one.
func (l *lane[K]) beginCall(c call[K]) {
	l.current = c
	l.at = c.at
	l.Call = ^int32(len(l.out.calls))
	l.mark = l.spent
}

// callBytes is about what it takes to list a call, give it a step and sort it.
const callBytes = 128

// endCall lists the current call if it has emitted anything, since only that has to be put in order.
func (l *lane[K]) endCall() {
	if l.Call < 0 && l.spent != l.mark {
		l.out.calls = append(l.out.calls, l.current)
		l.spent += callBytes
		l.mark = l.spent
	}
}
