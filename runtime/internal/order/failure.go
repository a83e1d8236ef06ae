package order

import (
	"sync"
	"sync/atomic"
)

// A Fault is an error at a step.
type Fault struct {
	Epoch int64 // -1 if it belongs to no step, and so stops everything
	At    Position
	Rank  int // of the node at fault, in the order in which a step passes through the nodes
	Err   error
}

// Before reports whether a sequential run would meet f first. Any fault comes before nil.
func (f *Fault) Before(g *Fault) bool {
	switch {
	case g == nil:
		return true
	case f.Epoch != g.Epoch:
		return f.Epoch < g.Epoch
	case !f.At.Ties(g.At):
		return f.At.Before(g.At)
	}
	return f.Rank < g.Rank
}

// A Failure keeps the earliest fault of a run. It is safe for concurrent use.
type Failure struct {
	mu    sync.Mutex
	first atomic.Pointer[Fault]
}

// Add keeps fault if it is the earliest so far.
func (f *Failure) Add(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if fault.Before(f.First()) {
		f.first.Store(&fault)
	}
}

// First returns nil if nothing has failed.
func (f *Failure) First() *Fault { return f.first.Load() }

// Err returns the error of the first fault, if any.
func (f *Failure) Err() error {
	if fault := f.First(); fault != nil {
		return fault.Err
	}
	return nil
}

// Limit returns the first step of an epoch that the node of a rank need not run. Nodes that precede
// the fault still run its step, since they might fail in it too.
func (f *Failure) Limit(epoch int64, rank int) Position {
	switch fault := f.First(); {
	case fault == nil || epoch < fault.Epoch:
		return Last
	case epoch > fault.Epoch:
		return Position{}
	case rank < fault.Rank:
		return fault.At.Next()
	default:
		return fault.At
	}
}
