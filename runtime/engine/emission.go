package engine

import (
	"slices"
	"sort"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// An emission is what lanes have emitted, one lane after another. A record's tag is as Subtask.Call.
type emission[K comparable] struct {
	every   []flow.Buffer // for each of the chain's Outputs
	buffers []flow.Buffer // those that nodes read, which are the same with taps or without
	calls   []call[K]
}

func (m *emission[K]) prepare(outputs []flow.AnyStream) {
	for _, s := range outputs[len(m.every):] {
		m.every = append(m.every, s.NewBuffer())
		if !s.Describe().OnlyTapped {
			m.buffers = append(m.buffers, m.every[len(m.every)-1])
		}
	}
}

func (m *emission[K]) isEmpty() bool {
	return !slices.ContainsFunc(m.every, func(b flow.Buffer) bool { return len(b.Tags()) > 0 })
}

// absorb moves all of other to the end.
func (m *emission[K]) absorb(other *emission[K]) {
	for i, b := range other.every {
		m.absorbRecords(i, b, len(b.Tags()), len(m.calls))
	}
	m.calls = append(m.calls, other.calls...)
	other.calls = order.Reuse(other.calls)
}

// absorbRecords moves the first n records of from, whose calls are to be listed shift places later.
func (m *emission[K]) absorbRecords(output int, from flow.Buffer, n, shift int) {
	tags := from.Tags()[:n]
	for i, tag := range tags {
		if tag < 0 {
			tags[i] -= int32(shift)
		}
	}
	m.every[output].Absorb(from, n)
}

// A heldRun is what lay beyond the cut after one slice. It is in order, so that each later slice
// takes its part from the front, and does not sort the rest again.
type heldRun[K comparable] struct {
	emission[K]
	taken int // of calls
}

func (c *chain[K]) holdRest(r *round[K]) {
	if r.out.isEmpty() {
		return
	}
	var run heldRun[K]
	run.prepare(c.outputs)
	run.absorb(&r.out)
	r.held = append(r.held, run)
}

// takeHeld puts what is held, up to cut if there is one, in front of what the last slice has emitted.
func (c *chain[K]) takeHeld(e *flow.Epoch, r *round[K], cut *call[K]) {
	if len(r.held) == 0 {
		return
	}
	r.out, r.spare = r.spare, r.out
	r.out.prepare(c.outputs)
	for i := range r.held {
		run := &r.held[i]
		for output, b := range run.every {
			tags := b.Tags()
			n := sort.Search(len(tags), func(i int) bool {
				if tags[i] < 0 {
					return cut != nil && c.precedes(cut, &run.calls[^tags[i]])
				}
				return cut != nil && !r.rowPrecedes(e, int(tags[i]), cut)
			})
			r.out.absorbRecords(output, b, n, len(r.out.calls)-run.taken)
		}
		for ; run.taken < len(run.calls) && (cut == nil || !c.precedes(cut, &run.calls[run.taken])); run.taken++ {
			r.out.calls = append(r.out.calls, run.calls[run.taken])
		}
	}
	r.held = slices.DeleteFunc(r.held, func(run heldRun[K]) bool { return run.isEmpty() })
	r.out.absorb(&r.spare)
}
