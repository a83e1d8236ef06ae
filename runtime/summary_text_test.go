package runtime

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/streamgen-dev/streamgen/runtime/internal/status"
)

func summaryAfter(t *testing.T, elapsed time.Duration, nodes ...status.Node) string {
	var text string
	synctest.Test(t, func(*testing.T) {
		text = summarize(status.Run{Name: "enrich", Started: time.Now().Add(-elapsed), Nodes: nodes}).String()
	})
	return "\n" + text + "\n"
}

var fed = []status.Edge{{From: "orders"}}

func TestSummaryOfAnEmptyRunHasOnlyInAndOut(t *testing.T) {
	assert.Equal(t, `
node    in  out
orders   0    0
out      0    0
enrich: read 0 records in 0s (0/s)
`, summaryAfter(t, 0, status.Node{Name: "orders"}, status.Node{Name: "out", Inputs: fed}))
}

func TestSummaryShowsOtherCountsWhereThereAreAny(t *testing.T) {
	assert.Equal(t, `
node           in        out  broadcast  rejected  late
zones         265        265
orders  2,500,003  2,500,000                    3    12
größe   2,500,000    999,999        265
orders: passed over 2 empty files
größe: lookup zones: 1,200 of 2,500,000 reads found no row
größe: lookup zones: 1 row replaced an earlier one with the same key
enrich: read 2,500,268 records in 1.23s (2.03M/s)
`, summaryAfter(t, 1234*time.Millisecond,
		status.Node{Name: "zones", In: 265, Out: 265},
		status.Node{Name: "orders", In: 2_500_003, Out: 2_500_000, Rejected: 3, Late: 12, EmptyFiles: 2},
		status.Node{
			Name: "größe", Inputs: fed, In: 2_500_000, Out: 999_999, Broadcast: 265,
			Lookups: []status.Lookup{{Name: "rates", Reads: 7}, {Name: "zones", Reads: 2_500_000, Misses: 1200, Replaced: 1}},
		}))
}
