package order

import (
	"math"

	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A Position places a step in the one order that every run follows. A step is a source record, or
// the timers of one instant, with all that follows from it.
type Position struct {
	Time Instant
	// Place is a partition's number above its line. Partitions are numbered from 1 in tie order.
	Place uint64
	// Own is the time of a late record, which decides its windows, or else 0. It has no part in the order.
	Own Instant
}

// The parts of a Place, and the two places that are no record's.
const (
	LineBits = 44
	LastLine = 1<<LineBits - 1

	BeforeRecords = 0              // processing timers
	AfterRecords  = math.MaxUint64 // event timers, and the end of input
)

// Last comes after every step.
var Last = Position{Time: Never, Place: AfterRecords}

// EndOf returns the position that follows the records of an instant.
func EndOf(i Instant) Position { return Position{Time: i, Place: AfterRecords} }

// Before reports whether p precedes q.
func (p Position) Before(q Position) bool {
	return p.Time < q.Time || p.Time == q.Time && p.Place < q.Place
}

// Ties reports whether p and q are the same step.
func (p Position) Ties(q Position) bool { return p.Time == q.Time && p.Place == q.Place }

// Next returns the first position after p, or Last.
func (p Position) Next() Position {
	switch {
	case p.Place != AfterRecords:
		return Position{Time: p.Time, Place: p.Place + 1}
	case p.Time != Never:
		return Position{Time: p.Time + 1}
	}
	return Last
}

// Earlier returns whichever of p and q comes first.
func Earlier(p, q Position) Position {
	if q.Before(p) {
		return q
	}
	return p
}

// Partition returns the number of the partition of a record's position.
func (p Position) Partition() uint64 { return p.Place >> LineBits }

// Line returns the line or offset of a record's position.
func (p Position) Line() int64 { return int64(p.Place & LastLine) }

// Put writes the distance from previous to p, which is short between neighbours.
func (p Position) Put(w *wire.Writer, previous Position) {
	w.Int64(int64(p.Time - previous.Time))
	w.Int64(int64(p.Place - previous.Place))
	w.Int64(int64(p.Own))
}

// GetPosition reads what Put wrote.
func GetPosition(r *wire.Reader, previous Position) Position {
	return Position{previous.Time + Instant(r.Int64()), previous.Place + uint64(r.Int64()), Instant(r.Int64())}
}
