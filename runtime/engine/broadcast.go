package engine

import (
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
)

// A BroadcastInput writes state that every subtask of an operator reads.
type BroadcastInput interface {
	start(reader *Node, inlet *flow.Inlet)
	// apply passes the elements at rows to task, calling after after each, and returns how many it has.
	apply(task Task, rows []int32, leads bool, after func()) (done int)
	refill(task Task, n *Node, from *flow.Inlet, changed func()) flow.Refill
	base() *broadcastBase
}

type broadcastBase struct {
	lookup   string // empty for the operator's own broadcast input
	keyField string // of a lookup, unless its key is a struct
	states   []BroadcastState
	inlet    *flow.Inlet
	counts   flow.LookupCounts
}

type broadcastInput[C Task, B any] struct {
	broadcastBase
	from    *flow.Input[B]
	process func(C, B) (replaced bool)
}

// Broadcast returns an input whose elements go to process, which writes states.
func Broadcast[C Task, B any](process func(C, B), states ...BroadcastState) BroadcastInput {
	return &broadcastInput[C, B]{
		broadcastBase: broadcastBase{states: states},
		process: func(task C, element B) bool {
			process(task, element)
			return false
		},
	}
}

// Lookup returns an input whose rows go to put, which reports whether one replaced another in table.
func Lookup[C Task, B any](put func(C, B) bool, table BroadcastState, keyField string) BroadcastInput {
	return &broadcastInput[C, B]{
		broadcastBase: broadcastBase{lookup: table.name, keyField: keyField, states: []BroadcastState{table}},
		process:       put,
	}
}

func (b *broadcastBase) base() *broadcastBase { return b }

func (b *broadcastInput[C, B]) start(reader *Node, inlet *flow.Inlet) {
	b.inlet = inlet
	b.from = flow.NewInput[B](reader, inlet)
}

func (b *broadcastInput[C, B]) apply(task Task, rows []int32, leads bool, after func()) int {
	chain, s := task.(C), task.subtask()
	elements := b.from.Unconsumed(s.epoch)
	for i, row := range rows {
		if !s.Begin(row) {
			return i
		}
		s.Operator = headOperator
		s.mute(!leads)
		if !leads {
			s.uncounted(func() { b.process(chain, elements[row]) })
		} else if b.process(chain, elements[row]) {
			b.counts.Replaced.Add(1)
		}
		s.mute(false)
		after()
	}
	return len(rows)
}

// tables is a chain's broadcast state, which an epoch writes only when it has the chain to itself.
type tables struct {
	tasks    []Task
	entrance order.Gate // an epoch stays inside until it has applied its last element
	version  uint64     // changes with the state
	entries  atomic.Int64
}

// broadcasting is how far an epoch has come with the broadcast inputs.
type broadcasting struct {
	alone    bool // no earlier epoch is in the chain
	cleared  bool // the tables that it reloads have been emptied
	left     bool // it has passed the entrance
	elements uint64
}

// nextElement returns the first position at which an element may come, and its input; of equals,
// the first listed.
func (c *chain[K]) nextElement(e *flow.Epoch, p *broadcasting) (next order.Position, input int) {
	next = order.Last
	if len(c.Broadcasts) == 0 || p.left {
		return next, 0
	}
	e.Wait(&c.entrance, e.Number)
	reloads := false
	for i, b := range c.Broadcasts {
		inlet := b.base().inlet
		reloads = reloads || !p.cleared && e.Reloads(inlet)
		if at := inlet.Queue.Next(e, 0); at.Before(next) {
			next, input = at, i
		}
	}
	if !p.alone && (reloads || next != order.Last) {
		c.awaitEarlier(e)
		p.alone = true
	}
	if reloads {
		c.clearReloaded(e)
		p.cleared = true
	}
	if next == order.Last {
		c.passEntrance(e, p)
	}
	return next, input
}

func (c *chain[K]) passEntrance(e *flow.Epoch, p *broadcasting) {
	if len(c.Broadcasts) > 0 && !p.left {
		e.Wait(&c.entrance, e.Number)
		c.entrance.Pass()
		p.left = true
	}
}

// elementsBefore returns the steps of the elements of an input that can be applied in a row: those
// of one instant, with no record and no other input's element between them.
func (c *chain[K]) elementsBefore(e *flow.Epoch, input int, nextRow order.Position) []int32 {
	if len(c.Broadcasts) == 0 {
		return nil
	}
	steps := c.Broadcasts[input].base().inlet.Queue.Steps(e)
	if len(steps) == 0 {
		return nil
	}
	bound := order.Earlier(nextRow, order.EndOf(e.Positions[steps[0]].Time)).Next()
	for i, b := range c.Broadcasts {
		if other := b.base().inlet.Queue.Next(e, 0); i < input {
			bound = order.Earlier(bound, other)
		} else if i > input {
			bound = order.Earlier(bound, other.Next())
		}
	}
	return steps[:min(e.CountBefore(steps, bound), maxRoundRows)]
}

// applyElements leaves those that it has no room for to another round. So no checkpoint holds half of one.
func (c *chain[K]) applyElements(l *lane[K]) {
	r := l.round
	done := c.Broadcasts[r.input].apply(c.tasks[l.index], l.rows, c.peers.Leads(), l.endCall)
	if !l.halted {
		r.via = r.via[:done]
	}
	l.done = true
}

func (c *chain[K]) clearReloaded(e *flow.Epoch) {
	for _, b := range c.Broadcasts {
		if e.Reloads(b.base().inlet) {
			for _, s := range b.base().states {
				s.table.Clear()
			}
		}
	}
	c.countTables()
}

func (c *chain[K]) countTables() {
	version, entries := uint64(0), 0
	for _, b := range c.Broadcasts {
		for _, s := range b.base().states {
			version += s.table.Version()
			entries += s.table.Len()
		}
	}
	c.version = version
	c.entries.Store(int64(entries))
}
