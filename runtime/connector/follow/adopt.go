package follow

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/local"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/paths"
)

// sedTemporaryName matches the file that sed -i is about to rename over its input.
var sedTemporaryName = regexp.MustCompile(`^sed[0-9A-Za-z]{6}$`)

// An ignored says why one version of a file has no tail.
type ignored struct {
	info   fs.FileInfo
	reason ignoreReason
}

type ignoreReason int

const (
	blank    ignoreReason = iota // it has no text yet
	copied                       // its text is another file's
	notInput                     // it is no input, or cannot be read and has been given up
)

// wasIgnored reports whether an earlier scan had no use for e as it is now.
func (s *scan[T]) wasIgnored(e entry) bool {
	v, known := s.ignored[e.name]
	return known && local.SameVersion(s.disk, v.info, e.info)
}

// skipped reports whether e has been given up as unreadable.
func (s *scan[T]) skipped(e entry) bool {
	info, known := s.unreadableFiles[e.name]
	return known && local.SameVersion(s.disk, info, e.info)
}

// giveUp gives up a rotated file that can never be read, or whose loss has been accepted.
func (s *scan[T]) giveUp(e entry, err error) bool {
	_, listed := s.found.named[e.name]
	if !errors.Is(err, errForeign) && (!s.first || !s.AcceptLoss || listed || errors.Is(err, errMoved)) {
		return false
	}
	s.Log.Warn("a rotated file cannot be read, so any lines that only it has are missed", "file", e.name, "reason", err)
	s.unreadableFiles[e.name] = e.info
	return true
}

// adoptAll gives a tail to each file that is new, path by path.
func (s *scan[T]) adoptAll() {
	var origins []string
	groups := map[string][]relative{}
	include := func(origin string, members ...relative) {
		if _, known := groups[origin]; !known {
			origins = append(origins, origin)
		}
		groups[origin] = append(groups[origin], members...)
	}
	sweep := s.began.Sub(s.swept) >= rotationGrace
	if sweep {
		s.swept = s.began
	}
	for _, t := range s.tails {
		if t.wanted && (t.movedRecently() || sweep && !t.superseded && !t.atOrigin() || s.first && (len(s.byOrigin[t.origin]) > 1 || t.name != t.origin)) {
			include(t.origin)
		}
	}
	putAway := s.missedMatches()
	for _, e := range putAway {
		include(s.matchBehind(e.name), relative{entry: e, Relation: rotation.Rotated})
	}
	for _, e := range s.found.files {
		if s.isClaimed(e) {
			continue
		}
		origin, k := s.likelyOriginOf(e.name)
		if _, restless := groups[origin]; s.wasIgnored(e) && !restless {
			s.nowIgnored[e.name] = s.ignored[e.name]
		} else {
			include(origin, relative{entry: e, Relation: k})
		}
	}
	for _, origin := range origins {
		if !s.adopt(origin, groups[origin]) {
			s.unsure[origin] = true
			for _, r := range groups[origin] {
				s.unsure[r.name] = true
				s.deferred += r.info.Size()
			}
		}
	}
	s.caughtUp = !slices.ContainsFunc(putAway, func(e entry) bool { return s.unsure[e.name] })
}

func (s *scan[T]) likelyOriginOf(name string) (string, rotation.Relation) {
	return s.originOf(name, func(origin string, k rotation.Relation) bool {
		return k != rotation.MaybeRotated || s.rotatesTo(origin, name)
	})
}

// matchBehind returns the match of a glob that a file was before it was rotated or compressed, or "".
func (s *scan[T]) matchBehind(name string) string {
	if s.follows(name) {
		return ""
	}
	for base, k := range rotation.OriginsOf(filepath.Base(name)) {
		origin := filepath.Join(filepath.Dir(name), base)
		if (k == rotation.Rotated || origin == rotation.PlainName(name)) && s.follows(origin) {
			return origin
		}
	}
	return ""
}

// missedMatches returns the matches of a glob that were made and put away between two runs, oldest first.
func (s *scan[T]) missedMatches() (missed []entry) {
	if s.caughtUp {
		return nil
	}
	var names []string
	for _, pattern := range s.globs {
		matches, _ := paths.Glob(s.disk, pattern+"?*") // the listing has any error
		names = append(names, matches...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if _, k := s.likelyOriginOf(name); k != rotation.Unrelated || s.matchBehind(name) == "" {
			continue
		}
		if e, err := statEntry(s.disk, name); err == nil && e.info.ModTime().After(s.archivesAfter) && !s.isClaimed(e) {
			missed = append(missed, e)
		}
	}
	slices.SortStableFunc(missed, byAge)
	return missed
}

// rotatesTo reports whether a file of origin has been seen to get a name like this one.
func (s *scan[T]) rotatesTo(origin, name string) bool {
	shape := rotation.ShapeOf(filepath.Base(name))
	return slices.ContainsFunc(s.byOrigin[origin], func(t *tail[T]) bool {
		return t.name != origin && rotation.ShapeOf(filepath.Base(t.name)) == shape
	})
}

// adopt begins the new ones among the files of one path, oldest first, or none if it is too early to tell.
func (s *scan[T]) adopt(origin string, members []relative) bool {
	if s.unsure[origin] || slices.ContainsFunc(s.byOrigin[origin], func(t *tail[T]) bool { return t.displaced || s.lost(t) }) {
		return false
	}
	settled := s.rotatedAfterFor(origin)
	missed, err := s.missed(origin, settled)
	if err != nil {
		s.postpone(origin, origin, err)
		return false
	}
	missed = slices.DeleteFunc(missed, func(r relative) bool { return hasName(members, r.name) })
	members = append(missed, members...)
	slices.SortStableFunc(members, func(a, b relative) int {
		if a.name == origin {
			return 1
		} else if b.name == origin {
			return -1
		}
		return byAge(a.entry, b.entry)
	})
	// The newest come first here, as the older ones may be copies of them.
	var fresh []*tail[T]
	sure := true
	for i, r := range slices.Backward(members) {
		others := slices.Concat(s.byOrigin[origin], fresh)
		if i > 0 { // a tail is read before those that are added, so a header-only one may take only the oldest file
			others = slices.DeleteFunc(others, func(t *tail[T]) bool { return t.headerOnly() && t.gone() })
		}
		var t *tail[T]
		t, sure = s.admit(origin, r, others)
		if !sure {
			break
		} else if t != nil {
			t.rotatedAfter = settled
			fresh = append(fresh, t)
		}
	}
	// A copy looks new if its original was truncated in the meantime.
	if len(fresh) > 0 && sure {
		sure = !slices.ContainsFunc(slices.Concat(s.byOrigin[origin], fresh), func(t *tail[T]) bool { return t.checkFile() != nil })
	}
	if len(fresh) > 0 && sure {
		s.warnIfRewritten(origin)
	}
	for _, t := range slices.Backward(fresh) {
		if sure {
			s.claim(t.entry())
			s.add(t)
		} else {
			t.discard()
		}
	}
	return sure
}

// missed returns the files that were written as origin and rotated away between two looks.
func (s *scan[T]) missed(origin string, settled time.Time) (missed []relative, err error) {
	relatives, err := s.relativesOfAll(origin)
	// A file that has been read shows how its path is rotated, unless it is gone.
	shown := slices.ContainsFunc(s.byOrigin[origin], (*tail[T]).started) && !slices.ContainsFunc(s.byOrigin[origin], func(t *tail[T]) bool { return t.name == origin && !t.named })
	for _, r := range slices.Concat(relatives, s.missedInSiblings(origin)) {
		if _, listed := s.found.named[r.name]; listed || r.owned || !r.info.ModTime().After(settled) || s.isClaimed(r.entry) {
			continue
		}
		// app-2.log may be another program's log, unless app.log has been seen to get such a name.
		likely := r.Relation == rotation.ProbablyRotated || rotation.PlainName(r.name) == origin
		if r.Relation == rotation.Rotated || r.Stamped() && s.rotatesTo(origin, r.name) || likely && !shown && len(s.byOrigin[origin]) > 0 {
			r.Relation = rotation.Rotated
			missed = append(missed, r)
		}
	}
	return missed, err
}

// admit returns a tail for r, or none if it is not a new file. others are the tails that it may be a copy of.
func (s *scan[T]) admit(origin string, r relative, others []*tail[T]) (t *tail[T], sure bool) {
	judge := func(kind ignoreReason) (*tail[T], bool) {
		s.nowIgnored[r.name] = ignored{r.info, kind}
		return nil, true
	}
	switch {
	case s.isClaimed(r.entry), s.skipped(r.entry):
		return nil, true
	case r.info.Size() == 0 && r.Relation == rotation.Rotated:
		return judge(notInput)
	case r.info.Size() == 0:
		return judge(blank)
	case r.Relation == rotation.Backup:
		return judge(copied)
	case s.wasIgnored(r.entry) && rotation.IsCompressed(r.name):
		return judge(s.ignored[r.name].reason) // unpacking it again would cost too much
	case s.unsure[r.name], sedTemporaryName.MatchString(filepath.Base(r.name)) && time.Since(r.info.ModTime()).Abs() < rotationGrace:
		return nil, false
	}
	var a match
	var err error
	s.unlocked(func() { a, err = openNew(s.disk, r.entry) })
	if err != nil && s.giveUp(r.entry, err) {
		return nil, true
	} else if err != nil {
		s.postpone(origin, r.name, err)
		return nil, false
	}
	var twin *tail[T]
	defer func() {
		if t == nil && (twin == nil || twin.file != a.file) {
			a.file.close()
		}
	}()
	switch {
	case a.seen.size == 0:
		return judge(blank)
	case r.name == origin && slices.ContainsFunc(others, func(t *tail[T]) bool { return s.awaitsRegrowth(t, a) }):
		return nil, false
	case r.name == origin && !local.SameVersion(s.disk, r.info, a.file.info) && slices.ContainsFunc(others, func(t *tail[T]) bool { return t.mayGoOnIn(a, r.info) }):
		s.postpone(origin, r.name, errMoved) // the search has judged it as it was before
		return nil, false
	case a.file.archive != nil && r.Relation != rotation.Rotated:
		return judge(notInput)
	case r.name != origin:
		suspects := slices.Concat(others, s.sameRoot(origin))
		if len(s.byOrigin[origin]) == 0 && s.matchBehind(r.name) == origin {
			suspects = append(suspects, s.vanished()...) // one may have been renamed before it was put away
		}
		twin, err = sameTextAs(a, suspects)
		switch {
		case err != nil:
			s.postpone(origin, r.name, err)
			return nil, false
		case twin == nil:
		case a.seen.size > twin.seen.size:
			a.hasSeen = true
			s.move(twin, a)
			return nil, true
		default:
			twin.copied = later(twin.copied, r.info.ModTime())
			return judge(copied)
		}
	}
	if r.Relation != rotation.Rotated && !s.rotatesTo(origin, r.name) {
		origin = r.name // it may as well be written under this name
	}
	t = s.newTail(bookmark{origin: origin, name: r.name}, "")
	t.attach(a)
	return t, true
}

// vanished returns the tails whose files had been begun, and are nowhere to be found.
func (s *scan[T]) vanished() []*tail[T] {
	return slices.DeleteFunc(slices.Clone(s.tails), func(t *tail[T]) bool { return !t.gone() || t.displaced || !t.started() })
}
