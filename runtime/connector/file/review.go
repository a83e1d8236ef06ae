package file

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// doubts logs what a source's files leave in doubt: once for each field, as there may be thousands of files.
type doubts struct {
	log    *slog.Logger
	fields sync.Map
}

func (d *doubts) warn(file string, found []format.Doubt) {
	for _, doubt := range found {
		if _, known := d.fields.LoadOrStore(doubt.Field, true); !known {
			d.log.Warn(doubt.Reason, "file", file, "field", doubt.Field)
		}
	}
}

// A review waits for all of one file to be decoded, which happens in any order.
type review struct {
	doubts  *doubts
	pending atomic.Int64 // the blocks that are not decoded yet, and one until the last is cut
}

func newReview(d *doubts) *review {
	r := &review{doubts: d}
	r.pending.Store(1)
	return r
}

// awaitDecoding has the review of the file, if there is one, wait for block.
func (c *cutter[T]) awaitDecoding(block *connector.Block[T]) {
	reviewer, ok := c.decoder.(format.Reviewer)
	if !ok || c.review == nil {
		return
	}
	release := func() {
		if c.review.pending.Add(-1) == 0 {
			c.review.doubts.warn(c.name, reviewer.Review())
		}
	}
	if block.Text != "" {
		c.review.pending.Add(1)
		decode := block.Decode
		block.Decode = func(text string, rows *format.Rows[T]) {
			decode(text, rows)
			release()
		}
	}
	if c.done {
		release()
	}
}
