package file

import (
	"path/filepath"
	"slices"
	"time"
)

// inSiblings returns what may be t's file in the folders beside its own, as after olddir ../archive
// or a swap of folders. Such a search is wide, so it is made only if lines may be at stake.
func (s *scan[T]) inSiblings(t *tail[T]) (places []entry, err error) {
	if !t.unread() && (!s.first || t.final) || s.folderAway(t) {
		return nil, nil
	}
	for _, r := range s.besideFolderOf(t.origin) {
		// A folder with a file of the same name has a log of its own, which may start with the same lines.
		rotatedThere := r.kinship >= probablyRotated && !r.owned
		if (t.isFile(r.info) || rotatedThere) && !r.info.ModTime().Before(t.modified.Truncate(time.Second)) {
			places = append(places, r.entry)
		}
	}
	slices.SortFunc(places, func(a, b entry) int { return byAge(b, a) })
	return places, nil
}

// missedInSiblings returns the later files of origin in any folder beside its own to which a tail has been traced.
func (s *scan[T]) missedInSiblings(origin string) (missed []relative) {
	for _, t := range s.lineages[origin] {
		dir := filepath.Dir(t.name)
		if !t.named || t.followed || dir == filepath.Dir(origin) || filepath.Join(dir, "..") != filepath.Join(origin, "..", "..") {
			continue
		}
		for _, r := range s.besideFolderOf(origin) {
			later := filepath.Dir(r.name) == dir && r.info.ModTime().After(t.modified)
			if later && (r.kinship >= probablyRotated || r.kinship == unrelated) && !slices.ContainsFunc(missed, func(m relative) bool { return m.name == r.name }) {
				missed = append(missed, relative{entry: r.entry, kinship: rotated})
			}
		}
	}
	return missed
}

// besideFolderOf returns the files that have origin's name, or one made from it, in the folders beside
// its own. Those are other programs' too, so one that cannot be read is passed over.
func (s *survey) besideFolderOf(origin string) (found []relative) {
	dir, base := filepath.Dir(origin), filepath.Base(origin)
	index := s.siblings[dir]
	if index == nil {
		index = newFolderIndex()
		s.siblings[dir] = index
		parent := filepath.Join(dir, "..")
		own, err := s.d.Stat(dir)
		for _, child := range s.folder(parent).children {
			if err != nil || !child.IsDir() || !matchName("*", child.Name()) {
				continue
			}
			if info, err := child.Info(); err == nil && !s.d.SameFile(info, own) {
				s.index(index, filepath.Join(parent, child.Name()), subfolderDepth)
			}
		}
	}
	for _, r := range index.relatives[base] {
		if index.beingPacked(r.name, origin) {
			continue
		}
		r.owned = index.names[filepath.Join(filepath.Dir(r.name), base)]
		var err error
		if r.entry, err = statEntry(s.d, r.name); err == nil {
			found = append(found, r)
		}
	}
	return found
}
