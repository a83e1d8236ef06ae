package runtime

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/streamgen-dev/streamgen/runtime/internal/panics"
	"github.com/streamgen-dev/streamgen/runtime/state"
)

// A Subtask is one parallel instance of a chain. Generated chains embed it.
// One goroutine at a time uses it.
type Subtask struct {
	_ [64]byte // keeps the fields below off the cache line of another subtask

	Step     int32 // tags the records emitted now
	Operator int32 // which of the chain's operators is running, for a panic to name
	Stopped  bool  // an operator has failed
	Solo     bool  // a harness drives one operator, which must not call the next
	Keeper   state.Keeper

	muted bool // Stopped is set only so that nothing is emitted
	epoch *epoch
	// In a keyed chain, Step is an index into via, or the complement of a timer's step.
	via       []int32
	gate      gate
	busy      activity
	operators []*Node
	ports     []port
	instances []instance
	forecasts []any // of the chain's input type

	onBroadcastChange func() error
	broadcastVersion  uint64
	failKeyed         func(n *Node, at position, err error) // nil in an unkeyed chain
}

func (s *Subtask) subtask() *Subtask { return s }

// Context returns the context of the run.
func (s *Subtask) Context() context.Context { return s.epoch.run.ctx }

// Timestamp returns the event time of the current step.
func (s *Subtask) Timestamp() time.Time { return s.position().time.time() }

// ProcessingTime returns the clock that processing timers go by. It is read once an epoch, so a
// replay of the journal sees the same times.
func (s *Subtask) ProcessingTime() time.Time { return s.epoch.now.time() }

func (s *Subtask) position() position {
	step := s.Step
	if step < 0 {
		step = ^step
	} else if s.via != nil {
		step = s.via[step]
	}
	return s.epoch.positions[step]
}

// Fail stops the run with an error of one of the chain's operators.
func (s *Subtask) Fail(operator int32, err error) { s.failAt(s.position(), operator, err) }

func (s *Subtask) failAt(at position, operator int32, err error) {
	if s.Stopped && !s.muted {
		return
	}
	s.Stopped, s.muted = true, false
	if s.failKeyed != nil {
		s.failKeyed(s.operators[operator], at, err)
	} else {
		s.epoch.failIn(s.operators[operator], at, err)
	}
}

// visit runs work with the subtask's outputs bound to the batches of e.
func (s *Subtask) visit(e *epoch, work func()) {
	if s.Stopped || e.abandoned() {
		return
	}
	s.busy.begin()
	defer s.busy.end()
	s.epoch, s.via = e, nil
	for _, p := range s.ports {
		p.bind(e)
	}
	defer func() {
		if value := recover(); value != nil {
			s.Fail(s.Operator, panics.Error(value))
		}
		for _, p := range s.ports {
			p.unbind(e)
		}
	}()
	work()
}

// noticeBroadcast calls OnBroadcastChange if that is due. The step must be set.
func (s *Subtask) noticeBroadcast(version uint64) {
	if s.onBroadcastChange == nil || s.broadcastVersion == version {
		return
	}
	s.broadcastVersion, s.Operator = version, 0
	if err := s.onBroadcastChange(); err != nil {
		s.Fail(0, fmt.Errorf("OnBroadcastChange: %w", err))
	}
}

// An Output is a subtask's end of a stream.
type Output[T any] struct {
	Batch[T]       // takes the records that another chain or a sink reads
	Count    int64 // of all records, also those passed on by a direct call
	stream   *Stream[T]
}

type port interface {
	bind(e *epoch)
	unbind(e *epoch)
	pending() int
	target() stream
}

// Connect makes out an output of s.
func Connect[T any](s *Subtask, out *Output[T], to *Stream[T]) {
	out.stream = to
	s.ports = append(s.ports, out)
}

func (o *Output[T]) bind(e *epoch) { o.Batch = *o.stream.batch(e) }

func (o *Output[T]) unbind(e *epoch) {
	*o.stream.batch(e) = o.Batch
	o.stream.records.Add(o.Count)
	o.Batch, o.Count = Batch[T]{}, 0
}

func (o *Output[T]) pending() int { return len(o.Steps) }

func (o *Output[T]) target() stream { return o.stream }

// An instance is a value of the user's type for an operator.
type instance struct {
	node   *Node
	value  any
	opened bool
}

// NewOperator returns an instance of the user's type for n, which s opens and closes.
func NewOperator[Op any](s *Subtask, n *Node) *Op {
	op := new(Op)
	if h := n.graph.options.harness; h != nil {
		if n != h.node {
			return op
		}
		op = h.operator.(*Op)
	}
	s.instances = append(s.instances, instance{node: n, value: op})
	return op
}

// BroadcastOperator sets *op, unless another subtask has, to the instance that takes n's broadcast input.
func BroadcastOperator[Op any](s *Subtask, n *Node, op **Op) {
	if *op != nil {
		return
	}
	*op = new(Op)
	if h := n.graph.options.harness; h != nil {
		**op = *h.operator.(*Op)
	}
	s.instances = append(s.instances, instance{node: n, value: *op})
}

// WatchBroadcast arranges for the OnBroadcastChange of op, if it has one, to be called with view.
func WatchBroadcast[Op, View any](s *Subtask, op *Op, view View) {
	if watcher, ok := any(op).(interface{ OnBroadcastChange(View) error }); ok {
		s.onBroadcastChange = func() error { return watcher.OnBroadcastChange(view) }
	} else if _, ok := reflect.TypeOf(op).MethodByName("OnBroadcastChange"); ok {
		s.onBroadcastChange = func() error { return errWrongSignature }
	}
}

// An optional method may have been added since generate, which checks signatures, last ran.
var errWrongSignature = errors.New("the method has the wrong signature; go generate says what is expected")

func (i *instance) open(ctx context.Context) error {
	opener, opens := i.value.(interface{ Open(context.Context) error })
	if _, named := reflect.TypeOf(i.value).MethodByName("Open"); named && !opens {
		return i.node.blame(fmt.Errorf("%s: %w", "Open", errWrongSignature))
	}
	_, closes := i.value.(interface{ Close() error })
	if _, named := reflect.TypeOf(i.value).MethodByName("Close"); named && !closes {
		return i.node.blame(fmt.Errorf("%s: %w", "Close", errWrongSignature))
	}
	if opens {
		if err := guard(func() error { return opener.Open(ctx) }); err != nil {
			return i.node.blame(fmt.Errorf("%s: %w", "Open", err))
		}
	}
	i.opened = true
	return nil
}

func (i *instance) close() error {
	closer, closes := i.value.(interface{ Close() error })
	if !closes || !i.opened {
		return nil
	}
	i.opened = false
	if err := guard(closer.Close); err != nil {
		return i.node.blame(fmt.Errorf("%s: %w", "Close", err))
	}
	return nil
}
