package follow

import (
	"context"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// A status is what a block says of the tail that yields it.
type status struct {
	caughtUp, idle bool
}

func (t *tail[T]) setPhase(s phase) {
	if s != t.phase {
		t.phase = s
		notify(t.wake)
	}
}

// pause is called when a check has found nothing to read. It sends any new status or, if
// there is none, waits for a reason to check again.
func (t *tail[T]) pause() error {
	now, idleIn := t.status()
	if now.caughtUp && t.fallsShort() {
		return t.follower.shortError(t, "has lost its last lines")
	}
	if now != t.reported || t.unsaved || t.latchesDue() {
		return t.send(connector.Block[T]{}, now)
	}
	if t.retired {
		return errRetired
	}
	if t.failure != nil {
		return t.failure
	}
	var alarm <-chan time.Time
	if idleIn > 0 {
		alarm = time.After(idleIn)
	}
	t.follower.unlocked(func() {
		select {
		case <-t.wake:
		case <-alarm:
		case <-t.ctx.Done():
		}
	})
	return t.ctx.Err()
}

// status returns what holds for a tail with nothing to read and, if time alone can make it idle, how much.
func (t *tail[T]) status() (s status, idleIn time.Duration) {
	switch {
	case t.phase == blocked, t.readErr != nil:
		return status{}, 0
	case t.phase == undecided, t.displaced:
		return t.reported, 0
	case t.phase == watching && t.follower.IdleAfter > 0:
		idleIn = t.follower.IdleAfter - time.Since(t.quietSince)
		return status{caughtUp: true, idle: idleIn <= 0}, idleIn
	}
	return status{caughtUp: true, idle: t.phase == finished}, 0
}

// send yields a block, with the bookmark and the latches that are due.
func (t *tail[T]) send(block connector.Block[T], s status) error {
	block.CaughtUp = s.caughtUp
	block.Idle = s.idle
	block.Position = nil
	if t.unsaved && t.follower.Saves {
		block.Position = t.position()
	}
	if block.Decode == nil {
		block.Decode = t.releaseLatches()
	}
	t.reported = s
	t.unsaved = false
	var more bool
	t.follower.unlocked(func() { more = t.yield(block) })
	if !more {
		return context.Canceled
	}
	return nil
}

// A latch holds another tail back until this one has been passed on up to size.
type latch struct {
	size     int64
	samePath bool // the other is a later file of the same path
	released chan struct{}
}

func (t *tail[T]) newLatch(size int64, samePath bool) <-chan struct{} {
	l := latch{size, samePath, make(chan struct{})}
	t.latches = append(t.latches, l)
	notify(t.wake)
	return l.released
}

// queueBehind makes t begin after the backlog of the last of others, which waits for those before it.
// Timed files need no queue, as the runtime merges them.
func (t *tail[T]) queueBehind(others []*tail[T]) {
	if t.follower.Timed || t.isPlaceholder() {
		return
	}
	for _, other := range slices.Backward(others) {
		if !other.isPlaceholder() && !other.retired {
			t.after = append(t.after, other.newLatch(other.seen.size, other.origin == t.origin))
			return
		}
	}
}

// isDue relies on a cutter reading only when it has no whole record left. A file that is gone or
// cannot be read holds back only the later files of its path.
func (t *tail[T]) isDue(l latch) bool {
	reached := t.cutter != nil && !t.skipping && !t.outdated && !t.displaced && t.offset >= min(l.size, t.seen.size)
	if l.samePath && !t.atOrigin() {
		return t.fullyRead || reached && !t.cutter.HoldsRecord() || t.gone() && !t.displaced && !t.hasUnread()
	}
	stuck := t.phase == blocked && (t.displaced || t.readErr != nil) || t.gone() && !t.displaced
	return l.size == 0 || t.fullyRead || reached || stuck
}

func (t *tail[T]) latchesDue() bool { return slices.ContainsFunc(t.latches, t.isDue) }

// releaseLatches returns the Decode of an empty block, or nil if none is due. Blocks queue on their way,
// and only being decoded shows that one has its place in the run.
func (t *tail[T]) releaseLatches() func(string, *format.Rows[T]) {
	var due []latch
	for _, l := range t.latches {
		if t.isDue(l) {
			due = append(due, l)
		}
	}
	if len(due) == 0 {
		return nil
	}
	t.latches = slices.DeleteFunc(t.latches, t.isDue)
	return func(string, *format.Rows[T]) {
		for _, l := range due {
			close(l.released)
		}
	}
}

func (t *tail[T]) awaitLatch(released <-chan struct{}) error {
	if released == nil {
		return nil
	}
	select {
	case <-released:
		return nil
	case <-t.ctx.Done():
		return t.ctx.Err()
	}
}
