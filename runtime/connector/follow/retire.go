package follow

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// What was read from a path that a glob matched is remembered for rememberFor after it has gone.
// While other files come, only the last mostRemembered are, of those gone for over rememberAllFor.
const (
	rememberFor    = 30 * 24 * time.Hour
	rememberAllFor = time.Hour
	mostRemembered = 1000
)

// A phase is the last scan's view of a tail with nothing to read. It decides whether the tail is idle.
type phase int

const (
	undecided phase = iota // it has moved since
	watching               // its file is in place, and is idle once that has been quiet for long enough
	expecting              // another file may come soon
	blocked                // there may be input that cannot be read now
	finished               // no more is expected
)

// reviewAll tells each tail what to expect, and retires those that need not be remembered.
func (s *scan[T]) reviewAll() {
	for _, lineage := range s.byOrigin {
		current := slices.ContainsFunc(lineage, (*tail[T]).atOrigin)
		newer := 0
		for _, t := range slices.Backward(lineage) {
			if t.retired {
				continue
			}
			if !t.isPlaceholder() {
				t.superseded = !t.atOrigin() && (current || newer > 0)
				s.review(t)
				if s.isDone(t, newer) {
					s.retire(t)
				}
				newer++
			}
			t.setPhase(s.phaseOf(t))
		}
	}
	s.forgetOld()
	s.tails = slices.DeleteFunc(s.tails, func(t *tail[T]) bool { return t.retired })
}

func (s *scan[T]) review(t *tail[T]) {
	if followed := t.named && t.followed; followed != t.unfollowedAt.IsZero() {
		t.unfollowedAt = time.Time{}
		if !followed {
			t.unfollowedAt = s.began
		}
		t.changed()
	}
	// Until the next file has its first line, the writer may not have left this one.
	left := t.superseded || !t.wanted || !t.named && t.file != nil && unlinked(t.info) && !s.folderAway(t)
	if !t.final && (t.compressed || left && time.Since(later(t.moved, t.grew)) > rotationGrace) {
		t.final = true
		t.changed()
	}
	switch {
	case t.displaced:
	case t.final && t.fullyRead && t.file != nil && !s.regrowing[t.origin]: // a shorter file is compared with it
		t.closeFinished()
	case s.lost(t) && !t.movedRecently():
		t.fail(s.lossError(t))
	case t.gone() && t.hasUnread() && !t.movedRecently():
		s.conditions[condition{health.Missing, t.name}] = fmt.Sprintf("the folder of %s is not there, and the file has lines that were not read; it is waited for, unless the run is started with %s", t.name, s.LossSetting())
	case t.gone() && !t.movedRecently() && !s.folderAway(t):
		t.forgetInode()
	}
	if t.readErr != nil {
		s.unreadable(t.name, t.readErr)
		notify(t.wake)
	}
	if !t.partialSince.IsZero() && time.Since(t.partialSince) > rotationGrace && !t.final {
		cause := "the last line of %s is not read until it has a line ending, and any quote in it is closed"
		if !t.cutter.HasHeader() {
			cause = "%s is not read until it has a header that fits the schema, and a row that has its line ending and closes any quote"
		}
		s.conditions[condition{health.Waiting, t.name}] = fmt.Sprintf(cause, t.name)
	}
}

func (s *scan[T]) phaseOf(t *tail[T]) phase {
	_, occupied := s.found.named[t.origin]
	quietFor := func(since time.Time) bool { return s.IdleAfter > 0 && s.began.Sub(since) >= s.IdleAfter }
	switch {
	case t.retired:
		return finished
	case t.displaced && !s.unsure[t.origin]:
		return undecided
	case t.displaced, t.readErr != nil, s.lost(t):
		return blocked
	case t.superseded:
		return finished
	case s.unsure[t.origin] && !t.atOrigin(), s.found.errs[t.origin] != nil:
		return blocked
	case t.named && t.followed:
		return watching
	case t.isPlaceholder() || occupied || s.isLiteralPath(t.origin) || s.away(filepath.Dir(t.origin)):
		if quietFor(later(t.unfollowedAt, t.quietSince)) {
			return finished
		}
	case quietFor(t.quietSince) || s.began.Sub(t.unfollowedAt) > rotationGrace: // such as yesterday's, deleted
		return finished
	}
	return expecting
}

// isDone reports whether t's file need not be known again. newer files have come under its path since.
func (s *scan[T]) isDone(t *tail[T], newer int) bool {
	if !s.mayRetire(t) {
		return false
	}
	_, occupied := s.found.named[t.name]
	switch {
	case !t.wanted:
		return true
	case !t.superseded, s.mayBeReadAgain(t):
		return false
	case t.gone():
		return !t.followed || occupied
	}
	// The last rotated file is kept, since a delayed compression may make it look new.
	return !t.followed && newer > 1
}

func (s *scan[T]) mayRetire(t *tail[T]) bool {
	return !t.retired && !t.displaced && !t.movedRecently() && !s.unsure[t.origin] && (t.gone() && !t.hasUnread() || t.final && t.fullyRead) &&
		(t.named || !s.folderAway(t))
}

// retire ends a tail whose file needs no more reading.
func (s *scan[T]) retire(t *tail[T]) {
	if !t.fullyRead && t.consumed < t.seen.size && !t.headerOnly() {
		s.Log.Warn("a file has gone in the middle of a line, which is dropped", "file", t.name)
	}
	written := notAhead(later(t.modified, t.copied))
	s.archivesAfter = later(s.archivesAfter, written)
	s.handOver(t, later(s.rotatedAfterFor(t.origin), written))
}

// handOver ends t once another tail, of its path if there is one, has saved which files need no reading.
func (s *scan[T]) handOver(t *tail[T], settled time.Time) {
	successor := successorOf(t, s.byOrigin[t.origin])
	if successor != nil {
		successor.rotatedAfter = settled
	} else if !t.isPlaceholder() {
		successor = successorOf(t, s.tails)
	}
	if successor == nil {
		t.retire(nil)
		return
	}
	successor.archivesAfter = s.archivesAfter
	successor.changed()
	t.retire(successor.newLatch(0, false))
}

func successorOf[T any](t *tail[T], tails []*tail[T]) *tail[T] {
	for _, successor := range slices.Backward(tails) {
		if successor != t && !successor.retired && !successor.isPlaceholder() {
			return successor
		}
	}
	return nil
}

// forgetOld bounds what is remembered of paths that never return.
func (s *scan[T]) forgetOld() {
	var away []*tail[T]
	for _, t := range s.tails {
		if !t.unfollowedAt.IsZero() && s.began.Sub(t.unfollowedAt) > rememberAllFor && !t.isPlaceholder() && !t.retired && !t.displaced && !t.hasUnread() && (t.superseded || !s.isLiteralPath(t.origin)) {
			away = append(away, t)
		}
	}
	slices.SortStableFunc(away, func(a, b *tail[T]) int { return b.unfollowedAt.Compare(a.unfollowedAt) })
	for i, t := range away {
		if s.began.Sub(t.unfollowedAt) > rememberFor || i >= mostRemembered && len(s.found.unmatched) == 0 && !s.folderAway(t) {
			s.retire(t)
		}
	}
}
