package flow

import (
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/internal/show"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// An Input is the records that wait at an Inlet. It gives them out by step and, within a step, by
// stream, and only once no earlier one can come. It leaves out those that follow a failure.
type Input[T any] struct {
	rank    *int
	streams []*Stream[T]
	queues  Local[queue[T]]
	unsaved bool
}

// A queue shares the memory of its streams' batches for as long as it can.
type queue[T any] struct {
	pending       []Batch[T] // for each stream
	spills        []spill[T] // what follows each of those
	ready         Batch[T]
	merged, spare Batch[T]
}

// A Queue is an Input of any record type.
type Queue interface {
	// Steps returns the steps of the records that are ready. Their numbers in it are called rows.
	Steps(e *Epoch) []int32
	// Next returns the first position that a record after the first n rows can have, or order.Last.
	Next(e *Epoch, n int) order.Position
	// Consume drops the first n rows.
	Consume(e *Epoch, n int)

	// Show returns a row for a message, and AppendJSON appends the first n, one on each line.
	Show(e *Epoch, row int) string
	AppendJSON(e *Epoch, dst []byte, n int) []byte

	// PutRows writes rows with their positions, for another process.
	PutRows(e *Epoch, w *wire.Writer, rows []int32)
	// GetRows adds what PutRows wrote as if it had come on one of the streams. It returns their steps.
	GetRows(e *Epoch, r *wire.Reader, stream int) []int32

	save(e *Epoch, w *wire.Writer)
	load(e *Epoch, r *wire.Reader)
	markSteps(e *Epoch, live []bool)
}

// NewInput has this process read an inlet of n, whose streams generated code has declared with type T.
func NewInput[T any](n *Node, inlet *Inlet) *Input[T] {
	var streams []*Stream[T]
	for _, s := range inlet.From {
		streams = append(streams, s.(*Stream[T]))
	}
	in := newInput(&n.Rank, streams...)
	inlet.Queue = in
	return in
}

func newInput[T any](rank *int, streams ...*Stream[T]) *Input[T] {
	g := streams[0].node.Graph
	in := &Input[T]{rank: rank, streams: streams}
	in.queues = NewLocal(g, func(q *queue[T]) {
		clear(q.pending)
		for i := range q.spills {
			q.spills[i].clear()
		}
		q.ready = Batch[T]{}
	})
	for i, s := range streams {
		s.readers = append(s.readers, reader[T]{in, i})
	}
	g.queues = append(g.queues, in)
	return in
}

func (in *Input[T]) queue(e *Epoch) *queue[T] {
	q := in.queues.Of(e)
	if q.pending == nil {
		q.pending = make([]Batch[T], len(in.streams))
		q.spills = make([]spill[T], len(in.streams))
	}
	return q
}

// Pending returns the records of one of the streams that are not yet ready, for the caller to add to.
func (in *Input[T]) Pending(e *Epoch, stream int) *Batch[T] { return &in.queue(e).pending[stream] }

func (in *Input[T]) push(e *Epoch, stream int, b Batch[T]) {
	b = b.Slice(0, e.CountBefore(b.Steps, e.Limit(*in.rank)))
	q := in.queue(e)
	switch pending, spill := &q.pending[stream], &q.spills[stream]; {
	case b.Len() == 0:
	case !spill.isEmpty(), e.forced && pending.Len() > 0:
		e.abortOn(spill.push(e, in.streams[stream].Codec, b))
	case pending.Len() == 0:
		*pending = b
	default:
		pending.append(b)
	}
}

// frontier returns the first step at which a stream may add to what is pending.
func (in *Input[T]) frontier(e *Epoch, q *queue[T], stream int) order.Position {
	if spill := &q.spills[stream]; !spill.isEmpty() {
		return spill.batches[0].first
	}
	return in.streams[stream].frontier(e)
}

// Ready returns the records that may be processed now. They stay until they are consumed.
func (in *Input[T]) Ready(e *Epoch) Batch[T] {
	q := in.queue(e)
	if q.ready.Len() == 0 {
		in.merge(e, q)
	}
	return q.ready.Slice(0, e.CountBefore(q.ready.Steps, e.Limit(*in.rank)))
}

// Unconsumed returns the records that Ready has returned, even if a failure has made some needless since.
func (in *Input[T]) Unconsumed(e *Epoch) []T { return in.queue(e).ready.Records }

func (in *Input[T]) merge(e *Epoch, q *queue[T]) {
	// Of the step at the frontier, the streams after the first that is unfinished must wait.
	frontier, unfinished := order.Last, 0
	for i, s := range in.streams {
		if q.pending[i].Len() == 0 && !q.spills[i].isEmpty() {
			next, err := q.spills[i].pop(e, s.Codec)
			q.pending[i] = next
			e.abortOn(err)
		}
		if at := in.frontier(e, q, i); at.Before(frontier) {
			frontier, unfinished = at, i
		}
	}
	parts := 0
	for i := range q.pending {
		pending, bound := &q.pending[i], frontier
		if i <= unfinished {
			bound = frontier.Next()
		}
		n := e.CountBefore(pending.Steps, bound)
		if n == 0 {
			continue
		}
		part := pending.Slice(0, n)
		pending.Records, pending.Steps = pending.Records[n:], pending.Steps[n:]
		parts++
		switch parts {
		case 1:
			q.ready = part
		case 2:
			q.merged.empty()
			q.merged.append(q.ready)
			fallthrough
		default:
			q.merged.append(part)
		}
	}
	if parts > 1 {
		q.merged.Sort(e, &q.spare)
		q.ready = q.merged
	}
}

// Steps implements Queue.
func (in *Input[T]) Steps(e *Epoch) []int32 { return in.Ready(e).Steps }

// Next implements Queue.
func (in *Input[T]) Next(e *Epoch, n int) order.Position {
	q, next := in.queue(e), order.Last
	if n < q.ready.Len() {
		next = e.Positions[q.ready.Steps[n]]
	} else {
		for i := range in.streams {
			next = order.Earlier(next, in.frontier(e, q, i))
			if steps := q.pending[i].Steps; len(steps) > 0 {
				next = order.Earlier(next, e.Positions[steps[0]])
			}
		}
	}
	if !next.Before(e.Limit(*in.rank)) {
		return order.Last
	}
	return next
}

// Consume implements Queue.
func (in *Input[T]) Consume(e *Epoch, n int) {
	q := in.queue(e)
	q.ready = q.ready.Slice(n, q.ready.Len())
}

// Show implements Queue.
func (in *Input[T]) Show(e *Epoch, row int) string {
	return in.streams[0].Show(in.Unconsumed(e)[row])
}

// AppendJSON implements Queue.
func (in *Input[T]) AppendJSON(e *Epoch, dst []byte, n int) []byte {
	return show.AppendLines(dst, in.streams[0].shownCodec(), in.Unconsumed(e)[:n])
}

// PutRows implements Queue.
func (in *Input[T]) PutRows(e *Epoch, w *wire.Writer, rows []int32) {
	w.Len(len(rows))
	in.put(e, w, in.queue(e).ready, rows)
}

// put returns the position of the last row.
func (in *Input[T]) put(e *Epoch, w *wire.Writer, b Batch[T], rows []int32) (previous order.Position) {
	put := in.streams[0].Codec.Put
	for _, row := range rows {
		at := e.Positions[b.Steps[row]]
		at.Put(w, previous)
		put(w, b.Records[row])
		previous = at
	}
	return previous
}

// GetRows implements Queue.
func (in *Input[T]) GetRows(e *Epoch, r *wire.Reader, stream int) []int32 {
	return in.streams[0].GetRows(e, r, in.Pending(e, stream))
}

// GetRows adds to b what a Queue's PutRows wrote, and returns the steps. Each row gets one of its own.
func (s *Stream[T]) GetRows(e *Epoch, r *wire.Reader, b *Batch[T]) []int32 {
	first, n := b.Len(), r.Len()
	b.Records, b.Steps = slices.Grow(b.Records, n), slices.Grow(b.Steps, n)
	var at order.Position
	for range n {
		at = order.GetPosition(r, at)
		b.Add(s.Codec.Get(r), e.AddStep(at))
	}
	return b.Steps[first:]
}

func (in *Input[T]) save(e *Epoch, w *wire.Writer) {
	if in.unsaved {
		return
	}
	q := in.queue(e)
	in.PutRows(e, w, e.Rows(q.ready.Len()))
	for i, b := range q.pending {
		w.Len(b.Len() + q.spills[i].rows())
		last := in.put(e, w, b, e.Rows(b.Len()))
		e.abortOn(q.spills[i].save(w, last))
	}
}

func (in *Input[T]) load(e *Epoch, r *wire.Reader) {
	if in.unsaved {
		return
	}
	in.streams[0].GetRows(e, r, &in.queue(e).ready)
	for i := range in.streams {
		in.GetRows(e, r, i)
	}
}

func (in *Input[T]) markSteps(e *Epoch, live []bool) {
	q := in.queue(e)
	for _, b := range append([]Batch[T]{q.ready}, q.pending...) {
		for _, step := range b.Steps {
			live[step] = true
		}
	}
}
