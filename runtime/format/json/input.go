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
	Expected     []Field // nullable but not optional, so some object of each file should have their keys
}

// A Reader is the format.Input for JSON.
type Reader[T any] struct {
	layout  *layout
	decode  func(*Object, *T)
	options Options
	objects sync.Pool // for Parse
}

// Input returns the format for records with the given columns, in which a dot descends into an
// object. decode sets every field of a record, and asks for columns by their index.
func Input[T any](columns []string, decode func(*Object, *T), options Options) *Reader[T] {
	return &Reader[T]{layout: newLayout(columns), decode: decode, options: options}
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
	object, ok := r.objects.Get().(*Object)
	if !ok {
		object = newObject(r.layout, &r.options)
	}
	defer r.objects.Put(object)
	if object.load(message) {
		r.decode(object, &record)
	}
	if object.err != nil {
		return zero, object.err
	}
	return record, nil
}

// A collector turns the objects of one block into rows.
type collector[T any] struct {
	object *Object
	decode func(*Object, *T)
	rows   *format.Rows[T]
	valid  bool // all of the block is UTF-8
}

func (r *Reader[T]) collect(block string, rows *format.Rows[T], keys *blockKeys) collector[T] {
	object := newObject(r.layout, &r.options)
	object.keys = keys
	return collector[T]{object, r.decode, rows, utf8.ValidString(block)}
}

// add appends the object that has been loaded from text, or its fault.
func (c *collector[T]) add(line, start int, text string) {
	rows, span := c.rows, format.Span{Line: int32(line), Start: int32(start), End: int32(start + len(text))}
	if !c.valid && !utf8.ValidString(text) {
		rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: format.NotUTF8})
		return
	}
	n := len(rows.Records)
	if c.object.err == nil {
		rows.Records = slices.Grow(rows.Records, 1)[:n+1]
		c.decode(c.object, &rows.Records[n])
	}
	if err := c.object.err; err != nil {
		rows.Records = rows.Records[:n]
		rows.Bad = append(rows.Bad, format.BadRecord{Span: span, Reason: err.Error()})
		return
	}
	rows.Spans = append(rows.Spans, span)
}
