package follow

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/internal/glob"
	"github.com/streamgen-dev/streamgen/runtime/connector/internal/rotation"
	"github.com/streamgen-dev/streamgen/runtime/internal/disk"
)

// subfolderDepth is how far below a file its rotated ones are looked for, as in old/2026/.
const subfolderDepth = 2

// A folderCache lists the folders around the followed files, each at most once in a scan.
type folderCache struct {
	d        disk.FS
	folders  map[string]*folder
	indexes  map[string]*folderIndex
	siblings map[string]*folderIndex // of the folders in one, without their subfolders
	absent   map[string]bool
}

type folder struct {
	children []fs.DirEntry
	err      error
	files    fileSet // nil until it is asked for
}

// A folderIndex holds the files in and below a folder, by the base names that they may have been made from.
type folderIndex struct {
	relatives map[string][]relative // by their names alone
	found     map[string][]relative // those that have been looked at
	names     map[string]bool
	err       error
}

func newFolderIndex() *folderIndex {
	return &folderIndex{relatives: map[string][]relative{}, found: map[string][]relative{}, names: map[string]bool{}}
}

// beingCompressed reports whether name is an archive beside the rotated file that it is made from.
func (index *folderIndex) beingCompressed(name, origin string) bool {
	plain := rotation.PlainName(name)
	return plain != name && plain != origin && index.names[plain]
}

// A relative is a file whose name may have been made from another's.
type relative struct {
	entry
	rotation.Relation
	link  bool
	owned bool // it is in a subfolder, beside a file that it is more likely made from
}

func hasName(relatives []relative, name string) bool {
	return slices.ContainsFunc(relatives, func(r relative) bool { return r.name == name })
}

func newFolderCache(d disk.FS) *folderCache {
	return &folderCache{d: d, folders: map[string]*folder{}, indexes: map[string]*folderIndex{}, siblings: map[string]*folderIndex{}, absent: map[string]bool{}}
}

func (s *folderCache) folder(dir string) *folder {
	f := s.folders[dir]
	if f == nil {
		f = new(folder)
		f.children, f.err = s.d.ReadDir(dir)
		s.folders[dir] = f
	}
	return f
}

// away reports whether a folder is not there.
func (s *folderCache) away(dir string) bool {
	absent, known := s.absent[dir]
	if !known {
		_, err := s.d.Stat(dir)
		absent = isAbsent(err)
		s.absent[dir] = absent
	}
	return absent
}

// filesIn returns the files of a folder, without those of its subfolders.
func (s *folderCache) filesIn(dir string) fileSet {
	f := s.folder(dir)
	if f.files == nil {
		f.files = fileSet{}
		for _, child := range f.children {
			if e, err := statEntry(s.d, filepath.Join(dir, child.Name())); err == nil {
				f.files.add(e)
			}
		}
	}
	return f.files
}

// relativesOf returns the files beside and below origin whose names may be made from its, oldest first.
func (s *folderCache) relativesOf(origin string) (found []relative, err error) {
	dir, base := filepath.Dir(origin), filepath.Base(origin)
	index := s.indexes[dir]
	if index == nil {
		index = newFolderIndex()
		s.index(index, dir, 0)
		s.indexes[dir] = index
	}
	if index.err != nil {
		return nil, index.err
	}
	if found, known := index.found[base]; known {
		return found, nil
	}
	for _, r := range index.relatives[base] {
		if index.beingCompressed(r.name, origin) {
			continue
		}
		r.owned = r.Relation != rotation.Unrelated && filepath.Dir(r.name) != dir && index.names[filepath.Join(filepath.Dir(r.name), base)]
		r.entry, err = statEntry(s.d, r.name)
		switch {
		case err == nil:
			found = append(found, r)
		case isAbsent(err) && !r.link:
			return nil, errMoved // what it has become may not have been listed
		case !isAbsent(err) && !errors.Is(err, errNotPlain):
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b relative) int { return byAge(a.entry, b.entry) })
	index.found[base] = found
	return found, nil
}

func (s *folderCache) index(index *folderIndex, dir string, depth int) {
	f := s.folder(dir)
	// A folder that this user may not list, such as lost+found, has nothing to offer.
	if f.err != nil && !isAbsent(f.err) && !errors.Is(f.err, fs.ErrPermission) {
		index.err = f.err
	}
	for _, child := range f.children {
		name := filepath.Join(dir, child.Name())
		if child.IsDir() {
			if depth < subfolderDepth && glob.MatchName("*", child.Name()) {
				s.index(index, name, depth+1)
			}
			continue
		}
		index.names[name] = true
		link := child.Type()&fs.ModeSymlink != 0
		if depth > 0 {
			index.relatives[child.Name()] = append(index.relatives[child.Name()], relative{entry: entry{name: name}, link: link})
		}
		for origin, k := range rotation.OriginsOf(child.Name()) {
			index.relatives[origin] = append(index.relatives[origin], relative{entry: entry{name: name}, Relation: k, link: link})
		}
	}
}

// A fileSet holds files by inode, so that one is found under any name without comparing it with all.
type fileSet map[uint64][]entry

func (s fileSet) add(e entry) { s[inode(e.info)] = append(s[inode(e.info)], e) }

func (s fileSet) has(d disk.FS, info fs.FileInfo) bool {
	return slices.ContainsFunc(s[inode(info)], func(e entry) bool { return d.SameFile(e.info, info) })
}

// byAge puts the oldest first. Where clocks are coarse, that is the one with the highest count, as
// in app.log.10, or the earliest date.
func byAge(a, b entry) int {
	if order := a.info.ModTime().Compare(b.info.ModTime()); order != 0 {
		return order
	}
	nameA, nameB := rotation.PlainName(a.name), rotation.PlainName(b.name)
	order := cmp.Or(cmp.Compare(len(nameA), len(nameB)), cmp.Compare(nameA, nameB))
	const yearDigits = 4
	for _, number := range numbers.FindAllString(filepath.Base(nameA), -1) {
		if len(number) >= yearDigits && !strings.Contains(nameB, number) || len(number) == yearDigits {
			return order
		}
	}
	return -order
}

var numbers = regexp.MustCompile(`[0-9]+`)
