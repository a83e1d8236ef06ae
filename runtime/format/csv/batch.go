package csv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

const (
	// batchSize is the most rows in a batch.
	batchSize = 256
	// arenaSize is how much memory is taken at a time for strings that had to be unescaped.
	arenaSize = 4 << 10
)

// A Batch is a run of rows, read one column at a time. Each method takes the index of a [Field] and
// returns a value for every row, in a slice that is valid until the next call. A row with a cell
// that cannot be read gets some value, and is dropped afterwards as a bad record.
type Batch struct {
	window
	taken  int // of the window's rows, this batch included
	rows   []int32
	spans  []format.Span
	faults map[int]string // the first of each row

	odd      [batchSize]uint8 // rows whose cell in the current column is not clean
	oddCells [batchSize]oddCell
	valid    [batchSize]bool
	arena    strings.Builder
	months   monthCache

	bools    [batchSize]bool
	ints     [batchSize]int64
	int32s   [batchSize]int32
	scales   [batchSize]int64
	floats   [batchSize]float64
	decimals [batchSize]decimal.Decimal
	times    [batchSize]time.Time
	strings  [batchSize]string
}

// An oddCell is one that is left to package cell.
type oddCell struct {
	row  int
	text string
}

var batches = sync.Pool{New: func() any { return &Batch{faults: map[int]string{}} }}

func newBatch(file *layout, block string) *Batch {
	b := batches.Get().(*Batch)
	b.layout, b.block, b.size = file, block, windowSize
	return b
}

// release gives b back, without anything that would keep the block alive.
func (b *Batch) release() {
	if cap(b.padded) > 16*windowSize {
		return
	}
	b.window = window{padded: b.padded, seps: b.seps, firsts: b.firsts[:0], places: b.places[:0]}
	b.taken = 0
	clear(b.strings[:])
	clear(b.oddCells[:])
	batches.Put(b)
}

// next moves to the next rows of the block, if there are any.
func (b *Batch) next() bool {
	for b.taken == len(b.firsts) {
		if !b.advance() {
			return false
		}
		b.taken = 0
	}
	end := min(b.taken+batchSize, len(b.firsts))
	b.rows = b.firsts[b.taken:end]
	b.spans = b.places[b.taken:end]
	b.taken = end
	clear(b.faults)
	return true
}

// Valid reports whether a row has a value in the nullable column that was read last.
// For strings, the empty one is null.
func (b *Batch) Valid(row int) bool { return b.valid[uint8(row)] }

// A column finds one field's cell in each row.
type column struct {
	text swar.Cursor
	seps swar.Cursor // moved on by the column's place in a row
}

// column returns a field's column and the rows that have it: all, or none if it is absent.
func (b *Batch) column(field int) (column, []int32) {
	if b.columns[field] == absent {
		return column{}, nil
	}
	return column{b.text(), swar.CursorAtIndex(b.seps[b.columns[field]:])}, b.rows
}

// raw returns the bounds of the cell in the row that starts with cell first.
func (c column) raw(first int32) (start, end int) {
	return c.seps.Index(int(first)) + 1, c.seps.Index(int(first) + 1)
}

// unquote narrows the bounds of a cell that starts and ends with a quote.
func (c column) unquote(start, end int) (int, int) {
	if c.text.Byte(start) == '"' && c.text.Byte(end-1) == '"' {
		return start + 1, end - 1
	}
	return start, end
}

// settle deals with the nulls of a column in which the first odd of b.odd were not clean. It returns
// the cells that remain to be parsed.
func settle[V any](b *Batch, field, odd int, values []V) []oddCell {
	nullable, place := b.fields[field].Nullable, b.columns[field]
	if place == absent {
		clear(values)
		clear(b.valid[:])
		return nil
	}
	if nullable {
		b.valid = allValid
	}
	hasNulls := len(b.NullValues) > 0 && (nullable || !b.fields[field].Text)
	if hasNulls {
		odd = b.addPossibleNulls(field, odd)
	}
	var zero V
	cells := b.oddCells[:0]
	for _, i := range b.odd[:odd] {
		text, null := b.raw(int(b.rows[i])+place), false
		if text == `""` && !b.PlainQuotes { // every null, in a file that quotes all cells
			text = ""
		}
		if text != "" {
			text, null = b.read(field, int(i), text)
		}
		switch listed := hasNulls && text != "" && slices.Contains(b.NullValues, text); {
		case nullable && (null || listed || text == ""):
			values[i] = zero
			b.valid[i] = false
		case null:
			b.Refuse(field, int(i), errors.New(lex.EscapedNull+` is null; if it may be absent, end the field's type with "?"`))
		case listed:
			b.Refuse(field, int(i), fmt.Errorf(`%s is one of null_values; if it may be absent, end the field's type with "?"`, cell.Quote(text)))
		default:
			cells = append(cells, oddCell{int(i), text})
		}
	}
	return cells
}

var allRows = func() (rows [batchSize]uint8) {
	for i := range rows {
		rows[i] = uint8(i)
	}
	return rows
}()

var allValid = [batchSize]bool(slices.Repeat([]bool{true}, batchSize))

// addPossibleNulls adds to the odd rows those whose cell looked clean but may be one of null_values.
func (b *Batch) addPossibleNulls(field, odd int) int {
	isOdd := b.oddRows(odd)
	c, rows := b.column(field)
	for i, first := range rows {
		if start, _ := c.unquote(c.raw(first)); b.mayStartNull[c.text.Byte(start)] && !isOdd[i] {
			odd = b.setAside(odd, i)
		}
	}
	return odd
}

// addEscaped adds to the odd rows those whose string looked clean but has a backslash.
func (b *Batch) addEscaped(field, odd int) int {
	isOdd := b.oddRows(odd)
	_, rows := b.column(field)
	for i := range rows {
		if !isOdd[i] && strings.IndexByte(b.strings[i], '\\') >= 0 {
			odd = b.setAside(odd, i)
		}
	}
	return odd
}

func (b *Batch) oddRows(odd int) (isOdd [batchSize]bool) {
	for _, i := range b.odd[:odd] {
		isOdd[i] = true
	}
	return isOdd
}

// read returns what a raw cell says.
func (b *Batch) read(field, row int, raw string) (text string, null bool) {
	text, escapes, ok := b.Content(raw)
	if !ok {
		b.Refuse(field, row, errors.New(afterQuote(raw)))
		return text, false
	}
	if escapes != 0 {
		if text == lex.EscapedNull {
			return "", true
		}
		if b.doubtsUnquoted() && b.StartingQuote(raw) < 0 && b.HasDoubtfulEscape(text) {
			b.Refuse(field, row, fmt.Errorf("%s has a backslash outside quotes; %s", cell.Quote(text), settleUnquoted))
		}
		text = b.unescaped(text, escapes)
	}
	if !b.fields[field].Text {
		text = WithoutFormula(strings.TrimSpace(text))
	}
	return text, false
}

func (b *Batch) unescaped(text string, kinds lex.Escapes) string {
	if b.arena.Cap()-b.arena.Len() < len(text) {
		b.arena.Reset()
		b.arena.Grow(max(arenaSize, len(text)))
	}
	start := b.arena.Len()
	b.Unescape(&b.arena, text, kinds)
	return b.arena.String()[start:]
}

// Refuse makes a row a bad record, unless err is nil.
func (b *Batch) Refuse(field, row int, err error) {
	if err != nil && b.faults[row] == "" {
		b.faults[row] = fmt.Sprintf("column %q: %v", b.fields[field].Column, err)
	}
}
