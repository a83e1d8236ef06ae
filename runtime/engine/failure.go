package engine

import (
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/show"
)

// explain returns the error of a lane's failed call, with its place, its key and its record.
func (c *chain[K]) explain(e *flow.Epoch, l *lane[K], failure failedCall) error {
	call, n, err := &l.failed.call, c.Operators[failure.operator], failure.err
	if call.isFiring() || call.isVisit() {
		err = fmt.Errorf("key %s: %w", show.Brief(c.key.Codec, call.key), err)
	}
	err = e.Describe(failure.at, n.Blame(err))
	if record := c.showInput(e, l, n); record != "" && !failure.noRecord {
		err = show.WithRecord(err, record)
	}
	return err
}

// showInput returns the record that n has in the lane's failed call, or "" if it has none.
func (c *chain[K]) showInput(e *flow.Epoch, l *lane[K], n *Node) string {
	for n != c.head {
		from := n.Inputs[0].From[0]
		if n = from.Node(); n.Kind != KindFilter { // which passes on its own input
			return l.portTo(from).showCurrent()
		}
	}
	if call := &l.failed.call; !call.isFiring() {
		return c.queueOf(l.round).Show(e, int(call.order>>partBits))
	}
	return ""
}
