package runtime

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The feeder decides what each epoch reads, and so gives the run its order.
// Whichever worker is free takes its turn and reads.
type feeder struct {
	run   *run
	feeds []*feed // in reading order
	registry
	schedule

	turn      chan struct{} // holds a token while a worker reads
	issued    int64
	begun     bool         // the partitions of the start have been welcomed
	stopped   bool         // no more epochs begin
	cutShort  bool         // input ends here
	added     []*partition // not yet known to the clock
	unflushed bool

	signal   chan struct{}
	alarm    atomic.Uint64 // when a subtask or the clock needs an epoch, even with no input
	consumed atomic.Int64
	piped    atomic.Bool // main records have come from a pipe, which cannot give them again

	ctx        context.Context // of the partitions, which outlive a request to stop
	pipes      context.Context // of those that are not live
	closePipes context.CancelFunc
	pumps      sync.WaitGroup
}

func (f *feeder) init(r *run) {
	f.run, f.turn, f.signal = r, make(chan struct{}, 1), make(chan struct{}, 1)
	f.behind.positionOf = readingPosition
	f.alarm.Store(uint64(never))
}

func (f *feeder) bind(ctx context.Context) {
	f.ctx = ctx
	f.pipes, f.closePipes = context.WithCancel(ctx)
}

func (f *feeder) wake() { notify(f.signal) }

func (f *feeder) wakeAt(due instant) {
	for alarm := f.alarm.Load(); uint64(due) < alarm; alarm = f.alarm.Load() {
		if f.alarm.CompareAndSwap(alarm, uint64(due)) {
			f.wake()
		}
	}
}

// welcome takes in the partitions that have been added.
func (f *feeder) welcome() {
	for _, p := range f.takeWaiting() {
		s := p.feed
		saved := s.saved[p.name]
		if p.start == nil {
			p.start = saved.position
		}
		p.mark, p.position, p.welcomed = saved.mark, p.start, true
		p.reached.Store(uint64(p.mark.reached(&s.timeRules)))
		if s.endedIn.Load() != notEnded {
			continue
		}
		switch {
		case s.live && s.feedsBroadcast && !f.begun:
			p.firstRole, s.backlog = catchingUp, append(s.backlog, p)
		case s.live && s.broadcastOnly:
			p.firstRole = followsTime
		default:
			p.firstRole = holdsTime
		}
		f.cast(p, p.firstRole)
		s.open++
		s.unstarted, f.added = append(s.unstarted, p), append(f.added, p)
	}
	f.begun = true
}

func (f *feeder) cast(p *partition, r role) {
	if p.readsAs != r {
		p.readsAs = r
		p.inBacklog.Store(r == catchingUp)
		f.behind.join(p)
	}
}

// start runs the pump of a partition that waits.
func (f *feeder) start(p *partition) {
	if !p.waits || p.vacant != nil {
		return
	}
	p.vacant = make(chan struct{}, 1)
	p.vacant <- struct{}{}
	f.pumps.Go(func() { f.pump(p) })
}

// next makes e the next epoch, waiting for input if need be. It reports false when the run is over.
func (f *feeder) next(e *epoch, stop <-chan struct{}) bool {
	f.turn <- struct{}{}
	defer func() { <-f.turn }()
	for {
		select {
		case <-stop:
			f.stop()
			stop = f.ctx.Done()
		default:
		}
		if f.stopped || f.run.failure.happened() || f.finished() {
			return false
		}
		f.welcome()
		deadline := f.run.checkpoints.takeIfDue(f.run.wallClock())
		if f.run.failure.happened() {
			return false
		}
		e.now = f.run.wallClock()
		if instant(f.alarm.Load()) <= e.now {
			f.alarm.Store(uint64(never))
			f.unflushed = true // any epoch will do, so timers that are always due cannot starve input
		}
		if p := f.choose(); p != nil {
			return f.read(e, p)
		}
		if f.unflushed {
			f.unflushed = false
			return f.issue(e, arrival{flush: true})
		}
		f.sleep(min(deadline, instant(f.alarm.Load())), e.now, stop)
	}
}

// keepsOutput reports whether a stop is the end of input. With no checkpoint to resume from, what
// a pipe has given would otherwise be lost.
func (f *feeder) keepsOutput() bool { return f.run.checkpoints == nil && f.piped.Load() }

func (f *feeder) stop() {
	if f.keepsOutput() && f.ctx.Err() == nil {
		f.cutShort = f.cutShort || !f.finished()
		f.closePipes()
	} else {
		f.stopped = true
	}
}

func (f *feeder) finished() bool {
	return !slices.ContainsFunc(f.feeds, func(s *feed) bool { return s.endedIn.Load() == notEnded })
}

func (f *feeder) sleep(deadline, now instant, stop <-chan struct{}) {
	var alarm <-chan time.Time
	if deadline != never {
		alarm = time.After(time.Duration(min(max(deadline, now)-now, instant(time.Hour))))
	}
	select {
	case <-f.signal:
	case <-alarm:
	case <-stop:
	}
}

func (f *feeder) issue(e *epoch, a arrival) bool {
	a.added, f.added = f.added, nil
	e.number, e.arrival = f.issued, a
	f.issued++
	return true
}

// read makes e the epoch of the next block of p.
func (f *feeder) read(e *epoch, p *partition) bool {
	got := f.take(p)
	if got.err != nil && !got.ended() {
		f.run.fail(f.issued, position{}, p.feed.node.blame(got.err))
		return false
	}
	p.blocks.Add(1)
	f.consumed.Add(got.consumed)
	if got.position != nil {
		p.position = got.position
	}
	if p.waits && !p.feed.live && !p.feed.broadcastOnly && got.block != nil {
		f.piped.Store(true)
	}
	if got.ended() || got.idle {
		f.welcome() // what takes its place may have been added a moment ago
	}
	f.cast(p, p.roleAfter(&got))
	if got.ended() {
		f.end(p)
	}
	f.unflushed = true
	return f.issue(e, arrival{
		partition: p, block: got.block, position: got.position, role: p.readsAs,
		caughtUp: got.caughtUp, replaces: got.replaces, ends: got.ended(),
	})
}

func (f *feeder) take(p *partition) (got fetched) {
	switch {
	case p.waits:
		got, p.slot = p.slot, fetched{}
		p.vacant <- struct{}{}
	case f.cutShort:
		got.err = io.EOF
	default:
		got = p.fetch(f.ctx)
	}
	if f.cutShort && got.err != nil && !p.feed.live {
		got.err = io.EOF
	}
	return got
}

// end notes that p has no more records. Live tables serve the main input, and end with it.
func (f *feeder) end(p *partition) {
	s := p.feed
	s.open--
	if s.open > 0 || p.forgotten() {
		return
	}
	s.endedIn.Store(f.issued)
	if slices.ContainsFunc(f.feeds, func(s *feed) bool { return s.endedIn.Load() == notEnded && (!s.live || !s.broadcastOnly) }) {
		return
	}
	for _, s := range f.feeds {
		s.endedIn.CompareAndSwap(notEnded, f.issued)
	}
}

// close releases the partitions, once their context is done.
func (f *feeder) close() {
	f.pumps.Wait()
	for _, p := range f.partitions() {
		p.release()
	}
}

// firstBlockSize is where a source's blocks start.
func (o *options) firstBlockSize() int64 { return int64(cmp.Or(o.blockSize, minBlock)) }
