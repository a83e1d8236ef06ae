package follow

import (
	"io"
	"math"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// A criterion is what a file must meet to count as a tail's file, so that reading goes on in it.
type criterion int

const (
	// hasRead is the rule: the file begins with the bytes that have been read.
	hasRead criterion = iota
	// hasSeen also asks for what was only seen. It is for inodes, which are reused, and for a tail
	// that has read nothing, as the rule alone then fits any file.
	hasSeen
	// isPart is for a copy that was made before the last bytes that were read, and has nothing new.
	isPart
)

// A fileCheck tests whether a file goes on from a bookmark. That may take a reading of it all.
type fileCheck[T any] struct {
	bookmark
	criterion criterion
	input     format.Input[T]
	trusted   bool // the file has the bookmark's inode, and nothing says that it was rewritten
}

// A match is the result of a fileCheck. It has the file, open, if that passed.
type match struct {
	file    *candidate
	seen    fingerprint
	hasSeen bool // it starts with all that was seen, read or not
	part    bool // it ends before what was read does
	edited  bool // it has both ends of what was seen, but not what was read between them
}

func (q fileCheck[T]) run(d disk.FS, e entry) (a match, err error) {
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

// openNew returns the match for a file of which nothing has been read.
func openNew(d disk.FS, e entry) (a match, err error) {
	if a.file, err = openCandidate(d, e); err != nil {
		return a, err
	}
	if a.seen, err = a.file.fingerprint(); err != nil {
		a.file.close()
	}
	return a, err
}

func (q fileCheck[T]) examine(c *candidate, a *match) (fits bool, err error) {
	if known, err := q.isFinishedArchive(c); known || err != nil {
		a.seen = q.seen
		a.hasSeen = true
		return known, err
	}
	if a.seen, err = c.fingerprint(); err != nil || a.seen.size == 0 {
		return false, err
	}
	if a.seen.size == q.seen.size {
		a.hasSeen = a.seen.ends == q.seen.ends
	} else if a.seen.size > q.seen.size && a.seen.lineSums.agrees(q.seen.lineSums) {
		if a.hasSeen, err = q.seen.in(c); err != nil {
			return false, err
		}
	}
	switch {
	case q.criterion == hasSeen && !a.hasSeen, q.hidesLoss(c, a.seen):
		return false, nil
	case q.criterion == isPart:
		a.part = q.started()
		return q.hasPart(c, a), nil
	case !q.started():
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
func (q fileCheck[T]) isFinishedArchive(c *candidate) (bool, error) {
	if c.archive == nil || !q.final || !q.fullyRead || !c.info.ModTime().Equal(q.modified) {
		return false, nil
	}
	start, err := c.lineSums()
	return err == nil && slices.Equal(start, q.seen.lineSums), err
}

func (q fileCheck[T]) hasPart(c *candidate, a *match) bool {
	shorter := a.seen.size < q.seen.size && (a.seen.size <= q.consumed || !q.started()) && !q.predates(c.info)
	same := a.hasSeen && a.seen.size == q.seen.size // an earlier scan settled for it
	// What fits a mere header would fit any file of the path.
	return same || shorter && len(a.seen.lineSums) > 1 && a.seen.lineSums.agrees(q.seen.lineSums)
}

// hidesLoss reports whether c is an old copy that lacks unread lines. A fresh one may, since copying
// and truncating loses what is written between the two for any reader.
func (q fileCheck[T]) hidesLoss(c *candidate, seen fingerprint) bool {
	isCopy := c.name != q.name && c.name != q.origin
	return isCopy && q.hasUnread() && seen.size < q.seen.whole && c.info.ModTime().Before(q.modified.Add(-rotationGrace))
}
