package csv

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

type decoder[T any] struct {
	file   *layout
	decode func(*Batch, []T)
	live   atomic.Bool // as Frame was told; earlier blocks are being decoded meanwhile
}

func (d *decoder[T]) Cut(text []byte) format.Extent { return d.file.cutAll(swar.View(text)) }

func (d *decoder[T]) Frame(text []byte, atEOF, live bool) format.Frame {
	d.live.Store(live)
	return d.file.frame(swar.View(text), atEOF, live)
}

func (d *decoder[T]) Skip() format.SkipFunc { return (&longRecord{layout: d.file}).skip }

func (d *decoder[T]) Decode(block string, rows *format.Rows[T]) {
	first := len(rows.Records)
	bad := d.decodeRows(block, rows)
	slices.SortFunc(bad, byStart)
	var totals []format.BadRecord
	if d.file.doubtsTotals() && !d.live.Load() {
		totals = d.file.joinedTotals(block, rows.Spans[first:], bad)
	}
	bad = d.file.review(block, bad, d.live.Load())
	if len(totals) > 0 {
		dropRows(rows, first, totals)
		bad = append(bad, totals...)
		slices.SortFunc(bad, byStart)
	}
	rows.Bad = append(rows.Bad, bad...)
}

func byStart(a, b format.BadRecord) int { return cmp.Compare(a.Start, b.Start) }

// dropRows takes bad, which is in order, out of the records from first on.
func dropRows[T any](rows *format.Rows[T], first int, bad []format.BadRecord) {
	kept := first
	for i := first; i < len(rows.Records); i++ {
		if len(bad) > 0 && bad[0].Span == rows.Spans[i] {
			bad = bad[1:]
			continue
		}
		rows.Records[kept], rows.Spans[kept] = rows.Records[i], rows.Spans[i]
		kept++
	}
	rows.Records, rows.Spans = rows.Records[:kept], rows.Spans[:kept]
}

// decodeRows appends the good records of a block to rows, and returns the others.
func (d *decoder[T]) decodeRows(block string, rows *format.Rows[T]) []format.BadRecord {
	b := newBatch(d.file, block)
	defer b.release()
	for b.next() {
		n := len(rows.Records)
		rows.Records = slices.Grow(rows.Records, len(b.rows))[:n+len(b.rows)]
		d.decode(b, rows.Records[n:])
		b.refuseHeaders()
		if len(b.faults) == 0 {
			rows.Spans = append(rows.Spans, b.spans...)
			continue
		}
		decoded := rows.Records[n:]
		rows.Records = rows.Records[:n]
		for i, span := range b.spans {
			if reason, bad := b.faults[i]; bad {
				b.reject(span, reason)
			} else {
				rows.Records, rows.Spans = append(rows.Records, decoded[i]), append(rows.Spans, span)
			}
		}
	}
	return b.bad
}
