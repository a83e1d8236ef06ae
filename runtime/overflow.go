package runtime

import (
	"cmp"
	"slices"
)

// Input bounds what records emit in an epoch, but not what timers do: one that repeats across a
// long gap in event time may fire without end. So a keyed subtask that has emitted its quota pauses
// after an instant. What precedes that instant goes on to the sinks, in a partial pass of the same
// epoch that keeps its place at every gate, and then the subtask resumes.

// quota returns how many records a keyed chain may emit in an epoch before its timers pause.
func (o *options) quota() int { return max(cmp.Or(o.blockSize, maxBlock)/2, 1) }

// whole reports whether this pass takes all that is left of the epoch.
func (e *epoch) whole() bool { return e.cut == never }

// A pause is a subtask's part in this.
type pause struct {
	quota    int     // of emitted records; 0 if it must not pause
	pausedAt instant // the last instant that it has done; 0 unless it is paused
}

// pauseIfFull is called when the timers of due have fired. A partial pass must take all that
// processing timers emit, at e.from, and nothing from e.latest on, where operators end.
func (k *Keys[K, S]) pauseIfFull(due instant) {
	if e := k.epoch; k.quota > 0 && e.from < due && due < e.latest && !k.Stopped {
		if k.emitted() >= k.quota || e.run.ctx.Err() != nil {
			k.Stopped, k.pausedAt = true, due
		}
	}
}

// resume returns how many of rows the subtask took before it paused.
func (k *Keys[K, S]) resume(rows []int32) (done int) {
	if k.pausedAt != 0 {
		done, _ = slices.BinarySearch(rows, int32(k.epoch.countBefore(k.via, position{time: k.pausedAt + 1})))
		k.pausedAt = 0
	}
	return done
}

// catchUp gives turns to the paused subtask that is furthest behind, until none is paused.
func (c *keyedChain[In, K, S]) catchUp(e *epoch, calls *round[K], paused []int, turn func(shard, quota int) (paused bool)) {
	for turns := 0; len(paused) > 0; turns++ {
		shard := slices.MinFunc(paused, func(a, b int) int { return cmp.Compare(c.all[a].pausedAt, c.all[b].pausedAt) })
		cut := c.all[shard].pausedAt
		if err := e.run.ctx.Err(); err != nil {
			e.fail(position{time: cut}, err)
		}
		if turns%len(c.all) == 0 {
			c.passOn(e, calls, cut)
		}
		quota := 1 + e.quota/len(c.all)
		for _, p := range c.all[0].ports {
			quota += len(p.target().steps(e))
		}
		if !turn(shard, quota) {
			paused = slices.DeleteFunc(paused, func(other int) bool { return other == shard })
		}
		c.reportFaults(e, calls)
	}
}

// passOn takes what the subtasks emitted before cut to the sinks, and keeps the rest as it was.
func (c *keyedChain[In, K, S]) passOn(e *epoch, calls *round[K], cut instant) {
	order, ports := &e.reordering, c.all[0].ports
	var (
		firings []firing[K]
		steps   []position
		putBack []func()
	)
	tags := make([]int32, len(calls.firings)) // of each firing that is kept, once the others are gone
	for i, at := range e.positions[order.firstStep:] {
		if at.time >= cut {
			tags[i] = ^int32(order.inputSteps + len(steps))
			firings, steps = append(firings, calls.firings[i]), append(steps, at)
		}
	}
	for i, p := range ports {
		putBack = append(putBack, p.target().setAside(e, order.starts[i], func(tag int32) (int32, bool) {
			if tag >= 0 {
				return tag, e.positions[calls.via[tag]].time >= cut
			}
			tag = tags[^tag-order.firstStep]
			return tag, tag < 0
		}))
	}
	c.putInOrder(e, calls)
	e.runAfter(c, cut)

	e.positions = e.positions[:order.inputSteps]
	order.begin(e, ports)
	e.positions, calls.firings = append(e.positions, steps...), firings
	for _, put := range putBack {
		put()
	}
}

// runAfter is a partial pass: the chains that follow c, and the sinks, take what precedes cut.
func (e *epoch) runAfter(c chainStage, cut instant) {
	g := e.run.graph
	outerCut, outerShares, outerOrder := e.cut, e.shares, e.reordering
	e.cut, e.shares, e.reordering = cut, shares{}, reordering{}
	for _, next := range g.chains[slices.Index(g.chains, c)+1:] {
		next.run(e)
	}
	for _, s := range g.sinks {
		s.run(e)
	}
	e.run.journal.add(e)
	for _, s := range g.streams {
		s.dropBefore(e, cut)
	}
	e.cut, e.shares, e.reordering = outerCut, outerShares, outerOrder
	e.arrival.replaces = false // every table has been cleared by now
}

// setAside takes out the records from start on that retag selects, until putBack is called.
func (s *Stream[T]) setAside(e *epoch, start int, retag func(int32) (int32, bool)) (putBack func()) {
	b := s.batch(e)
	var aside Batch[T]
	rest := b.slice(0, start)
	for i := start; i < len(b.Steps); i++ {
		if tag, selected := retag(b.Steps[i]); selected {
			aside.Add(b.Records[i], tag)
		} else {
			rest.Add(b.Records[i], b.Steps[i])
		}
	}
	b.Records, b.Steps = rest.Records, rest.Steps
	return func() { b.append(&aside) }
}

// dropBefore moves no record, since the chain that paused is still reading its input.
func (s *Stream[T]) dropBefore(e *epoch, cut instant) {
	b := s.batch(e)
	if n := e.countBefore(b.Steps, position{time: cut}); n < len(b.Steps) {
		b.Records, b.Steps = b.Records[n:], b.Steps[n:]
	} else {
		b.Records, b.Steps = b.Records[:0], b.Steps[:0]
	}
}
