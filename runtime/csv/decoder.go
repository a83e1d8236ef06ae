package csv

import (
	"cmp"
	"slices"

	"github.com/streamgen-dev/streamgen/runtime/format"
)

type decoder[T any] struct {
	file   *layout
	decode func(*Batch, []T)
}

func (d *decoder[T]) Cut(text []byte) format.Extent { return d.file.cutAll(view(text)) }

func (d *decoder[T]) Frame(text []byte, atEOF, live bool) format.Frame {
	return d.file.frame(view(text), atEOF, live)
}

func (d *decoder[T]) Skip() format.SkipFunc { return (&longRecord{layout: d.file}).skip }

func (d *decoder[T]) Decode(block string, rows *format.Rows[T]) {
	bad := d.file.review(block, d.decodeRows(block, rows))
	slices.SortFunc(bad, func(a, b format.BadRecord) int { return cmp.Compare(a.Start, b.Start) })
	rows.Bad = append(rows.Bad, bad...)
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
