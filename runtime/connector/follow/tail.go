package follow

import (
	"container/list"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
)

// A tail is the partition of one followed file, whatever it comes to be called. One with an empty
// bookmark is a placeholder, which holds event time for a file that is yet to come.
//
// It is the io.Reader of a cutter, and so runs as a coroutine: a Read that finds nothing yields an
// empty block to say so, and then waits. It holds the follower's lock except while it yields or waits.
type tail[T any] struct {
	follower *follower[T]
	key      string // the partition's name
	wake     chan struct{}
	bookmark
	unsaved bool  // the bookmark has changed since the last block
	lag     int64 // its share of the follower's

	owedLines int64 // how far a second reading must get (reread.go)

	// These say where the file is (check.go).
	displaced  bool          // nothing may be read until a scan has found it
	unverified bool          // its inode and fingerprint prove nothing
	named      bool          // it is at name
	followed   bool          // name is among those that the paths match
	compressed bool          // it is an archive
	info       fs.FileInfo   // nil until this run has found it
	file       *candidate    // nil while it is closed
	opened     *list.Element // in the follower's list
	checked    time.Time
	moved      time.Time
	grew       time.Time
	quietSince time.Time // by its own time

	// These are what scans have decided (retire.go).
	wanted     bool      // origin is among the paths, which may have changed since the checkpoint
	superseded bool      // a newer file has been written under origin
	copied     time.Time // the time of the newest file that is a copy of t's
	phase      phase
	retired    bool
	failure    error

	// These are for the coroutine.
	ctx          context.Context
	size         int
	yield        func(connector.Block[T]) bool
	cutter       *framing.Cutter[T] // nil while there is nothing to cut
	outdated     bool               // the cutter has text of another file
	offset       int64              // how much the cutter has been given
	verbatim     bool               // the cutter's text is the file's bytes
	skipping     bool
	readErr      error     // why the last read failed
	partialSince time.Time // since when the cutter has held part of a record
	reported     status
	after        []<-chan struct{} // the latches that must be released before it begins
	before       <-chan struct{}   // the latch that must be released before it ends
	latches      []latch
}

var (
	errOutdated = errors.New("the cutter is no longer needed")
	errRetired  = errors.New("the tail has ended")
)

func (f *follower[T]) newTail(b bookmark, key string) *tail[T] {
	t := &tail[T]{
		follower: f, key: key, wake: make(chan struct{}, 1), bookmark: b,
		wanted: f.isLiteralPath(b.origin) || f.follows(b.origin) || key == "", followed: f.follows(b.name), quietSince: notAhead(b.modified),
	}
	t.updateLag()
	return t
}

func (t *tail[T]) partition() connector.Partition[T] {
	var err error
	blocks := func(yield func(connector.Block[T]) bool) {
		t.yield = yield
		err = t.run()
	}
	var next func() (connector.Block[T], bool)
	stop := func() {}
	t.unsaved = false
	return connector.Partition[T]{
		Name: t.key, Label: t.name, Start: t.encode(), Waits: true, Close: func() { stop() },
		Next: func(ctx context.Context, size int) (connector.Block[T], error) {
			if next == nil { // not sooner, as one that is added while the run ends is never closed
				next, stop = iter.Pull(blocks)
			}
			t.ctx, t.size = ctx, size
			if block, ok := next(); ok || err != nil {
				return block, err
			}
			return connector.Block[T]{Position: []byte{}}, io.EOF // which leaves it out of checkpoints
		},
	}
}

func (t *tail[T]) run() error {
	for _, released := range t.after {
		if err := t.awaitLatch(released); err != nil {
			return err
		}
	}
	if err := t.readAll(); !errors.Is(err, errRetired) {
		return err
	}
	return t.awaitLatch(t.before)
}

func (t *tail[T]) readAll() error {
	t.follower.mu.lock()
	defer t.follower.mu.unlock()
	for {
		var err error
		t.setReadErr(t.checkFile())
		if t.fullyRead || t.displaced || t.gone() || t.readErr != nil || t.retired {
			err = t.pause()
		} else {
			err = t.cutAll()
		}
		if err != nil && !errors.Is(err, errOutdated) {
			return err
		}
	}
}

// cutAll yields the records of the file from where it has been read.
func (t *tail[T]) cutAll() (err error) {
	c := &framing.Cutter[T]{Name: t.name, Input: t.follower.input, Saves: true, Live: true}
	t.cutter = c
	t.offset = 0
	t.outdated = false
	defer func() {
		t.cutter = nil
		t.partialSince = time.Time{}
	}()
	if c.Text, err = framing.AsUTF8(t, c.Input); err != nil {
		return err
	}
	if err := t.skip(); err != nil {
		return err
	}
	for !c.Done {
		// A scan that is looking for the file goes by what has been read, which must not change under it.
		for t.displaced && err == nil {
			err = t.pause()
		}
		if err != nil {
			return err
		} else if t.outdated || t.retired {
			return errOutdated
		}
		block, err := c.Cut(int(min(int64(t.size), max(sampleSize, t.seen.size-t.consumed))))
		if err != nil && c.AtEOF() && !c.HasHeader() && len(t.seen.lineSums) == 0 {
			t.follower.Log.Warn("a file has been rotated in the middle of its first line, which is dropped", "file", t.name)
			c.Unread()
			c.Done = true
			err = nil
		}
		if err == nil {
			err = t.pass(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skip passes over what has been read before.
func (t *tail[T]) skip() error {
	if !t.started() {
		return nil
	}
	t.skipping = true
	same, err := t.cutter.SkipTo(t.progress)
	t.skipping = false
	if err == nil && !same {
		t.markUnverified()
		t.markDisplaced()
		return errOutdated
	}
	return err
}

// pass yields a block of records, which from then on count as read.
func (t *tail[T]) pass(block connector.Block[T]) error {
	c := t.cutter
	t.account(c.Done)
	if c.Done && block.Text == "" && block.Raw == nil {
		return nil
	}
	read := c.Progress
	read.Done = false // even a rotated file may grow
	t.progress = read.Encode()
	t.unsaved = true
	t.partialSince = time.Time{}
	return t.send(block, status{})
}

// account notes how much of the file is in blocks. drained says that no more of it can be, for now.
func (t *tail[T]) account(drained bool) {
	c := t.cutter
	consumed, spent, whole := t.consumed, t.fullyRead, t.seen.whole
	t.consumed = c.Bytes
	if !t.verbatim {
		t.consumed = max(1, t.offset-int64(c.Buffered()))
	}
	t.fullyRead = t.verbatim && c.Bytes == t.seen.size || drained && c.Buffered() == 0 && t.offset == t.seen.size
	if drained && t.offset == t.seen.size {
		t.dropUnread() // what looks like whole lines is inside a quote
	}
	t.unsaved = t.unsaved || consumed != t.consumed || spent != t.fullyRead || whole != t.seen.whole
	t.updateLag()
}

// Read waits for the file to grow. It gives io.EOF only when no more will come.
func (t *tail[T]) Read(p []byte) (int, error) {
	for {
		if t.outdated {
			return 0, errOutdated
		}
		var err error
		if t.offset < t.seen.size && t.latchesDue() && !t.displaced && !t.gone() && t.readErr == nil {
			err = t.send(connector.Block[T]{}, status{})
		} else if n := t.readNow(p); n > 0 {
			return n, nil
		} else {
			err = t.idle()
		}
		if err != nil {
			return 0, err
		}
	}
}

func (t *tail[T]) readNow(p []byte) int {
	if t.offset == t.seen.size || t.displaced {
		t.setReadErr(t.checkFile())
	}
	if t.offset == t.seen.size || t.displaced || t.gone() {
		return 0
	}
	p = p[:min(int64(len(p)), t.seen.size-t.offset)]
	c, err := t.openFile()
	if err == nil {
		if n, errRead := c.ReadAt(p, t.offset); n < len(p) {
			err = errRead
		}
	}
	// The look comes second, so that what follows a truncation is never taken for more of the same.
	if errLook := t.checkFile(); errLook != nil {
		err = errLook
	} else {
		err = t.recoverFrom(err)
	}
	if t.setReadErr(err); err != nil {
		return 0
	}
	if t.offset == 0 {
		t.verbatim = len(p) > 1 && t.follower.input.Transcoder(p) == nil
	}
	t.offset += int64(len(p))
	return len(p)
}

func (t *tail[T]) setReadErr(err error) {
	if errors.Is(err, errMoved) {
		err = nil
	}
	t.readErr = err
}

// idle is what Read does when the cutter wants more than there is.
func (t *tail[T]) idle() error {
	drained := t.offset == t.seen.size && !t.displaced
	if drained && t.skipping {
		return io.EOF
	}
	if drained {
		t.account(true)
		if t.cutter.HoldsRecord() && t.partialSince.IsZero() {
			t.partialSince = time.Now()
		}
	}
	switch {
	case drained && t.final && !t.gone():
		return io.EOF
	case drained && t.fullyRead && (t.gone() || len(t.follower.tails) > maxOpen && t.seen.size <= framing.PieceSize):
		return errOutdated // its buffer costs more to keep than the file does to read again
	}
	return t.pause()
}

// changed must be called after any change to the bookmark.
func (t *tail[T]) changed() {
	t.unsaved = true
	t.updateLag()
	notify(t.wake)
}

// updateLag brings the source's lag up to date.
func (t *tail[T]) updateLag() {
	var lag int64
	if !t.fullyRead && !t.retired && (!t.gone() || t.hasUnread()) {
		lag = max(0, t.seen.size-t.consumed)
	}
	t.follower.lag.Add(lag - t.lag)
	t.lag = lag
}

// retire ends t, once what is given has been passed on.
func (t *tail[T]) retire(before <-chan struct{}) {
	t.before, t.phase = before, finished
	t.discard()
	notify(t.wake)
}

func (t *tail[T]) discard() {
	t.retired, t.named = true, false
	t.closeFile()
	t.updateLag()
}

func (t *tail[T]) fail(err error) {
	t.failure = err
	notify(t.wake)
}
