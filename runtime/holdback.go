package runtime

import (
	"container/heap"
	"sort"
	"sync/atomic"
)

// A holdback keeps a timed source's records until nothing earlier can come.
// Only take runs in the order of epochs; sorting before it and merging after it run in parallel.
type holdback[T any] struct {
	out  *Stream[T]
	runs minHeap[heldRun[T]]
	size atomic.Int64

	prepared []heldRun[T]   // for each worker, its epoch's block
	taken    [][]heldRun[T] // for each worker, what its epoch releases
}

// A heldRun is records in order. Its arrays never change, so epochs can share them.
type heldRun[T any] struct {
	records   []T
	positions []position
}

func (a heldRun[T]) Precedes(b heldRun[T]) bool { return a.positions[0].before(b.positions[0]) }

func (h *holdback[T]) allocate(workers int) {
	h.prepared, h.taken = make([]heldRun[T], workers), make([][]heldRun[T], workers)
}

// prepare sorts the records of a block. Those with the zero position are left out.
func (h *holdback[T]) prepare(e *epoch, records []T, positions []position) {
	order := e.sorter.byTime(positions)
	run := heldRun[T]{make([]T, len(order)), make([]position, len(order))}
	for i, from := range order {
		run.records[i], run.positions[i] = records[from], positions[from]
	}
	h.prepared[e.worker] = run
}

func (h *holdback[T]) add(run heldRun[T]) {
	if len(run.records) > 0 {
		heap.Push(&h.runs, run)
		h.size.Add(int64(len(run.records)))
	}
}

// take adds the epoch's own run, and sets aside all that horizon has reached.
func (h *holdback[T]) take(e *epoch, horizon position) {
	h.add(h.prepared[e.worker])
	h.prepared[e.worker] = heldRun[T]{}
	for len(h.runs) > 0 && !horizon.before(h.runs[0].positions[0]) {
		run := h.runs[0]
		n := sort.Search(len(run.positions), func(i int) bool { return horizon.before(run.positions[i]) })
		h.taken[e.worker] = append(h.taken[e.worker], heldRun[T]{run.records[:n], run.positions[:n]})
		h.size.Add(int64(-n))
		if n == len(run.records) {
			heap.Pop(&h.runs)
		} else {
			h.runs[0] = heldRun[T]{run.records[n:], run.positions[n:]}
			heap.Fix(&h.runs, 0)
		}
	}
}

// release merges what take set aside onto the stream.
func (h *holdback[T]) release(e *epoch) {
	taken := h.taken[e.worker]
	for _, run := range taken {
		h.emit(e, run)
	}
	if len(taken) > 1 {
		h.out.batch(e).sort(e)
	}
	clear(taken)
	h.taken[e.worker] = taken[:0]
}

func (h *holdback[T]) emit(e *epoch, run heldRun[T]) {
	out := *h.out.batch(e)
	out.Records = append(out.Records, run.records...)
	for _, at := range run.positions {
		out.Steps = append(out.Steps, e.addStep(at))
	}
	*h.out.batch(e) = out
	h.out.records.Add(int64(len(run.records)))
}

// visit reports whether yield took every position.
func (h *holdback[T]) visit(yield func(position) bool) bool {
	for _, run := range h.runs {
		for _, at := range run.positions {
			if !yield(at) {
				return false
			}
		}
	}
	return true
}
