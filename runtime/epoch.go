package runtime

import "slices"

// An epoch is the work that one block of input sets off. One worker carries it from bytes to
// bytes, through every chain in topological order, so its records stay in that core's cache.
// Wherever order matters, epochs queue at a gate; elsewhere they run side by side.
type epoch struct {
	run    *run
	worker int
	number int64

	arrival   arrival    // what it read
	positions []position // of its steps, which batches refer to by index
	limit     position   // the first step that failed: nothing from here on runs

	quota int     // see overflow.go; 0 if timers never pause
	cut   instant // a partial pass takes only what precedes it

	now         instant  // the wall clock when it began
	from, until instant  // event time before and after it; timers before until fire
	horizon     position // held-back records up to here belong to it
	latest      instant  // the greatest timestamp that sources have produced
	lastLateAt  instant  // the clock's, after it

	entry entry // for the journal

	sorter     sorter
	spareSteps []int32
	counting   []int32
	reordering reordering
	shares     shares
}

// An arrival is why an epoch exists. With no partition, time has passed or input has gone idle.
type arrival struct {
	partition *partition
	block     block     // nil if there is no record to decode
	position  []byte    // of the partition after the block; nil if it stays
	mark      watermark // likewise, once the block is stamped
	role      role      // of the partition, from here on
	caughtUp  bool
	replaces  bool
	ends      bool // the partition has no more records
	added     []*partition
	flush     bool
}

func (e *epoch) begin() {
	e.positions, e.limit, e.cut = reuse(e.positions), lastPosition, never
	e.entry.reset()
	for _, s := range e.run.graph.streams {
		s.reset(e)
	}
}

// addStep returns the index of a new step.
func (e *epoch) addStep(p position) int32 {
	e.positions = append(e.positions, p)
	return int32(len(e.positions) - 1)
}

// rows returns the numbers below n, which the caller must not change.
func (e *epoch) rows(n int) []int32 {
	for i := len(e.counting); i < n; i++ {
		e.counting = append(e.counting, int32(i))
	}
	return e.counting[:n]
}

// abandoned reports whether an earlier epoch has failed. The epoch must still pass its gates.
func (e *epoch) abandoned() bool { return e.run.failure.epoch.Load() < e.number }

// leave passes g, unless the epoch has more to bring through it.
func (e *epoch) leave(g *gate) {
	if e.whole() {
		g.pass()
	}
}

// endsInput reports whether e ends the last source that n depends on.
func (e *epoch) endsInput(n *Node) bool {
	if !e.arrival.ends || !e.whole() {
		return false
	}
	feeds := e.run.feeder.feeds
	timed := slices.ContainsFunc(feeds, func(f *feed) bool { return f.timed && f.reaches(n) })
	last := int64(endedEarlier)
	for _, f := range feeds {
		if f.reaches(n) || timed && f.timed {
			last = max(last, f.endedIn.Load())
		}
	}
	return last == e.number
}
