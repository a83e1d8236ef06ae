package engine

import (
	"sort"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// A call places a call of a chain's first operator among those of all its subtasks.
type call[K comparable] struct {
	at    order.Position
	phase int32 // of its round, each of which follows all of the one before
	kind  callKind
	// order is when a timer was due, or a record's row above the number of a part of its call.
	order uint64
	key   K // of a timer, of OnEnd, or of a visit by ForEachKey
}

type callKind uint8

// These are in their order within a step.
const (
	clockFiring callKind = iota // of a processing timer that the wall clock has made due
	elementCall
	rowCall
	firing // of any other timer, or of OnEnd
)

const partBits = 32

func (c *call[K]) isFiring() bool { return c.kind == clockFiring || c.kind == firing }

// isVisit reports whether c is one of ForEachKey. The parts of an element's call take turns with those.
func (c *call[K]) isVisit() bool { return c.kind == elementCall && c.order%2 == 1 }

func (r *round[K]) rowKind() callKind {
	if r.kind == elementRound {
		return elementCall
	}
	return rowCall
}

func (r *round[K]) rowCall(e *flow.Epoch, row int32) call[K] {
	return call[K]{at: e.Positions[r.via[row]], kind: r.rowKind(), order: uint64(row) << partBits}
}

// rowPrecedes reports whether the call of a row is next, or comes before it.
func (r *round[K]) rowPrecedes(e *flow.Epoch, row int, next *call[K]) bool {
	if at := &e.Positions[r.via[row]]; !at.Ties(next.at) {
		return at.Before(next.at)
	}
	kind := r.rowKind()
	return kind < next.kind || kind == next.kind && uint64(row)<<partBits <= next.order
}

// precedes is the order of a sequential run.
func (c *chain[K]) precedes(a, b *call[K]) bool {
	switch {
	case a.phase != b.phase:
		return a.phase < b.phase
	case !a.at.Ties(b.at):
		return a.at.Before(b.at)
	case a.kind != b.kind:
		return a.kind < b.kind
	case a.order != b.order:
		return a.order < b.order
	}
	return c.key.Compare(a.key, b.key) < 0
}

// merging is the memory of merge. Its first two are indexed by a tag plus the number of calls.
type merging struct {
	ranks   []int32 // among all rows and calls
	newTags []int32 // a step for what is passed on
	places  []int32
	counts  []int32
}

// merge puts what a round has emitted up to cut on the chain's streams, in order, and keeps the rest.
func (c *chain[K]) merge(e *flow.Epoch, r *round[K], cut *call[K]) {
	c.takeHeld(e, r, cut)
	switch {
	case r.out.isEmpty():
	case len(r.lanes) == 1 && len(r.out.calls) == 0 && cut == nil && !r.resumed:
		for _, b := range r.out.every { // one lane has taken all the rows in order
			tags := b.Tags()
			for i, row := range tags {
				tags[i] = r.via[row]
			}
			b.Deliver(e, nil, len(tags))
		}
	default:
		offset := int32(len(r.out.calls))
		passing := c.rank(e, r, cut)
		for _, b := range r.out.every {
			r.deliverRanked(e, b, offset, passing)
		}
		c.holdRest(r)
	}
}

// rank fills in ranks and newTags, and returns how many ranks are passed on. Only the calls that
// are not stay listed.
func (c *chain[K]) rank(e *flow.Epoch, r *round[K], cut *call[K]) (passing int32) {
	calls, via := r.out.calls, r.via
	sorted := e.Sorter.Sort(len(calls), func(a, b int32) bool { return c.precedes(&calls[a], &calls[b]) })
	rowsPassing, callsPassing := len(via), len(calls)
	if cut != nil {
		rowsPassing = sort.Search(len(via), func(row int) bool { return !r.rowPrecedes(e, row, cut) })
		callsPassing = sort.Search(len(calls), func(i int) bool { return c.precedes(cut, &calls[sorted[i]]) })
	}

	r.ranks, r.newTags = order.Resize(r.ranks, len(calls)+len(via)), order.Resize(r.newTags, len(calls)+len(via))
	rowRanks, rowTags := r.ranks[len(calls):], r.newTags[len(calls):]
	copy(rowTags, via[:rowsPassing])
	copy(rowTags[rowsPassing:], e.Rows(len(via))[rowsPassing:])
	var kept []call[K]
	row, step := 0, int32(-1)
	for i, index := range sorted {
		next := &calls[index]
		for ; row < len(via); row++ {
			if at := &e.Positions[via[row]]; !at.Before(next.at) && (next.at.Before(*at) || !r.rowPrecedes(e, row, next)) {
				break // the positions nearly always decide, without a call
			}
			rowRanks[row] = int32(row + i)
		}
		slot := len(calls) + int(^index)
		r.ranks[slot] = int32(row + i)
		if i >= callsPassing {
			r.newTags[slot] = ^int32(len(kept))
			kept = append(kept, *next)
			continue
		}
		if step < 0 || e.Positions[step] != next.at {
			step = e.AddStep(next.at)
		}
		r.newTags[slot] = step
	}
	for ; row < len(via); row++ {
		rowRanks[row] = int32(row + len(calls))
	}
	r.out.calls = append(order.Reuse(calls), kept...)
	return int32(rowsPassing + callsPassing)
}

// deliverRanked sorts a buffer by rank, and passes on the records whose rank is below passing.
func (m *merging) deliverRanked(e *flow.Epoch, b flow.Buffer, offset, passing int32) {
	tags := b.Tags()
	m.places = order.Resize(m.places, len(tags))
	places, sorted, previous, n := m.places, true, int32(0), 0
	for i, tag := range tags {
		rank := m.ranks[tag+offset]
		tags[i], places[i] = m.newTags[tag+offset], rank
		sorted = sorted && previous <= rank
		previous = rank
		if rank < passing {
			n++
		}
	}
	if sorted {
		b.Deliver(e, nil, n)
		return
	}
	// This is a counting sort, which is stable.
	m.counts = order.Resize(m.counts, len(m.ranks))
	counts := m.counts
	clear(counts)
	for _, rank := range places {
		counts[rank]++
	}
	order.StartsOf(counts)
	for i, rank := range places {
		places[i] = counts[rank]
		counts[rank]++
	}
	b.Deliver(e, places, n)
}
