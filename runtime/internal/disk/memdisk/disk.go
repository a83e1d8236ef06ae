// Package memdisk is a file system in memory, for tests of what survives a crash.
//
// A Disk is used by two kinds of party. The program under test gets a Process from Start, which can
// be killed or held up, and whose changes a power cut may undo until it has synced them. Everyone
// else, such as a log's writer or logrotate, uses the Disk itself, where each change is durable at
// once. Both are a disk.FS.
//
// As on Unix, an open file outlives its name, and the number of a freed inode is soon used again.
// There are no links, and permissions are not enforced. All waits suit testing/synctest.
package memdisk

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Disk is safe for concurrent use.
type Disk struct {
	view // of everyone but the program under test

	mu        sync.Mutex
	random    *rand.Rand
	root      *inode
	working   string // the folder of relative names: the real one, so that filepath.Abs holds
	numbers   map[uint64]*inode
	processes map[*Process]bool // those alive
}

// New returns a Disk with nothing but the working directory. The seed decides what crashes lose.
func New(seed uint64) *Disk {
	d := &Disk{random: rand.New(rand.NewPCG(seed, 0)), numbers: map[uint64]*inode{}, processes: map[*Process]bool{}}
	d.view = view{disk: d}
	d.root = d.newInode(fs.ModeDir | 0o777)
	d.working, _ = os.Getwd() // failing that, relative names start at the root
	_ = d.MkdirAll(d.working, 0o777)
	return d
}

// ReadFile is os.ReadFile.
func (d *Disk) ReadFile(name string) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.find(name)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return append([]byte(nil), n.data...), nil
}

// WriteFile is os.WriteFile.
func (d *Disk) WriteFile(name string, data []byte) error { return d.write(name, os.O_TRUNC, data) }

// Append adds to a file, which it makes if need be.
func (d *Disk) Append(name string, data []byte) error { return d.write(name, os.O_APPEND, data) }

func (d *Disk) write(name string, flag int, data []byte) error {
	f, err := d.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(data)
	return err
}

// Touch sets when a file was last modified.
func (d *Disk) Touch(name string, modified time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.find(name)
	if err == nil {
		n.modified = modified
	}
	return pathError("chtimes", name, err)
}

// CutPower kills every process, and loses a random part of what any process has left unsynced:
// of each file its latest writes, and of each folder any of the changes to its names.
func (d *Disk) CutPower() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for p := range d.processes {
		p.die()
	}
	var alive []*inode
	d.root.crash(d.random, &alive)
	before := d.numbers
	d.numbers = map[uint64]*inode{}
	for _, n := range alive {
		if n.named = true; before[n.number] == n {
			d.numbers[n.number] = n
		}
	}
	for _, n := range alive {
		if before[n.number] != n {
			d.number(n) // it is back from the dead, and another may have taken its number
		}
	}
}

func (d *Disk) newInode(mode fs.FileMode) *inode {
	n := &inode{mode: mode, modified: time.Now(), named: true}
	if mode.IsDir() {
		n.names, n.syncedNames = map[string]*inode{}, map[string]*inode{}
	}
	d.number(n)
	return n
}

// number gives n the lowest number that is free.
func (d *Disk) number(n *inode) {
	n.number = 1
	for d.numbers[n.number] != nil {
		n.number++
	}
	d.numbers[n.number] = n
}

func (d *Disk) freeIfUnused(n *inode) {
	if !n.named && n.opens == 0 && d.numbers[n.number] == n {
		delete(d.numbers, n.number)
	}
}

// A place is a name in a folder.
type place struct {
	folder *inode // nil for the root
	name   string
	inode  *inode // nil if there is no such file
}

func (d *Disk) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(d.working, name)
}

// locate fails only if the folder of name is not there.
func (d *Disk) locate(name string) (place, error) {
	if name == "" {
		return place{}, syscall.ENOENT
	}
	at := place{inode: d.root}
	for part := range strings.SplitSeq(d.absolute(name), string(filepath.Separator)) {
		switch {
		case part == "":
		case at.inode == nil:
			return place{}, syscall.ENOENT
		case !at.inode.mode.IsDir():
			return place{}, syscall.ENOTDIR
		default:
			at = place{at.inode, part, at.inode.names[part]}
		}
	}
	return at, nil
}

func (d *Disk) find(name string) (*inode, error) {
	at, err := d.locate(name)
	if err == nil && at.inode == nil {
		return nil, syscall.ENOENT
	}
	return at.inode, err
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
