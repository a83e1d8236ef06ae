// Package json reads JSON objects however a file lays them out, and writes them as JSON Lines or
// as one array.
//
// This package finds each column's value in an object; generated code moves values to and from fields.
package json

import (
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/internal/textline"
)

// Options are a source's settings.
type Options struct {
	SkipRows     int
	Comment      string            // lines that start with it, after any indentation, are skipped
	Encoding     encoding.Encoding // nil for UTF-8
	Zone         *time.Location    // of times with no offset; nil for UTC
	RepeatedHour cell.RepeatedHour
	DecimalMark  byte // of numbers inside strings; 0 when not set
	NullValues   []string
}

// A Reader is the format.Input for JSON.
type Reader[T any] struct {
	layouts   *layouts
	newDecode func() func(Values, *T)
	options   Options
	decoders  sync.Pool // for Parse
}

// Input returns the format for records of a shape. decode sets every field of a record. It is given
// an S, which starts as zero for each block, to take the items of lists from.
func Input[T, S any](record *Shape, decode func(Values, *S, *T), options Options) *Reader[T] {
	return &Reader[T]{layouts: newLayouts(record), newDecode: withSlabs(decode), options: options}
}

func withSlabs[T, S any](decode func(Values, *S, *T)) func() func(Values, *T) {
	return func() func(Values, *T) {
		slabs := new(S)
		return func(v Values, into *T) { decode(v, slabs, into) }
	}
}

// A decoder is the memory of one goroutine that reads values of T.
type decoder[T any] struct {
	tape   *tape
	decode func(Values, *T)
}

func (r *Reader[T]) newDecoder() *decoder[T] {
	t := newTape(r.layouts)
	t.nullValues = r.options.NullValues
	t.inString = cell.Syntax{DecimalMark: r.options.DecimalMark, Zone: r.options.Zone, RepeatedHour: r.options.RepeatedHour}
	return &decoder[T]{t, r.newDecode()}
}

// Name implements format.Input.
func (*Reader[T]) Name() string { return "jsonl" }

// Transcoder implements format.Input.
func (r *Reader[T]) Transcoder(head []byte) transform.Transformer {
	return format.Transcoder(head, r.options.Encoding)
}

// Parse reads one message, which may span lines. It may be called concurrently.
func (r *Reader[T]) Parse(message string) (T, error) {
	var zero, record T
	message, err := textline.Message(message, r.options.Encoding)
	if err != nil {
		return zero, err
	}
	d, ok := r.decoders.Get().(*decoder[T])
	if !ok {
		d = r.newDecoder()
	}
	defer r.decoders.Put(d)
	if d.tape.load(message) {
		d.decode(d.tape.record(), &record)
	}
	if d.tape.err != nil {
		return zero, d.tape.err
	}
	return record, nil
}

// A collector turns the objects of one block into rows.
type collector[T any] struct {
	decoder[T]
	rows  *format.Rows[T]
	valid bool // all of the block is UTF-8
}

func (r *Reader[T]) collect(block string, rows *format.Rows[T], keys fileKeys) collector[T] {
	d := r.newDecoder()
	d.tape.keys = keys
	return collector[T]{*d, rows, utf8.ValidString(block)}
}

// add appends the object that has been loaded from text, or its fault.
func (c *collector[T]) add(line, start int, text string) {
	rows, span := c.rows, format.Span{Line: int32(line), Start: int32(start), End: int32(start + len(text))}
	if !c.valid && !utf8.ValidString(text) {
		rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: format.NotUTF8})
		return
	}
	n := len(rows.Records)
	if c.tape.err == nil {
		rows.Records = slices.Grow(rows.Records, 1)[:n+1]
		c.decode(c.tape.record(), &rows.Records[n])
	}
	if err := c.tape.err; err != nil {
		rows.Records = rows.Records[:n]
		rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: err.Error()})
		return
	}
	rows.Spans = append(rows.Spans, span)
}
