package engine

import (
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
)

// declareLookups tells the graph which of the chain's inputs fill lookups.
func (c *chain[K]) declareLookups() {
	for i, b := range c.Broadcasts {
		if name := b.base().lookup; name != "" {
			inlet := c.head.Inputs[1+i]
			inlet.Lookup = &flow.Lookup{Name: name, Node: c.head, Inlet: inlet, Refill: func(n *Node, from *flow.Inlet) flow.Refill {
				return b.refill(c.tasks[0], n, from, c.countTables)
			}}
		}
	}
}

// A refill gives each row to the table and to its old rows alike. Only so can it tell a key that is
// missing from one that a tombstone has deleted.
type refill[B any] struct {
	from    *flow.Input[B]
	put     func(B)
	table   BroadcastState
	swap    func() // the table's rows with the old ones
	changed func()
}

func (b *broadcastInput[C, B]) refill(task Task, n *Node, from *flow.Inlet, changed func()) flow.Refill {
	chain, table := task.(C), b.states[0]
	r := &refill[B]{from: flow.NewInput[B](n, from), table: table, swap: table.spare(), changed: changed}
	r.put = func(row B) { b.process(chain, row) }
	r.swap()
	changed()
	return r
}

func (r *refill[B]) Put(e *flow.Epoch, rows int) {
	for range 2 {
		for _, row := range r.from.Ready(e).Records[:rows] {
			r.put(row)
		}
		r.swap()
	}
	r.changed()
}

func (r *refill[B]) Missing() int {
	fresh := r.table.table.Len()
	r.swap()
	defer r.swap()
	return r.table.table.Len() - fresh
}
