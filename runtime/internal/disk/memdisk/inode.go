package memdisk

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// An inode is a file or a folder: what it holds now, what is safe from a power cut, and the
// changes that lead from the one to the other.
type inode struct {
	number   uint64
	mode     fs.FileMode
	modified time.Time
	named    bool
	opens    int
	locked   bool

	data, syncedData []byte
	edits            []edit

	names, syncedNames map[string]*inode
	renames            []rename
}

// An edit writes data at an offset or, if it has none, makes that the file's size.
type edit struct {
	offset int
	data   []byte
}

func (e edit) apply(to []byte) []byte {
	end := e.offset + len(e.data)
	if end > len(to) {
		to = append(to, make([]byte, end-len(to))...)
	}
	if len(e.data) == 0 {
		return to[:end]
	}
	copy(to[e.offset:], e.data)
	return to
}

// A rename gives names of one folder to other inodes, or with nil to none, in one atomic step.
type rename map[string]*inode

func (r rename) apply(to map[string]*inode) {
	for name, n := range r {
		if n == nil {
			delete(to, name)
		} else {
			to[name] = n
		}
	}
}

func (r rename) overlaps(other rename) bool {
	for name := range r {
		if _, shared := other[name]; shared {
			return true
		}
	}
	return false
}

func (n *inode) edit(e edit, durable bool) {
	n.data = e.apply(n.data)
	n.modified = time.Now()
	n.edits = append(n.edits, edit{e.offset, slices.Clone(e.data)})
	if durable {
		n.sync()
	}
}

func (n *inode) rename(r rename, durable bool) {
	r.apply(n.names)
	n.modified = time.Now()
	switch {
	case !durable:
		n.renames = append(n.renames, r)
	case slices.ContainsFunc(n.renames, r.overlaps):
		n.sync() // it cannot be durable without those that it builds on
		fallthrough
	default:
		r.apply(n.syncedNames)
	}
}

func (n *inode) sync() {
	for _, e := range n.edits {
		n.syncedData = e.apply(n.syncedData)
	}
	for _, r := range n.renames {
		r.apply(n.syncedNames)
	}
	n.edits, n.renames = nil, nil
}

// crash loses some of what is not synced in n and below, and lists the inodes that are left.
func (n *inode) crash(random *rand.Rand, alive *[]*inode) {
	*alive = append(*alive, n)
	n.edits = survivingEdits(random, n.edits)
	n.renames = survivingRenames(random, n.renames)
	n.sync()
	n.data, n.names = slices.Clone(n.syncedData), maps.Clone(n.syncedNames)
	for _, name := range slices.Sorted(maps.Keys(n.names)) {
		n.names[name].crash(random, alive)
	}
}

// survivingEdits keeps the first few edits. The next may be torn, or may have made the file longer
// with no data to show for it.
func survivingEdits(random *rand.Rand, edits []edit) []edit {
	if len(edits) == 0 {
		return nil
	}
	whole := random.IntN(len(edits) + 1)
	if whole == len(edits) || len(edits[whole].data) < 2 || random.IntN(2) == 0 {
		return edits[:whole]
	}
	torn := &edits[whole]
	kept := 1 + random.IntN(len(torn.data)-1)
	if random.IntN(4) == 0 {
		clear(torn.data[kept:])
	} else {
		torn.data = torn.data[:kept]
	}
	return edits[:whole+1]
}

// survivingRenames keeps any of the renames, but those of one name in their order.
func survivingRenames(random *rand.Rand, renames []rename) []rename {
	var kept, lost []rename
	for _, r := range renames {
		if random.IntN(2) == 0 || slices.ContainsFunc(lost, r.overlaps) {
			lost = append(lost, r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}

// An info is what Stat says of an inode.
type info struct {
	name     string
	number   uint64
	size     int64
	mode     fs.FileMode
	modified time.Time
	named    bool
}

func (n *inode) info(name string) *info {
	return &info{name, n.number, int64(len(n.data)), n.mode, n.modified, n.named}
}

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) Mode() fs.FileMode  { return i.mode }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.mode.IsDir() }
