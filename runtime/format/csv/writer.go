package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/lex"
	"github.com/streamgen-dev/streamgen/runtime/format/csv/internal/swar"
)

// A Writer spells cells for one sink. Each method appends a cell and a delimiter to dst, and may
// overwrite its spare capacity. A Writer never changes, so goroutines share it.
type Writer struct {
	delimiter   byte   // one of usualDelimiters, so no part of any number, date or boolean
	delimiters  uint64 // in every byte
	comma       bool   // is the decimal mark
	spreadsheet bool
	columns     int
	oddFirst    [256]uint8 // 1 for the first bytes of strings that need a closer look
}

// formulaStarts are the characters that make a spreadsheet evaluate a cell.
const formulaStarts = "=+-@\t\r＝＋－＠"

// EndRow ends a row, in place of its last delimiter.
func (w *Writer) EndRow(dst []byte) []byte {
	if w.spreadsheet {
		return append(dst[:len(dst)-1], '\r', '\n')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// EndSparseRow is EndRow for a row, starting at dst[start], whose cells may all be empty. If they
// are, it quotes the first, since a source skips rows that have nothing but delimiters.
func (w *Writer) EndSparseRow(dst []byte, start int) []byte {
	if len(dst)-start == w.columns {
		dst = slices.Insert(dst, start, '"', '"')
	}
	return w.EndRow(dst)
}

// Null appends an empty cell.
func (w *Writer) Null(dst []byte) []byte { return append(dst, w.delimiter) }

// String appends s, in quotes if it would not read back without.
func (w *Writer) String(dst []byte, s string) []byte {
	n := len(s)
	if n == 0 || n >= cap(dst)-len(dst) {
		return w.oddString(dst, s)
	}
	// Copy in overlapping pieces, and look at each in passing.
	from, to := swar.CursorAtString(s), swar.CursorAt(dst[len(dst):len(dst)+1])
	var found uint64
	switch {
	case n >= 8:
		i := 0
		for ; n-i > 24; i += 8 {
			to.SetWord(i, from.Word(i))
			found |= w.special(from.Word(i))
		}
		middle := (i + n - 8) >> 1
		a, b, c := from.Word(i), from.Word(middle), from.Word(n-8)
		to.SetWord(i, a)
		to.SetWord(middle, b)
		to.SetWord(n-8, c)
		found |= w.special(a) | w.special(b) | w.special(c)
	case n >= 4:
		a, b := from.Half(0), from.Half(n-4)
		to.SetHalf(0, a)
		to.SetHalf(n-4, b)
		found = w.special(uint64(a) | uint64(b)<<32)
	default:
		a, b, c := from.Byte(0), from.Byte(n>>1), from.Byte(n-1)
		to.SetByte(0, a)
		to.SetByte(n>>1, b)
		to.SetByte(n-1, c)
		found = w.special(uint64(a)|uint64(b)<<8|uint64(c)<<16) & 0xFFFFFF
	}
	if found&swar.Highs|uint64(w.oddFirst[from.Byte(0)]|lex.MayEndSpace[from.Byte(n-1)]) != 0 {
		return w.oddString(dst, s)
	}
	to.SetByte(n, w.delimiter)
	return dst[:len(dst)+n+1]
}

// special sets a high bit if the word has a delimiter, a quote, or a control character up to CR.
func (w *Writer) special(word uint64) uint64 {
	return ((word ^ w.delimiters - swar.Ones) | (word ^ '"'*swar.Ones - swar.Ones) | (word - ('\r'+1)*swar.Ones)) &^ word
}

func (w *Writer) oddString(dst []byte, s string) []byte {
	if s == "" {
		return w.Null(dst)
	}
	trimmed := strings.TrimSpace(s)
	formula := w.spreadsheet && (startsFormula(s) || startsFormula(trimmed))
	quoted := len(trimmed) < len(s) || s == `\.` || lex.Lead(s) > 0
	for i := 0; i < len(s) && !quoted; i++ {
		quoted = s[i] == w.delimiter || s[i] == '"' || s[i] == 0 || lex.IsBreak(s[i])
	}
	if quoted {
		dst = append(dst, '"')
	}
	if formula {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(append(dst, s...), w.delimiter)
	}
	for i := strings.IndexByte(s, '"'); i >= 0; i = strings.IndexByte(s, '"') {
		dst = append(append(dst, s[:i+1]...), '"')
		s = s[i+1:]
	}
	return append(append(dst, s...), '"', w.delimiter)
}

func startsFormula(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune(formulaStarts, first)
}

// Bytes appends v as base64.
func (w *Writer) Bytes(dst []byte, v string) []byte {
	start := len(dst)
	dst = cell.AppendBytes(dst, v)
	if w.spreadsheet && startsFormula(swar.View(dst[start:])) {
		dst = slices.Insert(dst, start, '\'')
	}
	return append(dst, w.delimiter)
}

// Bool appends true or false.
func (w *Writer) Bool(dst []byte, v bool) []byte {
	const (
		no  = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
		yes = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	)
	word := no ^ (no^yes)*uint64(swar.Bit(v))
	return append(binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+5-swar.Bit(v)], w.delimiter)
}

// Int appends an integer.
func (w *Writer) Int(dst []byte, v int64) []byte { return append(cell.AppendInt(dst, v), w.delimiter) }

// Float appends the shortest text that reads back as v.
func (w *Writer) Float(dst []byte, v float64) []byte {
	if w.comma {
		return w.endWithComma(cell.AppendFloat(dst, v), len(dst))
	}
	return append(cell.AppendFloat(dst, v), w.delimiter)
}

// Decimal appends v with its scale.
func (w *Writer) Decimal(dst []byte, v decimal.Decimal) []byte {
	if w.comma {
		return w.endWithComma(cell.AppendDecimal(dst, v), len(dst))
	}
	return append(cell.AppendDecimal(dst, v), w.delimiter)
}

// Date appends a date as 2006-01-02.
func (w *Writer) Date(dst []byte, v time.Time) []byte {
	return append(cell.AppendDate(dst, v, ""), w.delimiter)
}

// DateAs appends a date in a field's format.
func (w *Writer) DateAs(dst []byte, v time.Time, layout string) []byte {
	return w.EndText(cell.AppendDate(dst, v, layout), len(dst))
}

// Timestamp appends a timestamp as time.RFC3339Nano.
func (w *Writer) Timestamp(dst []byte, v time.Time) []byte {
	return append(cell.AppendTimestamp(dst, v, ""), w.delimiter)
}

// TimestampAs appends a timestamp in a field's format.
func (w *Writer) TimestampAs(dst []byte, v time.Time, layout string) []byte {
	return w.EndText(cell.AppendTimestamp(dst, v, layout), len(dst))
}

func (w *Writer) endWithComma(dst []byte, start int) []byte {
	if i := bytes.IndexByte(dst[start:], '.'); i >= 0 {
		dst[start+i] = ','
	}
	return w.EndText(dst, start)
}

// EndText finishes a cell whose text starts at dst[start], and quotes it if need be.
func (w *Writer) EndText(dst []byte, start int) []byte {
	text := swar.View(dst[start:])
	quotes := strings.Count(text, `"`)
	quoted := quotes > 0 || len(strings.TrimSpace(text)) < len(text)
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = text[i] == w.delimiter || lex.IsBreak(text[i])
	}
	if !quoted {
		return append(dst, w.delimiter)
	}
	// From the last byte back, each moves up to make room for the quotes before it.
	from := len(dst)
	dst = append(dst, make([]byte, quotes+1)...)
	for to := len(dst); from > start; {
		from, to = from-1, to-1
		dst[to] = dst[from]
		if dst[to] == '"' {
			to--
			dst[to] = '"'
		}
	}
	dst[start] = '"'
	return append(dst, '"', w.delimiter)
}
