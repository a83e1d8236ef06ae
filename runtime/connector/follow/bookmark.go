package follow

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/framing"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A bookmark is the Position of a followed file: what has been read of it, and how to find it again.
type bookmark struct {
	number int64  // counts the source's partitions, from run to run
	origin string // the path under which the file is, or was, written
	name   string // where it was last found
	target string // where name leads if it is a link, and otherwise name

	progress  []byte // the cutter's, after the last block; empty before the first
	consumed  int64  // the same in bytes of the file; a guess if that is not in UTF-8
	fullyRead bool   // all that was seen is in blocks
	final     bool   // no more is expected, so a last line needs no ending

	seen          fingerprint // empty for a placeholder
	inode         uint64
	modified      time.Time
	unfollowedAt  time.Time // when it ceased to have a name that is followed; zero while it has one
	rotatedAfter  time.Time // origin's rotated files that are no newer than this need no reading
	archivesAfter time.Time // the follower's value when this tail was added or last took over from another
}

// isPlaceholder reports whether b only stands in for a file that is yet to come.
func (b *bookmark) isPlaceholder() bool { return b.seen.size == 0 }

// started reports whether any of the file is in a block.
func (b *bookmark) started() bool { return len(b.progress) > 0 }

// hasUnread reports whether the file is known to have whole lines that are in no block.
func (b *bookmark) hasUnread() bool { return !b.fullyRead && b.seen.whole > b.consumed }

// headerOnly reports whether the file has shown no whole record, so that its text tells it from no other of its path.
func (b *bookmark) headerOnly() bool {
	return !b.started() && !b.hasUnread() && b.seen.size <= sampleSize
}

// predates reports whether a file was written well after b's was last seen to change. If it is
// shorter, it is then no copy, and may have lines of its own.
func (b *bookmark) predates(info fs.FileInfo) bool {
	return info.ModTime().After(b.modified.Add(rotationGrace))
}

// dropUnread gives up the lines that are unread.
func (b *bookmark) dropUnread() { b.seen.whole = min(b.seen.whole, b.consumed) }

func (b *bookmark) partitionName() string { return fmt.Sprintf("%s#%d", b.origin, b.number) }

const (
	bookmarkKind      = "tail"
	firstBookmarkKind = "follow"
)

func (b *bookmark) encode() []byte {
	w := wire.Writer{Buf: make([]byte, 0, len(b.origin)+160)}
	w.String(bookmarkKind)
	w.Int64(b.number)
	w.String(b.origin)
	w.String(unlessSame(b.name, b.origin))
	w.String(unlessSame(b.target, b.name))
	w.Bytes(b.progress)
	w.Int64(b.consumed)
	w.Bool(b.fullyRead)
	w.Bool(b.final)
	w.Int64(b.seen.size)
	w.Int32(int32(b.seen.ends))
	w.Int64(b.seen.whole)
	w.Len(len(b.seen.lineSums))
	for _, sum := range b.seen.lineSums {
		w.Int32(int32(sum))
	}
	w.Int64(int64(b.inode))
	w.Time(b.modified)
	w.Time(b.unfollowedAt)
	w.Time(b.rotatedAfter)
	w.Time(b.archivesAfter)
	return w.Buf
}

func unlessSame(name, usual string) string {
	if name == usual {
		return ""
	}
	return name
}

func decodeBookmark(saved []byte) (b bookmark, ok bool) {
	r := wire.NewReader(saved)
	switch r.String() {
	case bookmarkKind:
		b = readBookmark(r)
	case firstBookmarkKind:
		b = readFirstBookmark(r)
	default:
		return b, false
	}
	return b, r.Err() == nil
}

func readBookmark(r *wire.Reader) bookmark {
	b := bookmark{number: r.Int64(), origin: r.String()}
	b.name = cmp.Or(r.String(), b.origin)
	b.target = cmp.Or(r.String(), b.name)
	b.progress = r.Bytes()
	b.consumed = r.Int64()
	b.fullyRead = r.Bool()
	b.final = r.Bool()
	b.seen = fingerprint{size: r.Int64(), ends: uint32(r.Int32()), whole: r.Int64()}
	for range r.Len() {
		b.seen.lineSums = append(b.seen.lineSums, uint32(r.Int32()))
	}
	b.inode = uint64(r.Int64())
	b.modified = r.Time()
	b.unfollowedAt = r.Time()
	b.rotatedAfter = r.Time()
	b.archivesAfter = r.Time()
	return b
}

// readFirstBookmark reads the format that held both ends of a file in full. It did not say whether
// lines were left unread.
func readFirstBookmark(r *wire.Reader) bookmark {
	b := bookmark{number: r.Int64(), origin: filepath.Clean(r.String()), inode: uint64(r.Int64()), modified: time.Unix(0, r.Int64())}
	b.name = b.origin
	b.target = b.origin
	b.rotatedAfter = b.modified
	b.archivesAfter = time.Now()
	size, head, last := r.Int64(), r.View(), r.View()
	b.seen = fingerprint{size: size, ends: endsOf(head, last), lineSums: lineSumsOf(head)}
	b.fullyRead = r.Bool() // the file was a copy that lacked the end of what had been read
	b.progress = r.Bytes()
	if p, err := framing.DecodeProgress(b.progress); err == nil {
		b.consumed = min(p.Bytes, size)
	}
	return b
}
