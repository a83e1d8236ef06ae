package follow

import (
	"fmt"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// awaitsRegrowth reports whether the file at t's path is left alone, as it may yet grow into what t
// has read. That is so while cp or rsync writes it again, and after a backup is restored.
func (s *scan[T]) awaitsRegrowth(t *tail[T], a match) bool {
	if !t.mayStartWith(a) {
		return false
	}
	fresh := time.Since(a.file.info.ModTime()).Abs() < rotationGrace
	if min(len(a.seen.lineSums), len(t.seen.lineSums)) < 2 {
		return fresh && t.movedRecently() // a header is all that they are known to share
	}
	if s.first && s.AcceptLoss {
		return false
	}
	s.regrowing[t.origin] = true
	if !t.movedRecently() {
		s.conditions[condition{health.Waiting, t.origin}] = fmt.Sprintf("%s is shorter than the %d bytes that have been read of it, and starts as they do, so it is not read until it has grown back; to read it from its start, pass %s",
			t.origin, t.consumed, s.LossSetting())
	}
	return true
}

// mayStartWith reports whether a's file is shorter than what t has read, and is not known to differ from it.
func (t *tail[T]) mayStartWith(a match) bool {
	rotated := t.named && rotation.RelationOf(t.name, t.origin).Stamped()
	if !t.started() || t.superseded || rotated || a.seen.size >= t.consumed || !a.seen.lineSums.agrees(t.seen.lineSums) {
		return false
	}
	if t.gone() {
		return true
	}
	earlier, err := t.openFile()
	if err != nil {
		return true // a later scan tells
	}
	same, err := a.seen.in(earlier)
	return same || err != nil
}

// warnIfRewritten is for a path that has a new file, though rotation did not take the last one away.
func (s *scan[T]) warnIfRewritten(origin string) {
	if slices.ContainsFunc(s.byOrigin[origin], (*tail[T]).overwritten) {
		s.Log.Warn("the file does not begin with what had been read of it, so it is read from its start, and any rows that it had before repeat", "file", origin)
	}
}

func (t *tail[T]) overwritten() bool {
	switch {
	case !t.started() || t.superseded:
		return false
	case t.named:
		return rotation.RelationOf(t.name, t.origin) == rotation.Backup
	}
	return t.name == t.origin && t.copied.Before(t.modified) && (t.file == nil || unlinked(t.info))
}
