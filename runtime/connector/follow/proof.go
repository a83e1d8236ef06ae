package follow

import (
	"io"
	"math"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A proof is what a file must show to go on from where a tail is.
type proof int

const (
	// hasRead is the rule: the file begins with the bytes that have been read.
	hasRead proof = iota
	// hasSeen also asks for what was only seen. It is for inodes, which are reused, and for a tail
	// that has read nothing, as the rule alone then fits any file.
	hasSeen
	// isPart is for a copy that was made before the last bytes that were read, and has nothing new.
	isPart
)

// A question asks whether a file goes on from a bookmark. Answering may take a reading of it all.
type question[T any] struct {
	bookmark
	proof   proof
	input   format.Input[T]
	trusted bool // the file has the bookmark's inode, and nothing says that it was rewritten
}

// An answer has the file, open, if it does.
type answer struct {
	file    *candidate
	seen    fingerprint
	hasSeen bool // it starts with all that was seen, read or not
	part    bool // it ends before what was read does
	edited  bool // it has both ends of what was seen, but not what was read between them
}

func (q question[T]) ask(d disk.FS, e entry) (a answer, err error) {
	c, err := openCandidate(d, e)
	if err != nil {
		return a, err
	}
	fits, err := q.examine(c, &a)
	if err != nil || !fits {
		c.close()
		return a, err
	}
	a.file = c
	return a, nil
}

// openNew answers for a file of which nothing has been read.
func openNew(d disk.FS, e entry) (a answer, err error) {
	if a.file, err = openCandidate(d, e); err != nil {
		return a, err
	}
	if a.seen, err = a.file.fingerprint(); err != nil {
		a.file.close()
	}
	return a, err
}

func (q question[T]) examine(c *candidate, a *answer) (fits bool, err error) {
	if known, err := q.isFinishedArchive(c); known || err != nil {
		a.seen, a.hasSeen = q.seen, true
		return known, err
	}
	if a.seen, err = c.fingerprint(); err != nil || a.seen.size == 0 {
		return false, err
	}
	if a.seen.size == q.seen.size {
		a.hasSeen = a.seen.ends == q.seen.ends
	} else if a.seen.size > q.seen.size && a.seen.opening.agrees(q.seen.opening) {
		if a.hasSeen, err = q.seen.in(c); err != nil {
			return false, err
		}
	}
	switch {
	case q.proof == hasSeen && !a.hasSeen, q.hidesLoss(c, a.seen):
		return false, nil
	case q.proof == isPart:
		a.part = q.begun()
		return q.hasPart(c, a), nil
	case !q.begun():
		return true, nil
	case q.trusted && a.hasSeen && (a.seen.size > q.seen.size || c.info.ModTime().Equal(q.modified)):
		return true, nil // the tail itself checks every byte, if it has to read on
	}
	read, err := framing.DecodeProgress(q.progress)
	if err != nil || read.Bytes == q.consumed && a.seen.size < q.consumed {
		return false, err
	}
	fits, err = framing.BeginsWith(io.NewSectionReader(c, 0, math.MaxInt64), read, q.input)
	a.edited = a.hasSeen && !fits
	return fits, err
}

// isFinishedArchive spares the unpacking of a file that was read to its end before it was compressed.
func (q question[T]) isFinishedArchive(c *candidate) (bool, error) {
	if c.archive == nil || !q.final || !q.spent || !c.info.ModTime().Equal(q.modified) {
		return false, nil
	}
	start, err := c.opening()
	return err == nil && slices.Equal(start, q.seen.opening), err
}

func (q question[T]) hasPart(c *candidate, a *answer) bool {
	shorter := a.seen.size < q.seen.size && (a.seen.size <= q.consumed || !q.begun()) && !q.predates(c.info)
	same := a.hasSeen && a.seen.size == q.seen.size // an earlier scan settled for it
	// What fits a mere header would fit any file of the path.
	return same || shorter && len(a.seen.opening) > 1 && a.seen.opening.agrees(q.seen.opening)
}

// hidesLoss reports whether c is an old copy that lacks unread lines. A fresh one may, since copying
// and truncating loses what is written between the two for any reader.
func (q question[T]) hidesLoss(c *candidate, seen fingerprint) bool {
	isCopy := c.name != q.name && c.name != q.origin
	return isCopy && q.unread() && seen.size < q.seen.whole && c.info.ModTime().Before(q.modified.Add(-linger))
}
