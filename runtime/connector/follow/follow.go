package follow

import (
	"container/list"
	"context"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// These are variables for the sake of tests.
var (
	// pollInterval is for the changes that no event tells of, as on a network file system.
	pollInterval = time.Second
	// rotationGrace is how long a change may be the first half of a rotation, or of a line.
	rotationGrace = 5 * time.Second
)

// clockGrain is the coarsest step in which a file system keeps times.
const clockGrain = 2 * time.Second

// A follower keeps a tail on each of a source's files.
//
// A tail reads for as long as its file stays under one name and only grows. Anything else leaves it
// displaced until the next scan, which finds the file by what has been read of it (locate.go), gives
// tails to the files that are new (adopt.go), and lets go of those that are done (retire.go). A
// resumed run is one whose tails all start displaced.
type follower[T any] struct {
	connector.Reading[T]
	ctx    context.Context
	disk   disk.FS
	paths  []string
	globs  []string // those of paths that are not literal
	input  format.Input[T]
	rescan chan struct{} // asks for a scan
	lag    atomic.Int64

	// mu guards what follows, and the tails. It is held while files are read.
	mu              fairMutex
	tails           []*tail[T] // oldest first
	lastNumber      int64
	open            list.List              // the tails with an open file, the latest to use it first
	ignored         map[string]ignored     // the files that the last scan had no use for
	unreadableFiles map[string]fs.FileInfo // the rotated files that cannot be read
	raised          map[condition]string   // the conditions that the last scan found
	deferred        int64                  // the bytes in new files that the last scan could not begin
	swept           time.Time              // when a scan last looked for files that came and went
	scanned         time.Time              // when the last scan began, in this run or before; zero in a first run's first
	archivesAfter   time.Time              // archives that are no newer predate the first run, or may have been read
	caughtUp        bool                   // the archives that were made between two runs have been dealt with
}

// A fairMutex is a lock that is given in the order in which it is asked for.
type fairMutex chan struct{}

func (t fairMutex) lock()   { t <- struct{}{} }
func (t fairMutex) unlock() { <-t }

// follows reports whether a file of this name would be followed.
func (f *follower[T]) follows(name string) bool {
	matches := func(pattern string) bool { return paths.Matches(pattern, name) }
	return f.isLiteralPath(name) || !rotation.IsCompressed(name) && slices.ContainsFunc(f.globs, matches)
}

// isLiteralPath reports whether name is one of the paths, and not merely a match of one.
func (f *follower[T]) isLiteralPath(name string) bool {
	return slices.Contains(f.paths, name) && !slices.Contains(f.globs, name)
}

// unlocked releases the lock during work that may be long and touches no tail, so that tails read on.
func (f *follower[T]) unlocked(work func()) {
	f.mu.unlock()
	defer f.mu.lock()
	work()
}

func (f *follower[T]) closeFiles() {
	f.mu.lock()
	defer f.mu.unlock()
	for f.open.Len() > 0 {
		f.open.Front().Value.(*tail[T]).closeFile()
	}
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// notAhead takes a time in the future, which comes of another machine's clock, for now.
func notAhead(at time.Time) time.Time {
	if now := time.Now(); at.After(now) {
		return now
	}
	return at
}
