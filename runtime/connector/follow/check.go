package follow

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/local"
)

const (
	// maxOpen is how many files a source keeps open. The others are opened when they change.
	maxOpen = 200
	// largestEdited is the size up to which a file is read again when only its time has changed. It is
	// bounded because some file systems set the time well after a write.
	largestEdited = 64 << 20
	// writeTime is how long a write may take from setting a file's time to setting its size.
	writeTime = 100 * time.Millisecond
)

func (t *tail[T]) entry() entry { return entry{t.name, t.target, t.info} }

func (t *tail[T]) atOrigin() bool { return t.named && t.name == t.origin }

func (t *tail[T]) gone() bool { return !t.named && t.file == nil }

// movedRecently reports whether t has moved so lately that a rotation may still be under way.
func (t *tail[T]) movedRecently() bool { return time.Since(t.moved) <= rotationGrace }

// isFile reports whether info has the inode of t's file. That is proof only while the file is open.
func (t *tail[T]) isFile(info fs.FileInfo) bool {
	if t.info != nil {
		return t.follower.disk.SameFile(t.info, info)
	}
	return t.inode != 0 && t.inode == inode(info)
}

// wasRenamedTo tells t's file from a new one with the same text, even one that has got its inode.
func (t *tail[T]) wasRenamedTo(info fs.FileInfo) bool {
	untouched := info.ModTime().Equal(t.modified)
	if t.info == nil && inode(info) == 0 {
		return untouched && info.Size() == t.seen.size
	}
	return t.isFile(info) && (t.file != nil || untouched || info.Size() > t.seen.size)
}

// unchanged reports whether info shows that t's file is as it was. A file's time proves that only
// if a change since the last look would have set another.
func (t *tail[T]) unchanged(info fs.FileInfo) bool {
	return t.info != nil && local.SameVersion(t.follower.disk, t.info, info) && (t.compressed || t.checked.Sub(info.ModTime()).Abs() > clockGrain)
}

// checkFile checks t's file. If that has done anything but grow, t is displaced and the error is errMoved.
func (t *tail[T]) checkFile() error {
	if t.displaced {
		return errMoved
	}
	return t.recoverFrom(t.refresh())
}

// recoverFrom makes ready for the next try after an error in reaching t's file.
func (t *tail[T]) recoverFrom(err error) error {
	switch {
	case err == nil:
	case errors.Is(err, errMoved):
		t.markDisplaced()
	case t.named:
		t.closeFile() // another handle may work
	case errors.Is(err, syscall.ESTALE):
		t.closeFile() // it was deleted on another machine
		t.markDisplaced()
		return errMoved
	}
	return err
}

func (t *tail[T]) refresh() error {
	if t.gone() {
		return nil
	}
	now := time.Now()
	info, err := t.stat()
	if err != nil {
		return err
	}
	if t.unchanged(info) {
		t.info = info // it may have lost its last link
		return nil
	}
	held := t.file != nil
	c, err := t.openFile()
	if err != nil {
		return err
	}
	seen, err := t.grownTo(c, info)
	if errors.Is(err, errMoved) {
		t.closeFile()
	}
	if err != nil {
		return err
	}
	switch {
	case seen.size > t.seen.size && t.headerOnly() && !held:
		t.closeFile()
		return errMoved // it may be another file, with the same header and inode
	case seen.size > t.seen.size && t.headerOnly() && t.atOrigin():
		return errMoved // it may have been copied and truncated in between
	case seen.size > t.seen.size:
		t.seen = seen
		t.fullyRead = false
		t.final = false
		t.modified = info.ModTime()
		t.quietSince = notAhead(info.ModTime())
		t.grew = now
		t.discountHeader(c)
		t.changed()
	case info.ModTime().Equal(t.modified):
	case t.seen.size > largestEdited:
		t.modified = info.ModTime()
		t.changed()
	case now.Sub(info.ModTime()).Abs() < writeTime:
		return nil // the next look tells
	default:
		t.markUnverified()
		return errMoved
	}
	t.info, t.checked = info, now
	return nil
}

func (t *tail[T]) stat() (fs.FileInfo, error) {
	if !t.named {
		return t.file.file.Stat()
	}
	info, err := t.follower.disk.Stat(t.name)
	if isAbsent(err) || err == nil && !t.isFile(info) {
		return nil, errMoved
	}
	return info, err
}

// grownTo returns the fingerprint of c as info has it, if it still starts with what was seen.
func (t *tail[T]) grownTo(c *candidate, info fs.FileInfo) (fingerprint, error) {
	if t.compressed {
		return fingerprint{}, errMoved
	}
	c.info = info
	seen, err := c.fingerprint()
	if err != nil {
		return seen, err
	}
	// This check comes second, so that what follows a truncation is never taken for more of the same.
	intact, err := t.seen.in(c)
	if err == nil && (!intact || seen.size < t.seen.size) {
		err = errMoved
	}
	return seen, err
}

// markDisplaced stops t from reading until a scan has found its file.
func (t *tail[T]) markDisplaced() {
	t.displaced = true
	t.named = false
	t.phase = undecided
	t.moved = time.Now()
	notify(t.follower.rescan)
}

// markUnverified is for a file that may have been changed between its ends.
func (t *tail[T]) markUnverified() {
	t.unverified = true
	t.closeFile()
}

// prepareSearch keeps t's file open only if it is still good to be read to its end.
func (t *tail[T]) prepareSearch() {
	t.displaced, t.named = true, false
	if err := t.refresh(); errors.Is(err, syscall.ESTALE) {
		t.closeFile()
	}
}

// attach makes t read the file of a match.
func (t *tail[T]) attach(a match) {
	c, now := a.file, time.Now()
	same := a.hasSeen && t.isFile(c.info) && !t.unverified
	if !t.isPlaceholder() && (!same || c.name != t.name) {
		t.moved, t.phase = now, undecided
	}
	if !a.hasSeen || a.seen.size != t.seen.size {
		t.fullyRead = false
		t.final = false
		t.grew = now
		t.quietSince = notAhead(c.info.ModTime())
	}
	if a.part {
		t.fullyRead = true
		t.consumed = a.seen.size
	}
	t.outdated = t.outdated || !same
	t.name = c.name
	t.target = c.target
	t.info = c.info
	t.inode = inode(c.info)
	t.modified = c.info.ModTime()
	t.seen = a.seen
	t.displaced = false
	t.unverified = false
	t.named = true
	t.compressed = c.archive != nil
	t.checked = now
	t.followed = t.follower.follows(t.name)
	t.readErr = nil
	t.closeFile()
	t.keepOpen(c)
	t.discountHeader(c)
	t.changed()
}

// discountHeader keeps a header from counting as lines that would be missed. After an error it counts.
func (t *tail[T]) discountHeader(c *candidate) {
	if t.started() || t.seen.whole > sampleSize {
		return
	}
	lines, err := framing.AsUTF8(io.NewSectionReader(c, 0, t.seen.whole), t.follower.input)
	if err != nil {
		return
	}
	text, errRead := io.ReadAll(lines)
	if _, header, err := t.follower.input.Begin(text, true); errRead == nil && err == nil && header.Bytes == len(text) {
		t.dropUnread()
	}
}

// makePlaceholder makes t a placeholder, so that its file is new again.
func (t *tail[T]) makePlaceholder() {
	t.closeFile()
	t.bookmark = bookmark{number: t.number, origin: t.origin, name: t.origin, target: t.origin, fullyRead: true, modified: t.modified, unfollowedAt: t.modified, rotatedAfter: t.rotatedAfter, archivesAfter: t.archivesAfter}
	t.displaced = false
	t.unverified = false
	t.named = false
	t.outdated = true
	t.info = nil
	t.readErr = nil
	t.changed()
}

// endSearch ends a search that found nothing. t reads on if its file is open.
func (t *tail[T]) endSearch() {
	if t.unfollowedAt.IsZero() {
		t.moved = time.Now()
	}
	t.displaced = false
	t.readErr = nil
	t.updateLag()
	notify(t.wake)
}

// closeFinished closes a file that is finished.
func (t *tail[T]) closeFinished() {
	t.closeFile()
	if !t.named {
		t.forgetInode()
		t.markDisplaced() // it may live on as an archive
	}
}

// forgetInode is for a file that has been deleted, as another may get its number.
func (t *tail[T]) forgetInode() {
	t.info = nil
	if t.inode != 0 {
		t.inode = 0
		t.changed()
	}
}

func (t *tail[T]) openFile() (*candidate, error) {
	f := t.follower
	if t.file != nil {
		f.open.MoveToFront(t.opened)
		return t.file, nil
	}
	if err := f.ctx.Err(); err != nil {
		return nil, err // nothing would close it
	}
	c, err := openCandidate(f.disk, t.entry())
	if err == nil {
		t.keepOpen(c)
	}
	return c, err
}

// keepOpen makes room by closing the file that was used longest ago, of those that can be opened again.
func (t *tail[T]) keepOpen(c *candidate) {
	f := t.follower
	for e := f.open.Back(); e != nil && f.open.Len() >= maxOpen; {
		other := e.Value.(*tail[T])
		e = e.Prev()
		if other.named {
			other.closeFile()
		}
	}
	t.file, t.opened = c, f.open.PushFront(t)
}

func (t *tail[T]) closeFile() {
	if t.file != nil {
		t.file.close()
		t.follower.open.Remove(t.opened)
		t.file, t.opened = nil, nil
	}
}
