package flink

import (
	"fmt"

	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/order"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// An exchange is the flow.Exchange of a processor's chains.
type exchange struct{ *processor }

func (x exchange) Leads() bool { return x.atHome() }

func (x exchange) RowOrder(step int32) uint64 { return x.rowOrders[step] }

// Outbox is the one link of a Keyed vertex, to its Merge.
func (x exchange) Outbox() *wire.Writer { return x.outbox[0].message(x.epoch) }

func (x exchange) Agree(phase int32, mine flow.Vote) (flow.Vote, error) {
	flag := map[bool]int64{true: 1}
	votes := []int64{int64(mine.End - order.UnixEpoch), flag[mine.Pending], flag[mine.Failed]}
	err := x.conn.Max(fmt.Sprint(x.ticket.number, "/", phase), votes)
	return flow.Vote{End: order.UnixEpoch + order.Instant(votes[0]), Pending: votes[1] > 0, Failed: votes[2] > 0}, err
}
