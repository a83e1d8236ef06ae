package follow

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
)

// locateAll looks at each tail's file, and finds those that are not where or what they were.
func (s *scan[T]) locateAll() {
	for _, t := range s.tails {
		s.check(t)
	}
	unclaimed, unjudged := fileSet{}, false
	for _, e := range s.found.files {
		if !s.taken[e.name] {
			unclaimed.add(e)
			unjudged = unjudged || !s.isClaimed(e) && !s.wasIgnored(e)
		}
	}
	var sought []*tail[T]
	for _, t := range slices.Backward(s.tails) {
		if !t.isPlaceholder() && (t.displaced || !t.named && (unjudged || t.movedRecently() || t.hasUnread() || t.started() && !t.fullyRead)) {
			s.folderAway(t) // so that a folder which comes back after the search counts as away until the next
			t.prepareSearch()
			sought = append(sought, t)
		}
	}
	if len(sought) > 0 {
		s.groupTails()
	}
	// Each strategy is tried for all tails before the next, so that none takes a file to which another
	// has a better claim.
	for _, l := range s.strategies(unclaimed) {
		sought = slices.DeleteFunc(sought, func(t *tail[T]) bool { return l.appliesTo(t) && s.try(t, l) })
	}
	for _, t := range sought {
		t.endSearch()
		if t.file != nil {
			s.claimed.add(t.entry())
		}
	}
}

func (s *scan[T]) check(t *tail[T]) {
	if t.isPlaceholder() {
		return
	}
	if e, listed := s.found.named[t.name]; !listed || !t.unchanged(e.info) {
		if err := t.checkFile(); err != nil && !errors.Is(err, errMoved) {
			s.postpone(t.origin, t.name, err)
		}
	}
	if t.named && s.mayReturn(t) {
		t.displaced = true
	}
	if t.named && !t.displaced {
		s.claim(t.entry())
	}
}

// mayReturn reports whether t is at a name that rotation does not give, while its path has another
// file. That may be the same text again, as after sed -i.bak.
func (s *scan[T]) mayReturn(t *tail[T]) bool {
	if t.name == t.origin || t.superseded {
		return false
	}
	e, listed := s.found.named[t.origin]
	return listed && !s.wasIgnored(e) && !rotation.RelationOf(t.name, t.origin).Stamped()
}

// A strategy is one way to look for a tail's file: for which tails, where, and what a file there must prove.
type strategy[T any] struct {
	appliesTo func(*tail[T]) bool
	places    func(*tail[T]) ([]entry, error)
	criterion criterion
}

// strategies returns the ways to find a file, the surest first. A tail that still has its file open
// reads that to its end before it settles for a copy.
func (s *scan[T]) strategies(unclaimed fileSet) []strategy[T] {
	all := func(*tail[T]) bool { return true }
	begun := func(t *tail[T]) bool { return t.started() }
	fresh := func(t *tail[T]) bool { return !t.started() }
	closed := func(suits func(*tail[T]) bool) func(*tail[T]) bool {
		return func(t *tail[T]) bool { return t.file == nil && suits(t) }
	}
	known := func(t *tail[T]) bool { return !t.started() && !t.headerOnly() }
	waiting := func(t *tail[T]) bool { return !t.started() && t.hasUnread() }
	renamed := func(t *tail[T]) ([]entry, error) { return s.renamed(t, unclaimed), nil }
	return []strategy[T]{
		{all, s.inPlace, hasSeen},
		{all, s.rotatedAway, hasSeen},
		{begun, s.atPath, hasRead},
		{known, s.atPath, hasSeen},
		{all, renamed, hasSeen},
		{fresh, s.atPath, hasSeen},
		{closed(begun), s.copies, hasRead},
		{closed(waiting), s.copies, hasSeen},
		{closed(begun), s.inSiblings, hasRead},
		{closed(fresh), s.atPath, hasRead},
		{closed(begun), s.copies, isPart},
		{closed(waiting), s.copies, isPart},
	}
}

// inPlace returns t's own file under the name that it had.
func (s *scan[T]) inPlace(t *tail[T]) ([]entry, error) {
	if t.name != t.origin && !t.superseded && !rotation.RelationOf(t.name, t.origin).Stamped() {
		return nil, nil // its path comes first
	}
	e, listed := s.found.named[t.name]
	if !listed || !t.isFile(e.info) {
		return nil, nil
	}
	return []entry{e}, nil
}

// rotatedAway returns t's own file under a rotated name. Then the file at its path is a new one.
func (s *scan[T]) rotatedAway(t *tail[T]) ([]entry, error) {
	return s.relatives(t, func(r relative) bool {
		sure := t.file != nil || r.info.ModTime().Equal(t.modified) // else a copy may have got its inode
		return r.Stamped() && t.isFile(r.info) && sure
	})
}

// atPath returns whatever has t's last name and, unless a later file has been there, its path.
func (s *scan[T]) atPath(t *tail[T]) (places []entry, err error) {
	if e, listed := s.found.named[t.origin]; listed && !t.superseded {
		places = append(places, e)
	}
	if e, listed := s.found.named[t.name]; listed && t.name != t.origin && rotation.RelationOf(t.name, t.origin) != rotation.Backup {
		places = append(places, e)
	}
	return places, nil
}

// renamed returns t's own file under any name: one that is followed, or one nearby.
func (s *scan[T]) renamed(t *tail[T], unclaimed fileSet) []entry {
	places := slices.Clone(unclaimed[t.inode])
	if t.info != nil || t.hasUnread() || s.first {
		for _, name := range []string{t.name, t.target} {
			if e, err := statEntry(s.disk, name); err == nil {
				places = append(places, e)
			}
		}
		places = append(places, s.filesIn(filepath.Dir(t.target))[t.inode]...)
		below, _ := s.relatives(t, func(relative) bool { return true }) // an earlier strategy has met any error
		places = append(places, below...)
	}
	_, replaced := s.found.named[t.origin]
	return slices.DeleteFunc(places, func(e entry) bool {
		if !t.started() && replaced && rotation.RelationOf(e.name, t.origin) == rotation.Backup {
			return true // the file at its path is this one, mended
		}
		return !t.wasRenamedTo(e.info)
	})
}

// copies returns the files that rotation may have made of t's, newest and so longest first.
func (s *scan[T]) copies(t *tail[T]) ([]entry, error) {
	return s.relatives(t, func(r relative) bool {
		_, listed := s.found.named[r.name]
		switch modified := r.info.ModTime(); {
		case r.owned, r.Relation == rotation.Backup && !t.started():
			return false
		case r.Relation == rotation.Unrelated: // it has the same name in a subfolder
			return t.hasUnread() && !listed
		default: // some compressors keep only whole seconds
			return listed || modified.After(t.rotatedAfter) || !modified.Before(t.modified) || modified.Equal(t.modified.Truncate(time.Second))
		}
	})
}

// relatives returns those of t that fit, newest first.
func (s *scan[T]) relatives(t *tail[T], fits func(relative) bool) (places []entry, err error) {
	names := []string{t.origin}
	if t.target != t.name {
		names = append(names, t.target)
	}
	if _, hasRoot := s.rootOf(t.origin); hasRoot || t.hasUnread() { // it may have been found first under a rotated name
		for base, k := range rotation.OriginsOf(filepath.Base(t.origin)) {
			if k >= rotation.ProbablyRotated {
				names = append(names, filepath.Join(filepath.Dir(t.origin), base))
			}
		}
	}
	relatives, err := s.relativesOfAll(names...)
	for _, r := range slices.Backward(relatives) {
		if !s.taken[r.name] && fits(r) {
			places = append(places, r.entry)
		}
	}
	return places, err
}

// try reports whether the search for t's file is over, for good or for this scan.
func (s *scan[T]) try(t *tail[T], l strategy[T]) bool {
	places, err := l.places(t)
	if err != nil {
		s.postponeSearch(t, t.origin, err)
		return true
	}
	for _, e := range places {
		if e.info.Size() == 0 || s.isClaimed(e) || s.skipped(e) || t.headerOnly() && !t.mayBeAt(e) {
			continue
		}
		q := fileCheck[T]{bookmark: t.bookmark, criterion: l.criterion, input: s.input, trusted: t.isFile(e.info) && !t.unverified}
		var a match
		s.unlocked(func() { a, err = q.run(s.disk, e) })
		switch {
		case err != nil && s.giveUp(e, err):
		case err != nil:
			s.postponeSearch(t, e.name, err)
			return true
		case a.file != nil:
			s.move(t, a)
			return true
		case a.edited && t.file == nil && e.name == t.name:
			t.dropUnread() // its unread lines are not lost, since all of it will be read again
		}
	}
	return false
}

// mayBeAt is for a header-only tail, whose text fits any file of its path. It leaves a rotated file to be
// taken up as a new one, unless that is surely its own.
func (t *tail[T]) mayBeAt(e entry) bool {
	if t.isFile(e.info) && (t.file != nil || e.info.ModTime().Equal(t.modified)) {
		return true
	}
	k := rotation.RelationOf(e.name, t.origin)
	return !t.superseded && (e.name == t.origin || k != rotation.Unrelated && k < rotation.ProbablyRotated)
}

// postponeSearch leaves t displaced, and keeps what may be its file from counting as new.
func (s *scan[T]) postponeSearch(t *tail[T], name string, err error) {
	s.postpone(t.origin, name, err)
	s.unsure[t.name] = true
	s.unsure[name] = true
	if t.file != nil {
		s.claimed.add(t.entry())
	}
}

func (s *scan[T]) move(t *tail[T], a match) {
	e := a.file.entry
	if t.hasUnread() && !a.hasSeen {
		switch {
		case e.name == t.name || e.name == t.origin:
			s.Log.Warn("the file was changed ahead of where it had been read, and goes on as it is now", "file", e.name)
		case a.seen.size < t.seen.whole:
			s.Log.Warn("lines that were written between copying and truncating are lost", "file", t.origin, "copy", e.name, "bytes", t.seen.whole-max(a.seen.size, t.consumed))
		}
	}
	// Other files may have come and gone under the path since, and are to be read first.
	if !t.started() && e.name == t.origin && (!a.hasSeen || t.headerOnly() && (a.seen.size > t.seen.size || !e.info.ModTime().Equal(t.modified))) {
		a.file.close()
		t.makePlaceholder()
		return
	}
	_, listed := s.found.named[e.name]
	root, hasRoot := s.rootOf(t.origin)
	switch {
	case e.name == t.name || e.name == t.origin:
	case hasRoot && rotation.RelationOf(e.name, root) >= rotation.ProbablyRotated && t.wanted:
		t.origin = root
	case listed && (!t.wanted || rotation.RelationOf(e.name, t.origin) == rotation.Unrelated):
		t.origin, _ = s.originOf(e.name, func(_ string, k rotation.Relation) bool { return k == rotation.Rotated })
		t.wanted = true
	}
	t.attach(a)
	s.claim(e)
}

// lost reports whether t's file is gone with lines that were not read. One whose folder is away is waited for.
func (s *scan[T]) lost(t *tail[T]) bool {
	return t.gone() && !t.displaced && t.hasUnread() && !s.folderAway(t)
}

func (s *scan[T]) folderAway(t *tail[T]) bool {
	return s.away(filepath.Dir(t.origin)) || s.away(filepath.Dir(t.target))
}
