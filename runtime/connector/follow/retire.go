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

// A stance is what the last scan makes of a tail that has nothing to read.
type stance int

const (
	undecided stance = iota // it has moved since
	watching                // its file is in place, and is idle once that has been quiet for long enough
	expecting               // another file may come soon
	blocked                 // there may be input that cannot be read now
	resting                 // no more is expected
)

// reviewAll tells each tail what to expect, and retires those that need not be remembered.
func (s *scan[T]) reviewAll() {
	for _, lineage := range s.lineages {
		current := slices.ContainsFunc(lineage, (*tail[T]).atHome)
		newer := 0
		for _, t := range slices.Backward(lineage) {
			if t.retired {
				continue
			}
			if !t.vacant() {
				t.superseded = !t.atHome() && (current || newer > 0)
				s.review(t)
				if s.isDone(t, newer) {
					s.retire(t)
				}
				newer++
			}
			t.setStance(s.stanceOf(t))
		}
	}
	s.forgetOld()
	s.tails = slices.DeleteFunc(s.tails, func(t *tail[T]) bool { return t.retired })
}

func (s *scan[T]) review(t *tail[T]) {
	if followed := t.named && t.followed; followed != t.missed.IsZero() {
		t.missed = time.Time{}
		if !followed {
			t.missed = s.began
		}
		t.changed()
	}
	// Until the next file has its first line, the writer may not have left this one.
	left := t.superseded || !t.wanted || !t.named && t.file != nil && unlinked(t.info) && !s.folderAway(t)
	if !t.final && (t.packed || left && time.Since(later(t.moved, t.grew)) > linger) {
		t.final = true
		t.changed()
	}
	switch {
	case t.astray:
	case t.final && t.spent && t.file != nil && !s.regrowing[t.origin]: // a shorter file is compared with it
		t.letGo()
	case s.lost(t) && !t.restless():
		t.fail(s.lossError(t))
	case t.gone() && t.unread() && !t.restless():
		s.troubles[trouble{health.Missing, t.name}] = fmt.Sprintf("the folder of %s is not there, and the file has lines that were not read; it is waited for, unless the run is started with -drop-state %s.lost", t.name, s.UID)
	case t.gone() && !t.restless() && !s.folderAway(t):
		t.forgetInode()
	}
	if t.trouble != nil {
		s.unreadable(t.name, t.trouble)
		notify(t.wake)
	}
	if !t.unended.IsZero() && time.Since(t.unended) > linger && !t.final {
		cause := "the last line of %s is not read until it has a line ending, and any quote in it is closed"
		if !t.cutter.HasHeader() {
			cause = "%s is not read until it has a header that fits the schema, and a row that has its line ending and closes any quote"
		}
		s.troubles[trouble{health.Waiting, t.name}] = fmt.Sprintf(cause, t.name)
	}
}

func (s *scan[T]) stanceOf(t *tail[T]) stance {
	_, occupied := s.found.named[t.origin]
	quietFor := func(since time.Time) bool { return s.IdleAfter > 0 && s.began.Sub(since) >= s.IdleAfter }
	switch {
	case t.retired:
		return resting
	case t.astray && !s.unsure[t.origin]:
		return undecided
	case t.astray, t.trouble != nil, s.lost(t):
		return blocked
	case t.superseded:
		return resting
	case s.unsure[t.origin] && !t.atHome(), s.found.errs[t.origin] != nil:
		return blocked
	case t.named && t.followed:
		return watching
	case t.vacant() || occupied || s.names(t.origin) || s.away(filepath.Dir(t.origin)):
		if quietFor(later(t.missed, t.quietSince)) {
			return resting
		}
	case quietFor(t.quietSince) || s.began.Sub(t.missed) > linger: // such as yesterday's, deleted
		return resting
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
	case !t.superseded:
		return false
	case t.gone():
		return !t.followed || occupied
	}
	// The last rotated file is kept, since a delayed compression may make it look new.
	return !t.followed && newer > 1
}

func (s *scan[T]) mayRetire(t *tail[T]) bool {
	return !t.retired && !t.astray && !t.restless() && !s.unsure[t.origin] && (t.gone() && !t.unread() || t.final && t.spent) &&
		(t.named || !s.folderAway(t))
}

// retire ends a tail whose file needs no more reading.
func (s *scan[T]) retire(t *tail[T]) {
	if !t.spent && t.consumed < t.seen.size && !t.bare() {
		s.Log.Warn("a file has gone in the middle of a line, which is dropped", "file", t.name)
	}
	written := notAhead(later(t.modified, t.copied))
	s.horizon = later(s.horizon, written)
	s.handOver(t, later(s.settledFor(t.origin), written))
}

// handOver ends t once another tail, of its path if there is one, has saved which files need no reading.
func (s *scan[T]) handOver(t *tail[T], settled time.Time) {
	heir := heirOf(t, s.lineages[t.origin])
	if heir != nil {
		heir.settled = settled
	} else if !t.vacant() {
		heir = heirOf(t, s.tails)
	}
	if heir == nil {
		t.retire(nil)
		return
	}
	heir.horizon = s.horizon
	heir.changed()
	t.retire(heir.newLatch(0, false))
}

func heirOf[T any](t *tail[T], tails []*tail[T]) *tail[T] {
	for _, heir := range slices.Backward(tails) {
		if heir != t && !heir.retired && !heir.vacant() {
			return heir
		}
	}
	return nil
}

// forgetOld bounds what is remembered of paths that never return.
func (s *scan[T]) forgetOld() {
	var away []*tail[T]
	for _, t := range s.tails {
		if !t.missed.IsZero() && s.began.Sub(t.missed) > rememberAllFor && !t.vacant() && !t.retired && !t.astray && !t.unread() && (t.superseded || !s.names(t.origin)) {
			away = append(away, t)
		}
	}
	slices.SortStableFunc(away, func(a, b *tail[T]) int { return b.missed.Compare(a.missed) })
	for i, t := range away {
		if s.began.Sub(t.missed) > rememberFor || i >= mostRemembered && len(s.found.barren) == 0 && !s.folderAway(t) {
			s.retire(t)
		}
	}
}
