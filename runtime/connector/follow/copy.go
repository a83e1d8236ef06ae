package follow

import (
	"io/fs"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
)

// sameTextAs returns the tail, if any, whose file has the same text as a's, as far as the shorter goes.
// Those with only a header come last, as they fit more than their own.
func sameTextAs[T any](a match, tails []*tail[T]) (*tail[T], error) {
	for _, bare := range []bool{false, true} {
		for _, t := range tails {
			if t.headerOnly() != bare {
				continue
			}
			if shares, err := t.sharesTextWith(a); shares || err != nil {
				return t, err
			}
		}
	}
	return nil, nil
}

func (t *tail[T]) sharesTextWith(a match) (bool, error) {
	if t.isPlaceholder() || !a.seen.lineSums.agrees(t.seen.lineSums) {
		return false, nil
	}
	switch err := t.checkFile(); {
	case err != nil:
		return false, err
	case a.seen.size == t.seen.size:
		return a.seen.ends == t.seen.ends, nil
	case a.seen.size > t.seen.size && t.mayGrowInto(a):
		return t.seen.in(a.file)
	case a.seen.size > t.seen.size:
		return false, nil
	case t.gone():
		return t.startedAs(a), nil
	}
	original, err := t.openFile()
	if err != nil {
		return false, err
	}
	return a.seen.in(original)
}

// mayGrowInto reports whether t should go on in a's file, if that starts with all that t has seen.
func (t *tail[T]) mayGrowInto(a match) bool {
	if t.headerOnly() {
		return !t.named && (t.isFile(a.file.info) || t.file != nil && !t.partialSince.IsZero())
	}
	return !t.atOrigin()
}

// startedAs goes by the first lines alone, which agree, since t's file is gone. If all that the two
// share may be a header, a file that is newer is a later one and no copy.
func (t *tail[T]) startedAs(a match) bool {
	shared := min(len(a.seen.lineSums), len(t.seen.lineSums))
	return shared > 1 && !t.predates(a.file.info) || shared == 1 && !a.file.info.ModTime().After(t.modified)
}

// mayGoOnIn reports whether a's file, which has changed since it was listed, starts as t's did, and
// may now be the one that t has just lost or has been waiting for.
func (t *tail[T]) mayGoOnIn(a match, listed fs.FileInfo) bool {
	justLost := !t.named && t.movedRecently()
	grownBack := !t.superseded && listed.Size()-a.file.hole < t.consumed && a.seen.size >= t.consumed
	return (justLost || grownBack) && !t.headerOnly() && a.seen.lineSums.agrees(t.seen.lineSums)
}

// rootOf returns the path in use whose rotation would give the name of origin, if there is one. A
// file that was first found under such a name has been taken for one that is written under it.
func (s *scan[T]) rootOf(origin string) (root string, ok bool) {
	root, k := s.originOf(origin, func(_ string, k rotation.Relation) bool { return k >= rotation.ProbablyRotated })
	return root, k != rotation.Unrelated && !s.isLiteralPath(origin)
}

// sameRoot returns the tails of the root of origin, and of the paths whose root it is.
func (s *scan[T]) sameRoot(origin string) []*tail[T] {
	if s.byRoot == nil {
		s.byRoot = map[string][]*tail[T]{}
		for _, t := range s.tails {
			if root, ok := s.rootOf(t.origin); ok {
				s.byRoot[root] = append(s.byRoot[root], t)
			}
		}
	}
	if root, ok := s.rootOf(origin); ok {
		return slices.Concat(s.byOrigin[root], s.byRoot[root], s.byRoot[origin])
	}
	return s.byRoot[origin]
}
