package runtime

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/panics"
)

// NotImplemented is the error of a stub that has not been filled in.
func NotImplemented(file string) error {
	return fmt.Errorf("not implemented yet: fill in the stub in %s", file)
}

// A failure keeps the error of the earliest step.
type failure struct {
	epoch atomic.Int64 // math.MaxInt64 while there is none

	mu  sync.Mutex
	at  position
	err error
}

func (f *failure) happened() bool { return f.epoch.Load() != math.MaxInt64 }

func (f *failure) error() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// abort stops the run at once, for a failure that belongs to no step.
func (r *run) abort(err error) {
	if !r.failure.happened() {
		r.fail(-1, position{}, err)
	}
	r.cancel()
}

// fail stops the run at a step of e. Earlier steps still run, and may fail in turn.
func (e *epoch) fail(at position, err error) {
	if at.before(e.limit) {
		e.limit = at
	}
	e.run.fail(e.number, at, err)
}

func (r *run) fail(epoch int64, at position, err error) {
	f := &r.failure
	f.mu.Lock()
	defer f.mu.Unlock()
	if first := f.epoch.Load(); epoch < first || epoch == first && at.before(f.at) {
		f.at, f.err = at, err
		f.epoch.Store(epoch)
	}
	r.feeder.wake()
}

// failIn is fail for an error of a node, which the message names along with the input.
func (e *epoch) failIn(n *Node, at position, err error) {
	e.fail(at, fmt.Errorf("%s: %w", e.run.feeder.describe(at), n.blame(err)))
}

// A keyFault is a failed call in a keyed chain. One step may fail for several keys, on any of the
// subtasks, so each has its turn before the fault that a sequential run would meet is reported.
type keyFault[K comparable] struct {
	node *Node
	at   position
	row  int32 // math.MaxInt32 for a firing
	key  K     // of a firing
	err  error
}

func (k *Keys[K, S]) fail(n *Node, at position, err error) {
	f := &keyFault[K]{node: n, at: at, row: k.Step, err: err}
	if k.Step < 0 {
		f.row, f.key, f.err = math.MaxInt32, k.Current.Key, fmt.Errorf("key %v: %w", k.Current.Key, err)
	}
	if k.inRound {
		k.fault = f
	} else {
		k.epoch.failIn(n, at, f.err)
	}
}

func (c *keyedChain[In, K, S]) reportFaults(e *epoch, calls *round[K]) {
	slices.SortFunc(calls.faults, func(a, b *keyFault[K]) int {
		return cmp.Or(cmp.Compare(a.row, b.row), c.keyed.Key.Compare(a.key, b.key))
	})
	for _, f := range calls.faults {
		e.failIn(f.node, f.at, f.err)
	}
	calls.faults = nil
}

// A nodeError is an error that one node is to blame for.
type nodeError struct {
	node *Node
	err  error
}

func (n *Node) blame(err error) error { return &nodeError{n, err} }

func (e *nodeError) Unwrap() error { return e.err }

func (e *nodeError) Error() string {
	role := "operator"
	if e.node.Kind == "source" || e.node.Kind == "sink" {
		role = e.node.Kind
	}
	return fmt.Sprintf("%s %s: %v", role, e.node.Name, e.err)
}

// guard calls user code and turns its panic into an error.
func guard(call func() error) (err error) {
	defer panics.Catch(&err)
	return call()
}
