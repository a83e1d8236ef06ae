package runtime

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

const (
	notEnded     = math.MaxInt64
	endedEarlier = -1 // before the checkpoint that this run resumes from
)

// A feed is the part of a source that does not depend on its record type.
type feed struct {
	node *Node
	timeRules
	timed           bool
	liveInSchema    bool // whatever -source makes of it
	fleeting        bool // what it has read may be gone by the next start
	feedsBroadcast  bool
	broadcastOnly   bool
	idleAfter       time.Duration // 0 if its partitions never go idle
	advanceWhenIdle bool
	rejects         holdback[reject]

	blockSize  atomic.Int64
	endedIn    atomic.Int64 // the number of the epoch that ended it
	late       atomic.Int64
	emptyFiles atomic.Int64
	lastReject atomic.Pointer[status.Reject]

	// These are the feeder's.
	open      int          // partitions that have not ended
	unstarted []*partition // in order
	backlog   []*partition // that were there at the start, and are catching up

	saved    map[string]savedPartition
	unplaced []unplacedRun
}

func (f *feed) reaches(n *Node) bool { return n == f.node || slices.Contains(n.above, f.node) }

// findUses works out what the source is for.
func (f *feed) findUses(nodes []*Node) {
	main := map[*Node]bool{f.node: true}
	f.broadcastOnly = true
	for _, n := range nodes {
		for _, input := range n.inputs {
			from := input.from.info().node
			f.feedsBroadcast = f.feedsBroadcast || input.broadcast && f.reaches(from)
			main[n] = main[n] || !input.broadcast && main[from]
		}
		f.broadcastOnly = f.broadcastOnly && (n.Kind != "sink" || !main[n])
	}
}

// awaitsPartitions reports whether the source holds time back in e, even if it has no partition.
func (f *feed) awaitsPartitions(e *epoch) bool {
	return f.live && !f.broadcastOnly && f.endedIn.Load() > e.number
}

// A role is how a partition bears on event time, and so on what is read next.
type role uint8

const (
	notBegun    role = iota
	holdsTime        // nothing later than it has reached may run
	catchingUp       // a live broadcast, not yet read to its end: nothing may run
	followsTime      // a live broadcast that has caught up
	isIdle           // quiet for idle_after
	hasEnded
	roleCount
)

type partition struct {
	feed        *feed
	name, label string // in checkpoints, and in messages
	place       uint64 // its number, shifted into a position
	size        int64
	waits       bool
	listens     bool
	next        func(ctx context.Context, size int) (fetched, error) // nil if only an earlier run read it
	notifySaved func(position []byte)
	close       func()

	// These are set when it is welcomed.
	start     []byte // its position then
	firstRole role

	reached   atomic.Uint64 // the watermark, for the feeder to read
	blocks    atomic.Int64
	inBacklog atomic.Bool // it is catching up, for the watchdog to read

	// The pump of a partition that waits takes a token from vacant to fill slot.
	vacant chan struct{}
	slot   fetched

	// These are the feeder's.
	position []byte
	readsAs  role
	welcomed bool
	pending  bool // its slot is full, and it is not in the schedule's ready
	isAhead  bool // it is in the schedule's ahead

	// These are the clock's, which learns of each change when its epoch gets there.
	role role
	mark watermark
}

// forgotten reports whether checkpoints leave the partition out.
func (p *partition) forgotten() bool { return isForgotten(p.position) }

func isForgotten(position []byte) bool { return position != nil && len(position) == 0 }

func (p *partition) release() {
	if p.close != nil {
		p.close()
	}
}

func (p *partition) roleAfter(got *fetched) role {
	switch {
	case got.ended():
		return hasEnded
	case p.readsAs == catchingUp && !got.caughtUp:
		return catchingUp
	case p.feed.live && p.feed.broadcastOnly:
		return followsTime
	case got.idle:
		return isIdle
	}
	return holdsTime
}

// fetched is what a partition gave when asked for its next block.
type fetched struct {
	block          block
	position       []byte
	consumed       int64
	caughtUp, idle bool
	replaces       bool
	err            error
}

func (f *fetched) ended() bool { return errors.Is(f.err, io.EOF) }

func (p *partition) fetch(ctx context.Context) (f fetched) {
	size := p.feed.blockSize.Load()
	if p.feed.timed && !p.waits && p.blocks.Load() == 0 {
		size = min(size, minBlock) // every file is looked into before any record runs
	}
	f.err = guard(func() (err error) {
		f, err = p.next(ctx, int(size))
		return err
	})
	return f
}

// pump fetches for a partition that may wait, one block ahead of the feeder.
func (f *feeder) pump(p *partition) {
	ctx := f.ctx
	if !p.feed.live {
		ctx = f.pipes
	}
	for caughtUp := false; ; {
		heard := func() {}
		if p.listens && caughtUp && p.feed.idleAfter > 0 {
			heard = f.idleOnSilence(p)
		}
		got := p.fetch(ctx)
		heard()
		caughtUp = got.caughtUp
		if !f.deliver(p, got) || got.err != nil {
			return
		}
	}
}

// idleOnSilence makes p idle if idle_after passes before heard is called.
func (f *feeder) idleOnSilence(p *partition) (heard func()) {
	var told sync.WaitGroup
	told.Add(1)
	timer := time.AfterFunc(p.feed.idleAfter, func() {
		defer told.Done()
		f.deliver(p, fetched{caughtUp: true, idle: true})
	})
	return func() {
		if !timer.Stop() {
			told.Wait()
		}
	}
}

func (f *feeder) deliver(p *partition, got fetched) bool {
	select {
	case <-p.vacant:
	case <-f.ctx.Done():
		return false
	}
	p.slot = got
	f.arrive(p)
	f.wake()
	return true
}

// Blocks start small, so that a short file with slow functions still spreads over the workers.
// They grow, while epochs stay quick, to a size whose records still fit in a core's cache.
const (
	minBlock = 256
	maxBlock = 128 << 10

	quickEpoch = 5 * time.Millisecond
	slowEpoch  = 100 * time.Millisecond
)

func (f *feed) adaptBlockSize(took time.Duration) {
	size := f.blockSize.Load()
	if took < quickEpoch {
		f.blockSize.Store(min(size*2, maxBlock))
	} else if took > slowEpoch {
		f.blockSize.Store(max(size/2, minBlock))
	}
}
