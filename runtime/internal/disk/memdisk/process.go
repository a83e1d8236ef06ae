package memdisk

import (
	"errors"
	"syscall"
)

// ErrKilled is the error of every operation of a process that has been killed.
var ErrKilled = errors.New("the process has been killed")

// A Process is the disk as one run of the program under test sees it.
type Process struct {
	view
	dead chan struct{}

	// These are guarded by the disk's lock.
	files      map[*file]bool
	killIn     int // changes; 0 for never
	pauseIn    int // operations; 0 for never
	paused     chan struct{}
	resumed    chan struct{}            // nil unless it is paused
	stuck      map[string]chan struct{} // by absolute name
	staleReads int
}

// Start returns a new process.
func (d *Disk) Start() *Process {
	d.mu.Lock()
	defer d.mu.Unlock()
	p := &Process{dead: make(chan struct{}), files: map[*file]bool{}, stuck: map[string]chan struct{}{}}
	p.view = view{d, p}
	d.processes[p] = true
	return p
}

// Kill closes the files of p, frees its locks, and fails all that it does from now on, or is
// waiting to do. What it has written stays, and stays unsynced.
func (p *Process) Kill() {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.die()
}

// KillAt kills p in place of its nth change from now, counting from 1. A change is whatever writes
// or syncs; of a write, a random part is done. Reads do not count, as they leave nothing behind.
func (p *Process) KillAt(n int) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.killIn = n
}

// Dead is closed when p has been killed.
func (p *Process) Dead() <-chan struct{} { return p.dead }

// PauseAt holds up the nth operation from now, counting from 1, and all others until Resume. The
// channel is closed when that begins. It lets a test change files between any two operations.
func (p *Process) PauseAt(n int) <-chan struct{} {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.pauseIn, p.paused = n, make(chan struct{})
	return p.paused
}

// Resume ends a pause, or calls off one that has not begun.
func (p *Process) Resume() {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	if p.resumed != nil {
		close(p.resumed)
	}
	p.pauseIn, p.resumed = 0, nil
}

// Stick makes writes to the files opened under a name wait until Unstick.
func (p *Process) Stick(name string) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	if path := p.disk.absolute(name); p.stuck[path] == nil {
		p.stuck[path] = make(chan struct{})
	}
}

// Unstick lets all writes go on.
func (p *Process) Unstick() {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	for _, freed := range p.stuck {
		close(freed)
	}
	clear(p.stuck)
}

// FailReads fails the next n reads of files that are open only for reading with ESTALE, as NFS may.
func (p *Process) FailReads(n int) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.staleReads = n
}

// OpenFiles returns how many files and locks p has not closed.
func (p *Process) OpenFiles() int {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	return len(p.files)
}

// The rest is called with the disk's lock held. A nil Process stands for everyone else, to whom
// nothing happens.

func (p *Process) die() {
	if !p.disk.processes[p] {
		return
	}
	delete(p.disk.processes, p)
	close(p.dead)
	for f := range p.files {
		f.release()
	}
}

// operate comes before each operation.
func (p *Process) operate() error {
	if p == nil {
		return nil
	}
	if countDown(&p.pauseIn) {
		p.resumed = make(chan struct{})
		close(p.paused)
	}
	return p.await(p.resumed)
}

// change comes before the moment at which an operation alters the disk.
func (p *Process) change() error {
	if p == nil || !countDown(&p.killIn) {
		return nil
	}
	p.die()
	return ErrKilled
}

func (p *Process) read() error {
	if p == nil || p.staleReads == 0 {
		return nil
	}
	p.staleReads--
	return syscall.ESTALE
}

// await waits for gate, unless that is nil, and fails if p is dead.
func (p *Process) await(gate <-chan struct{}) error {
	if gate != nil {
		p.disk.mu.Unlock()
		select {
		case <-gate:
		case <-p.dead:
		}
		p.disk.mu.Lock()
	}
	if !p.disk.processes[p] {
		return ErrKilled
	}
	return nil
}

// countDown reports whether n has just reached zero.
func countDown(n *int) bool {
	if *n == 0 {
		return false
	}
	*n--
	return *n == 0
}
