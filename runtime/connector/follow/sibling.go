package follow

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/streamgen-dev/streamgen/internal/glob"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
)

// inSiblings returns what may be t's file in the folders beside its own, as after olddir ../archive
// or a swap of folders. Such a search is wide, so it is made only if lines may be at stake.
func (s *scan[T]) inSiblings(t *tail[T]) (places []entry, err error) {
	if !t.hasUnread() && (!s.first || t.final) || s.folderAway(t) {
		return nil, nil
	}
	for _, r := range s.besideFolderOf(t.origin) {
		// A folder with a file of the same name has a log of its own, which may start with the same lines.
		rotatedThere := r.Relation >= rotation.ProbablyRotated && !r.owned
		if !t.isFile(r.info) && !rotatedThere || r.info.ModTime().Before(t.modified.Truncate(time.Second)) {
			continue
		}
		if _, listed := s.found.named[r.name]; !listed && !s.inOneFolder(r.name, t.origin) {
			places = append(places, r.entry)
		}
	}
	slices.SortFunc(places, func(a, b entry) int { return byAge(b, a) })
	return places, nil
}

// missedInSiblings returns the later files of origin in any folder beside its own to which a tail has been traced.
func (s *scan[T]) missedInSiblings(origin string) (missed []relative) {
	for _, t := range s.byOrigin[origin] {
		dir := filepath.Dir(t.name)
		if !t.named || t.followed || dir == filepath.Dir(origin) || filepath.Join(dir, "..") != filepath.Join(origin, "..", "..") {
			continue
		}
		for _, r := range s.besideFolderOf(origin) {
			newer := filepath.Dir(r.name) == dir && r.info.ModTime().After(t.modified)
			if newer && (r.Relation >= rotation.ProbablyRotated || r.Relation == rotation.Unrelated) && !hasName(missed, r.name) {
				missed = append(missed, relative{entry: r.entry, Relation: rotation.Rotated})
			}
		}
	}
	return missed
}

// besideFolderOf returns the files that have origin's name, or one made from it, in its folder and those
// beside that. Those are other programs' too, so one that cannot be read is passed over.
func (s *folderCache) besideFolderOf(origin string) (found []relative) {
	parent, base := filepath.Join(origin, "..", ".."), filepath.Base(origin)
	index := s.siblings[parent]
	if index == nil {
		index = newFolderIndex()
		s.siblings[parent] = index
		for _, child := range s.folder(parent).children {
			if child.IsDir() && glob.MatchName("*", child.Name()) {
				s.index(index, filepath.Join(parent, child.Name()), subfolderDepth)
			}
		}
	}
	if found, known := index.found[base]; known {
		return found
	}
	for _, r := range index.relatives[base] {
		r.owned = index.names[filepath.Join(filepath.Dir(r.name), base)]
		var err error
		if r.entry, err = statEntry(s.d, r.name); err == nil && !index.beingCompressed(r.name, origin) {
			found = append(found, r)
		}
	}
	index.found[base] = found
	return found
}

// inOneFolder goes by the folders themselves, as one may have two names.
func (s *folderCache) inOneFolder(a, b string) bool {
	folderA, errA := s.d.Stat(filepath.Dir(a))
	folderB, errB := s.d.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && s.d.SameFile(folderA, folderB)
}
